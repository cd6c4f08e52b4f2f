import { afterAll, describe, test } from 'vitest';
import { openCluster } from '../../../src/testing/index.ts';
import { recordOf } from '../../support/stored-record.ts';
import { inWorkshop, noTimers, widget, widgetKinds } from '../../support/widgets.ts';

const cluster = await openCluster({ kinds: widgetKinds });
afterAll(cluster.close);

const options = { timing: { resyncMs: noTimers.timing.resyncMs } };

async function deleteAndStart({ ns, op }) {
  await ns.delete(widget, 'a');
  await op.start();
  await ns.untilGone(widget, 'a');
}

describe.concurrent('a record that was left at creating, for a resource that differs in an immutable field', () => {
  test('deletes it if the object became Ready after that create', ({ expect }) =>
    inWorkshop(cluster, options, async (shop) => {
      await shop.ready('a');
      await shop.op.halt();
      expect(await recordOf(shop.ns, widget, 'a')).toMatchObject({ state: 'creating', beforeReady: true });
      shop.server.all[0].material = 'steel';
      await deleteAndStart(shop);
      expect(shop.server.all).toEqual([]);
    }));

  test('leaves it if the Ready status is from before that create', ({ expect }) =>
    inWorkshop(cluster, options, async (shop) => {
      const { ns, op, server } = shop;
      await shop.ready('a');
      const crash = op.crashAt({ method: 'POST' }, 'before');
      op.faults.fail({ kind: 'Widget', status: true });
      server.all.pop();
      await ns.nudge(widget, 'a');
      await crash.hit();
      await ns.untilReady(widget, 'a');
      server.all.push({ name: 'a', size: 1, material: 'steel' });
      await deleteAndStart(shop);
      expect(server.names()).toEqual(['a']);
    }));
});
