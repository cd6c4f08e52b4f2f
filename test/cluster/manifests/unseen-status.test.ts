import { afterAll, expect, test } from 'vitest';
import { openCluster } from '../../../src/testing/index.ts';
import { startCommand } from '../../support/command-line.ts';
import { account, inWorkshop, noTimers, widget, widgetKinds } from '../../support/widgets.ts';

const cluster = await openCluster({ kinds: widgetKinds });
afterAll(cluster.close);

test('an object shows generation -1 until an operator has seen it, and causes no write after that', () =>
  inWorkshop(cluster, noTimers, async ({ ns, op }) => {
    await op.stop();
    const created = await ns.apply(widget, 'new', { name: 'new' });
    expect(created.status).toEqual({ observedGeneration: -1 });
    const args = [
      'status',
      'widget/new',
      '-o=json',
      `--kubeconfig=${cluster.kubeconfig}`,
      `-n=${ns.name}`,
      '--confined',
    ];
    const { stdout } = await startCommand(
      widgetKinds,
      args.flatMap((arg) => arg.split('=')),
    ).ended;
    expect(JSON.parse(stdout).objects).toContainEqual(
      expect.objectContaining({ name: 'new', state: 'Unseen', reason: 'Unanswered' }),
    );

    await op.start();
    expect((await ns.untilReady(widget, 'new')).status.observedGeneration).toBe(1);
    expect((await ns.get(account, 'main')).status.observedGeneration).toBe(1);
    await op.untilEventsWritten();
    await op.stop();
    const mark = op.mark();
    await op.start();
    await op.untilLooked(widget.type.kind, 'new');
    await op.stop();
    expect(op.writes(mark)).toEqual([]);
  }));
