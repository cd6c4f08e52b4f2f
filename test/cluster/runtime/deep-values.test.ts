import { afterAll, expect, test } from 'vitest';
import { openCluster } from '../../../src/testing/index.ts';
import { startCommand } from '../../support/command-line.ts';
import { inWorkshop, noTimers, widget, widgetKinds } from '../../support/widgets.ts';

const cluster = await openCluster({ kinds: widgetKinds });
afterAll(cluster.close);

test('an object whose spec is nested 3,000 levels deep gets a status, can be deleted, and stops no other', () =>
  inWorkshop(cluster, noTimers, async ({ ns, ready, server }) => {
    const auditing = JSON.parse(`${'{"a":'.repeat(3000)}1${'}'.repeat(3000)}`);
    await ns.apply(widget, 'deep', { name: 'deep', auditing });
    await ready('plain');
    const reason = async () =>
      (await ns.get(widget, 'deep')).status.conditions?.find(({ type }) => type === 'Ready')?.reason;
    await expect.poll(reason).toBe('UnsupportedFields');

    for (const command of ['status', 'plan']) {
      const args = [command, `--kubeconfig=${cluster.kubeconfig}`, `--namespace=${ns.name}`, '--confined'];
      expect(await startCommand(widgetKinds, args).ended).toMatchObject({ code: 0, stderr: '' });
    }
    await ns.delete(widget, 'deep');
    await expect.poll(() => server.names()).toEqual(['plain']);
  }));
