import { afterAll, describe, test } from 'vitest';
import { conditionOf, openCluster } from '../../../src/testing/index.ts';
import { account, inWorkshop, label, noTimers, startWidgets, widget, widgetKinds } from '../../support/widgets.ts';

const cluster = await openCluster({ kinds: widgetKinds });
afterAll(cluster.close);
const RECORD = 'stateward.dev/record';

const existing = (size, more = {}) => ({ name: 'a', size, material: 'wood', ...more });
const ADOPT = { 'stateward.dev/adopt': 'true' };

describe.concurrent('a resource that exists already', () => {
  test.for([
    ['existing', existing(9), 'Ready'],
    ['matching', existing(1), 'Ready'],
    ['matching', existing(9), 'Conflict'],
    ['explicit', existing(1), 'Conflict'],
    ['existing', existing(1, { mark: 'another installation' }), 'Conflict'],
  ])('under --adoption %s, %j is %s, and the annotation takes it', ([adoption, resource, reason], { expect }) =>
    inWorkshop(cluster, { ...noTimers, adoption }, async ({ ns, op, server }) => {
      server.all.push({ ...resource });
      await ns.apply(widget, 'a', { name: 'a' });
      await ns.untilCondition(widget, 'a', { reason });
      const finalizers = (await ns.get(widget, 'a')).metadata.finalizers ?? [];
      expect(finalizers.length + op.providerWrites().length > 0).toBe(reason === 'Ready');
      await ns.annotate(widget, 'a', ADOPT);
      await ns.untilReady(widget, 'a');
      expect(server.all).toEqual([existing(1)]);
    }),
  );

  test('is not adopted when it differs in an immutable field', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, server }) => {
      server.all.push(existing(1, { material: 'steel' }));
      await ns.apply(widget, 'a', { name: 'a' });
      await ns.untilCondition(widget, 'a', { reason: 'ImmutableField', message: /spec\.material.*"steel" to "wood"/ });
      await ns.delete(widget, 'a');
      await ns.untilGone(widget, 'a');
      expect(server.names()).toEqual(['a']);
    }));

  test('is not deleted once another installation has marked it', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, server, ready }) => {
      await ready('a');
      server.all[0].mark = 'another installation';
      await ns.delete(widget, 'a');
      await ns.untilGone(widget, 'a');
      expect(server.names()).toEqual(['a']);
    }));
});

describe.concurrent('two objects that name one resource', () => {
  test('applied together, one wins, and deleting the other leaves the resource', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, server }) => {
      await Promise.all([1, 2, 3].map((size) => ns.apply(widget, `w${size}`, { name: 'a', size })));
      const objects = await ns.until('all to settle', async () => {
        const all = await ns.list(widget);
        return all.every((it) => ['Ready', 'Conflict'].includes(conditionOf(it, 'Ready')?.reason)) && all;
      });
      const winners = objects.filter((it) => conditionOf(it, 'Ready').status === 'True');
      expect(winners).toHaveLength(1);
      for (const loser of objects.filter((it) => it !== winners[0])) {
        expect(conditionOf(loser, 'Ready').message).toMatch(/Widget \w+\/w\d already stands for "a"/);
        await ns.delete(widget, loser.metadata.name);
        await ns.untilGone(widget, loser.metadata.name);
      }
      expect(server.all).toEqual([existing(winners[0].spec.size)]);
    }));

  test('the recorded holder wins over an older object', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, server, ready }) => {
      await ns.apply(widget, 'older', { name: 'b', size: -1 });
      await ready('a');
      await op.halt();
      await ns.edit(widget, 'older', { name: 'a', size: 7 });
      await op.start();
      await ns.untilCondition(widget, 'older', { reason: 'Conflict' });
      expect(server.all).toEqual([existing(1)]);
    }));
});

describe.concurrent('edits', () => {
  test.for([
    [{ name: 'b' }, /spec\.name cannot change/],
    [{ account: 'other' }, /spec\.account cannot change/],
    [{ material: 'steel', size: 3 }, /spec\.material/],
    [{ size: -1 }, /spec\.size: must not be negative/],
  ])('%j stalls, changes nothing, and is undone by reverting', ([edit, message], { expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, server, ready }) => {
      await ns.apply(account, 'other', { url: `${server.url}/other`, secret: 'token' });
      await ready('a');
      const edited = op.mark();
      await ns.edit(widget, 'a', edit);
      await ns.untilCondition(widget, 'a', { type: 'Stalled', status: 'True', message });
      await ready('a');
      expect(op.providerWrites(edited)).toEqual([]);
    }),
  );

  test('a changed address is followed only to where the resource is', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, ready }) => {
      const moved = await startWidgets();
      await ready('a');
      await ns.edit(account, 'main', { url: moved.url });
      await ns.untilCondition(widget, 'a', { reason: 'EndpointChanged' });
      expect(moved.all).toEqual([]);
      moved.all.push(existing(1));
      await ns.nudge(widget, 'a');
      expect(JSON.parse((await ns.untilReady(widget, 'a')).metadata.annotations[RECORD]).endpoint).toBe(moved.url);
      await moved.stop();
    }));

  test('a rename of a kind without data makes the new resource before it deletes the old', ({ expect }) =>
    inWorkshop(cluster, {}, async ({ ns, op, server }) => {
      await ns.apply(label, 'l', { name: 'a' });
      await ns.untilReady(label, 'l');
      const refusal = op.faults.fail({ method: 'POST' }, { status: 403 });
      await ns.edit(label, 'l', { name: 'b' });
      await ns.untilCondition(label, 'l', { message: /403/ });
      expect(server.names()).toEqual(['a']);
      const crash = op.crashAt({ method: 'DELETE' }, 'before');
      refusal.clear();
      await crash.hit();
      expect(server.names()).toEqual(['a', 'b']);
      await ns.edit(label, 'l', { name: 'c' });
      await op.start();
      await ns.untilReady(label, 'l');
      expect(server.names()).toEqual(['c']);
    }));
});

describe.concurrent('annotations', () => {
  test('observe reports drift and never writes to the provider or takes a finalizer', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, server }) => {
      await ns.apply(widget, 'a', { name: 'a', note: 'x' }, { annotations: { 'stateward.dev/management': 'observe' } });
      await ns.untilCondition(widget, 'a', { reason: 'Drifted', message: /does not exist/ });
      server.all.push(existing(9));
      await ns.nudge(widget, 'a');
      await ns.untilCondition(widget, 'a', { reason: 'Drifted', message: /differs in size/ });
      server.all[0].size = 1;
      await ns.nudge(widget, 'a');
      await ns.untilReady(widget, 'a');
      expect([op.providerWrites(), op.kubeWrites().filter((it) => it.kind !== 'Account' && !it.subresource)]).toEqual([
        [],
        [],
      ]);
    }));

  test('paused applies nothing until it is removed', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, server, ready }) => {
      await ready('a');
      await ns.patch(widget, 'a', {
        metadata: { annotations: { 'stateward.dev/management': 'paused' } },
        spec: { size: 2 },
      });
      await ns.untilPhase(widget, 'a', 'Suspended');
      expect(server.all).toEqual([existing(1)]);
      await ns.annotate(widget, 'a', { 'stateward.dev/management': null });
      await ns.untilReady(widget, 'a');
      expect(server.all).toEqual([existing(2)]);
    }));

  test('a vanished resource stalls under on-missing stall, and is otherwise made again with a warning', ({ expect }) =>
    inWorkshop(cluster, {}, async ({ ns, server, ready }) => {
      await ready('a', {}, { 'stateward.dev/on-missing': 'stall' });
      server.all.length = 0;
      await ns.untilCondition(widget, 'a', { reason: 'ResourceLost' });
      expect(server.all).toEqual([]);
      await ns.annotate(widget, 'a', { 'stateward.dev/on-missing': null });
      expect((await ns.untilEvent(widget, 'a', 'ResourceVanished')).type).toBe('Warning');
      await ns.untilReady(widget, 'a');
      expect(server.names()).toEqual(['a']);
    }));
});

describe.concurrent('outputs', () => {
  test('are written, repaired without a timer, pruned, and removed with their owner', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, ready }) => {
      await Promise.all([ready('a', { note: 'one' }), ready('b', { note: 'two' })]);
      await ns.secret('a-note', { note: 'tampered', extra: 'x' });
      await expect.poll(() => ns.readSecret('a-note')).toEqual({ note: 'one' });
      await ready('a');
      expect([await ns.readSecret('a-note'), await ns.readSecret('b-note')]).toEqual([undefined, { note: 'two' }]);
      await ns.delete(widget, 'b');
      await ns.untilGone(widget, 'b');
      expect(await ns.readSecret('b-note')).toBeUndefined();
    }));

  test('never overwrite or remove what is not theirs', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns }) => {
      await ns.secret('a-note', { note: 'theirs' });
      await ns.apply(widget, 'a', { name: 'a', note: 'ours' });
      await ns.untilCondition(widget, 'a', { reason: 'Conflict', message: /Secret \w+\/a-note/ });
      await ns.delete(widget, 'a');
      await ns.untilGone(widget, 'a');
      expect(await ns.readSecret('a-note')).toEqual({ note: 'theirs' });
    }));
});
