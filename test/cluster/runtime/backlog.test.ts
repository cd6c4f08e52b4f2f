import { afterAll, test } from 'vitest';
import { openCluster } from '../../../src/testing/index.ts';
import { inWorkshop, widget, widgetKinds } from '../../support/widgets.ts';

const cluster = await openCluster({ kinds: widgetKinds });
afterAll(cluster.close);

const GATE_SLOTS = widget.provider.limits.concurrency;

test('Creating is written for a slow call, and not for one that only waits its turn', ({ expect }) =>
  inWorkshop(cluster, { timing: { lingerMs: 20, resyncMs: 600_000 } }, async ({ ns, op }) => {
    const names = Array.from({ length: GATE_SLOTS + 2 }, (_, index) => `w${index}`);
    const claims = op.faults.hold({ to: 'kubernetes', write: true, kind: 'Widget' }, { times: names.length });
    const creates = op.faults.hold({ to: 'provider', write: true }, { times: GATE_SLOTS });
    await Promise.all(names.map((name) => ns.create({ kind: widget, name, spec: { name } })));
    await claims.hit(names.length);
    claims.clear();

    const creating = async () => (await ns.list(widget)).filter(({ status }) => status?.phase === 'Creating');
    await ns.until('the slow calls to show', async () => (await creating()).length >= GATE_SLOTS);
    await ns.until('every claim', () =>
      names.every((name) => op.statesOf('Widget', name).includes('Creating.Calling')),
    );
    const reported = op.kubeWrites().filter(({ kind, subresource }) => kind === 'Widget' && subresource === 'status');
    expect(reported).toHaveLength(GATE_SLOTS);

    creates.clear();
    for (const name of names) await ns.untilReady(widget, name);
  }));
