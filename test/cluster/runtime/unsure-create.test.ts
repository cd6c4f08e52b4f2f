import { afterAll, describe, test } from 'vitest';
import { openCluster } from '../../../src/testing/index.ts';
import { inWorkshop, label, noTimers, widget, widgetKinds } from '../../support/widgets.ts';

const cluster = await openCluster({ kinds: widgetKinds });
afterAll(cluster.close);

const steel = { name: 'a', size: 1, material: 'steel' };
const larger = { name: 'a', size: 9, material: 'wood' };

/** The create of `a` never arrives, and someone else makes one while the operator is down. */
async function forestall({ ns, op, server }, kind, theirs, annotations = {}) {
  const crash = op.crashAt({ method: 'POST' }, 'before');
  await ns.apply(kind, 'a', { name: 'a' }, { annotations });
  await crash.hit();
  server.all.push({ ...theirs });
}

async function deleteAndStart({ ns, op }, kind = widget) {
  await ns.delete(kind, 'a');
  await op.start();
  await ns.untilGone(kind, 'a');
}

describe.concurrent('deletion takes what turns up after a create of unknown outcome only if a live pass would', () => {
  const ADOPT = { 'stateward.dev/adopt': 'true' };

  test.for([
    ['existing', {}, steel, [steel]],
    ['existing', {}, larger, []],
    ['explicit', ADOPT, steel, [steel]],
    ['explicit', ADOPT, larger, []],
  ])('under --adoption %s with %j, %j leaves %j', ([adoption, annotations, theirs, left], { expect }) =>
    inWorkshop(cluster, { ...noTimers, adoption }, async (shop) => {
      await forestall(shop, widget, theirs, annotations);
      await deleteAndStart(shop);
      expect(shop.server.all).toEqual(left);
    }),
  );

  test('an invalid spec cannot tell, so the finalizer stays until it is mended', ({ expect }) =>
    inWorkshop(cluster, noTimers, async (shop) => {
      const { ns, op, server } = shop;
      await forestall(shop, widget, larger);
      await ns.edit(widget, 'a', { size: -1 });
      await ns.delete(widget, 'a');
      await op.start();
      await ns.untilCondition(widget, 'a', { message: /spec\.size: must not be negative.*deletion-policy=keep/ });
      expect(server.all).toEqual([larger]);
      await ns.edit(widget, 'a', { size: 1 });
      await ns.untilGone(widget, 'a');
      expect(server.all).toEqual([]);
    }));

  test("a rename away from a stranger's resource leaves it", ({ expect }) =>
    inWorkshop(cluster, noTimers, async (shop) => {
      const { ns, op, server } = shop;
      await forestall(shop, label, steel);
      await op.start({ timing: { backoffMs: 10 } });
      await ns.untilCondition(label, 'a', { reason: 'ImmutableField' });
      await ns.edit(label, 'a', { name: 'b' });
      await ns.untilReady(label, 'a');
      expect(server.names()).toEqual(['a', 'b']);
      expect((await ns.untilEvent(label, 'a', 'NotOurs')).message).toMatch(/^"a" is not/);
    }));

  test("a stranger's resource that a lagging read hides is compared once it shows", ({ expect }) =>
    inWorkshop(cluster, { timing: { settleMs: 60_000 } }, async (shop) => {
      const { ns, op, server } = shop;
      await forestall(shop, widget, steel);
      await ns.delete(widget, 'a');
      const lag = op.faults.fail({ method: 'GET', path: '/widgets/a' }, { status: 404, skip: 1, times: 1 });
      await op.start();
      await lag.hit();
      await ns.until('the next look', () => op.statesOf('Widget', 'a').includes('Deleting.Settling'));
      expect(server.all).toEqual([steel]);
    }));

  test("a second rename leaves the stranger's resource that the first one met", ({ expect }) =>
    inWorkshop(cluster, {}, async ({ ns, op, server }) => {
      await ns.apply(label, 'a', { name: 'b' });
      await ns.untilReady(label, 'a');
      await forestall({ ns, op, server }, label, steel);
      await op.start();
      await ns.untilCondition(label, 'a', { reason: 'ImmutableField' });
      await ns.edit(label, 'a', { name: 'c' });
      await ns.untilReady(label, 'a');
      expect(server.names()).toEqual(['a', 'c']);
    }));

  test("a rename back from a stranger's resource leaves it", ({ expect }) =>
    inWorkshop(cluster, {}, async ({ ns, op, server }) => {
      await ns.apply(label, 'a', { name: 'b' });
      await ns.untilReady(label, 'a');
      await forestall({ ns, op, server }, label, steel);
      await op.start();
      await ns.untilCondition(label, 'a', { reason: 'ImmutableField' });
      await ns.edit(label, 'a', { name: 'b' });
      await ns.untilReady(label, 'a');
      expect(server.names()).toEqual(['a', 'b']);
    }));

  test('so does a deletion that overtakes the rename back', ({ expect }) =>
    inWorkshop(cluster, {}, async ({ ns, op, server }) => {
      await ns.apply(label, 'a', { name: 'b' });
      await ns.untilReady(label, 'a');
      await forestall({ ns, op, server }, label, steel);
      await ns.edit(label, 'a', { name: 'b' });
      const write = op.faults.hold({ verb: 'patch', kind: 'Label', status: false });
      await op.start();
      await write.hit();
      await ns.delete(label, 'a');
      write.clear();
      await ns.untilGone(label, 'a');
      expect(server.all).toEqual([steel]);
    }));
});

describe.concurrent('our own resource, which no longer is what the create sent, is deleted', () => {
  test('when it drifted while the operator was down', ({ expect }) =>
    inWorkshop(cluster, noTimers, async (shop) => {
      await shop.ready('a');
      await shop.op.halt();
      shop.server.all[0].size = 9;
      await deleteAndStart(shop);
      expect(shop.server.all).toEqual([]);
    }));

  test('when it was seen to drift beyond repair before a restart', ({ expect }) =>
    inWorkshop(cluster, noTimers, async (shop) => {
      const { ns, op, server, ready } = shop;
      await ready('a');
      server.all[0].material = 'steel';
      await ns.nudge(widget, 'a');
      await ns.untilCondition(widget, 'a', { reason: 'ImmutableField' });
      await op.halt();
      await deleteAndStart(shop);
      expect(server.all).toEqual([]);
    }));

  test('when it drifted unseen before a rename', ({ expect }) =>
    inWorkshop(cluster, { timing: { resyncMs: noTimers.timing.resyncMs } }, async ({ ns, server }) => {
      await ns.apply(label, 'a', { name: 'a' });
      await ns.untilReady(label, 'a');
      server.all[0].size = 9;
      await ns.edit(label, 'a', { name: 'b' });
      await ns.untilReady(label, 'a');
      expect(server.names()).toEqual(['b']);
    }));
});
