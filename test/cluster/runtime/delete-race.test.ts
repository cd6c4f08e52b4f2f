import { afterAll, describe, test } from 'vitest';
import { openCluster, type TestNamespace } from '../../../src/testing/index.ts';
import { probe } from '../../../src/local-servers/probe.ts';
import { inWorkshop, noTimers, widget, widgetKinds } from '../../support/widgets.ts';

const cluster = await openCluster({ kinds: widgetKinds, own: true });
afterAll(cluster.close);

/** What the API server does to an object that had no finalizer yet when its delete read it. */
async function removeDespiteFinalizer(ns: TestNamespace, name: string): Promise<void> {
  const key = Buffer.from(`/registry/${widget.type.group}/${widget.type.plural}/${ns.name}/${name}`).toString('base64');
  await probe(`${cluster.controlPlane!.etcdUrl}/v3/kv/deleterange`, { method: 'POST', body: JSON.stringify({ key }) });
  await ns.untilGone(widget, name);
}

describe.concurrent('an object that a delete removes although our finalizer has landed', () => {
  test.for([
    ['loses the resource that was being made', {}, []],
    ['leaves it under a keep policy', { 'stateward.dev/deletion-policy': 'keep' }, ['a']],
  ])('%s', ([, annotations, left], { expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, server }) => {
      const create = op.faults.hold({ method: 'POST', path: '/widgets' }, { when: 'after' });
      await ns.apply(widget, 'a', { name: 'a' }, { annotations });
      await create.hit();
      expect(server.names()).toEqual(['a']);
      await removeDespiteFinalizer(ns, 'a');
      create.clear();
      await ns.until('the actor to end', () => op.statesOf('Widget', 'a').includes('Finalized'));
      expect(server.names()).toEqual(left);
      expect(op.activity.filter(({ type }) => type === 'orphan')).toEqual([]);
    }),
  );

  test('leaves a resource that has been Ready, and reports an orphan', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, server, ready }) => {
      await ready('a');
      await removeDespiteFinalizer(ns, 'a');
      await ns.until('the orphan', () => op.activity.find(({ type }) => type === 'orphan'));
      expect(server.names()).toEqual(['a']);
    }));

  test('reports an orphan when the provider refuses to delete it', ({ expect }) =>
    inWorkshop(cluster, {}, async ({ ns, op, server }) => {
      const create = op.faults.hold({ method: 'POST', path: '/widgets' }, { when: 'after' });
      const refusal = op.faults.fail({ method: 'DELETE' }, { status: 400 });
      await ns.apply(widget, 'a', { name: 'a' });
      await create.hit();
      await removeDespiteFinalizer(ns, 'a');
      create.clear();
      await refusal.hit();
      await ns.until('the orphan', () => op.activity.find(({ type }) => type === 'orphan'));
      expect(server.names()).toEqual(['a']);
    }));
});
