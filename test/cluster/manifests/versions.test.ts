import { afterAll, describe, test } from 'vitest';
import { crdOf } from '../../../src/manifests/crd.ts';
import { openCluster } from '../../../src/testing/index.ts';
import { account, inWorkshop, noTimers, widget } from '../../support/widgets.ts';

const cluster = await openCluster({ kinds: [account] });
afterAll(cluster.close);

/** Each test has an API group of its own, because it changes its CRD. */
function versionsIn(group: string) {
  const at = (version, spec = widget.spec) => ({
    ...widget,
    spec,
    type: { ...widget.type, group: `${group}.stateward.dev`, version },
  });
  /** A CRD that serves them all, stores the first, and converts nothing. */
  const install = (...kinds) => {
    const crd = crdOf(kinds[0]);
    const versions = kinds.map((kind, index) => ({
      ...crdOf(kind).spec.versions[0],
      storage: index === 0,
      served: kind.served ?? true,
    }));
    return cluster.installCrds([{ ...crd, spec: { ...crd.spec, versions } }]);
  };
  return { at, install };
}

describe.concurrent('a second version of a CRD', () => {
  test('is reconciled through the first, and an operator that moves to it writes nothing', async ({ expect }) => {
    const { at, install } = versionsIn('both');
    const [v1, v2] = [at('v1'), at('v2')];
    await install(v1, v2);
    await inWorkshop(cluster, { ...noTimers, kinds: [account, v1] }, async ({ ns, op, server }) => {
      await ns.apply(v2, 'a', { name: 'a', note: 'x' });
      await ns.untilReady(v2, 'a');
      await op.stop();
      const mark = op.mark();
      await Promise.all([op.untilLooked('Widget', 'a'), op.start({ kinds: [account, v2] })]);
      expect([op.kubeWrites(mark), op.providerWrites(mark), server.names()]).toEqual([[], [], ['a']]);
      await ns.delete(v1, 'a');
      await ns.untilGone(v1, 'a');
      expect(server.names()).toEqual([]);
    });
  });

  test("loses a field that the operator's version lacks, at the operator's first write", async ({ expect }) => {
    const { at, install } = versionsIn('pruned');
    const [v1, v2] = [at('v1', widget.spec.omit({ note: true })), at('v2')];
    await install(v2, v1);
    await inWorkshop(cluster, { kinds: [account] }, async ({ ns, op }) => {
      expect((await ns.apply(v2, 'a', { name: 'a', note: 'x' })).spec.note).toBe('x');
      await op.restart({ kinds: [account, v1] });
      expect((await ns.untilReady(v2, 'a')).spec.note).toBeUndefined();
    });
  });

  test('cannot replace the first through the generated CRD', async ({ expect }) => {
    const { at, install } = versionsIn('replaced');
    await install(at('v1'));
    await expect(install(at('v2'))).rejects.toThrow('status.storedVersions');
  });

  test("deletes nothing when the operator's version stops being served", async ({ expect }) => {
    const { at, install } = versionsIn('unserved');
    const [v1, v2] = [at('v1'), at('v2')];
    await install(v2, v1);
    await inWorkshop(cluster, { kinds: [account, v1] }, async ({ ns, op, server }) => {
      await ns.apply(v2, 'a', { name: 'a', note: 'x' });
      const before = await ns.untilReady(v2, 'a');
      const mark = op.mark();
      await install(v2, { ...v1, served: false });
      await expect.poll(() => ns.list(v1).catch(({ reason }) => reason)).toBe('MissingResourceType');
      // To repair this drift, the operator first asks for the object, and so learns that it is not served.
      server.all[0].size = 9;
      await ns.until('the actor to stop', () => op.statesOf('Widget', 'a').at(-1) === '(stopped)');
      server.all[0].size = 1;
      await op.restart({ kinds: [account, v2] });
      await op.untilLooked('Widget', 'a');
      expect([op.providerWrites(mark), server.names()]).toEqual([[], ['a']]);
      expect([await ns.get(v2, 'a'), await ns.readSecret('a-note')]).toEqual([before, { note: 'x' }]);
    });
  });

  test('cannot be a kind of its own in the same operator', ({ expect }) => {
    const { at } = versionsIn('twice');
    return cluster.inNamespace((ns) =>
      expect(ns.startOperator({ kinds: [at('v1'), at('v2')] })).rejects.toThrow(
        "Two of the operator's kinds are named Widget",
      ),
    );
  });
});
