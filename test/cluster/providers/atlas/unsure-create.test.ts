import { atlasDeployment, atlasProject } from '../../../../src/providers/atlas/index.ts';
import { clusterBlock, dedicated, flex, legacy, region, tenant } from '../../../support/atlas-specs.ts';
import { atlasTests } from '../../../support/atlas.ts';

const test = await atlasTests();

async function crashAtCreate({ ns, op }, when, spec) {
  const crash = op.crashAt({ method: 'POST', path: /clusters$/i }, when);
  await ns.apply(atlasDeployment, 'orders', spec);
  await crash.hit();
}

const free = dedicated({}, [tenant]);
const pinned = dedicated({ mongoDBMajorVersion: '7.0' });

for (const [what, ours, theirs] of [
  ['tier', flex(), clusterBlock()],
  ['cloud', free, clusterBlock({}, [region({ ...tenant, backingProviderName: 'GCP' })])],
  ['set of tags', free, clusterBlock({ tags: [{ key: 'team', value: 'other' }] }, [tenant])],
  ['cluster type', dedicated(), clusterBlock({ clusterType: 'SHARDED' })],
  ['version', pinned, clusterBlock({ mongoDBMajorVersion: '8.0' })],
] as const) {
  test(`after a create of unknown outcome, a stranger's cluster of another ${what} outlives the object`, async (world) => {
    const { expect, ns, op, shop, inConsole, remove } = world;
    await crashAtCreate(world, 'before', ours);
    inConsole('POST', '/clusters', theirs);
    const mark = op.mark();
    await op.start();
    await ns.untilCondition(atlasDeployment, 'orders', { message: /Nothing was changed/ });
    await remove(atlasDeployment, 'orders');
    expect([shop().clusters.has('orders'), op.providerWrites(mark)]).toEqual([true, []]);
  });
}

for (const [what, ours] of Object.entries({ free, flex: flex(), dedicated: dedicated(), pinned, legacy: legacy() })) {
  test(
    `after a create of unknown outcome, our own ${what} cluster is deleted with no adoption`,
    async (world) => {
      const { expect, ns, op, shop } = world;
      await crashAtCreate(world, 'after', ours);
      const count = () => shop().clusters.size + shop().flexClusters.size;
      expect(count()).toBe(1);
      await ns.delete(atlasDeployment, 'orders');
      await op.start();
      await ns.untilGone(atlasDeployment, 'orders');
      expect(count()).toBe(0);
    },
    { operator: { adoption: 'explicit' } },
  );
}

test(
  "after a create of unknown outcome, a stranger's project of another restriction outlives the object",
  async ({ expect, ns, op, sim }) => {
    const crash = op.crashAt({ method: 'POST', path: /groups$/ }, 'before');
    await ns.apply(atlasProject, 'lab', { name: 'Lab', regionUsageRestrictions: 'GOV_REGIONS_ONLY' });
    await crash.hit();
    const { id } = sim.addProject('Lab');
    const mark = op.mark();
    await ns.delete(atlasProject, 'lab');
    await op.start();
    await ns.untilGone(atlasProject, 'lab');
    expect([sim.project('Lab')?.id, op.providerWrites(mark)]).toEqual([id, []]);
  },
  { operator: { adoption: 'explicit' }, settings: { government: true } },
);

test(
  'after a create of unknown outcome, our own project is deleted with no adoption',
  async ({ expect, ns, op, sim }) => {
    const crash = op.crashAt({ method: 'POST', path: /groups$/ }, 'after');
    await ns.apply(atlasProject, 'lab', { name: 'Lab' });
    await crash.hit();
    expect(sim.project('Lab')).toBeDefined();
    await ns.delete(atlasProject, 'lab');
    await op.start();
    await ns.untilGone(atlasProject, 'lab');
    expect(sim.project('Lab')).toBeUndefined();
  },
  { operator: { adoption: 'explicit' } },
);
