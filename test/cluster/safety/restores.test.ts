import { afterAll, describe, test } from 'vitest';
import { atlasDeployment, atlasProject } from '../../../src/providers/atlas/index.ts';
import { controller, netrisKinds } from '../../../src/providers/netris/index.ts';
import { pulsarKinds, pulsarTenant } from '../../../src/providers/pulsar/index.ts';
import { openCluster } from '../../../src/testing/index.ts';
import { dedicated } from '../../support/atlas-specs.ts';
import { atlasTests } from '../../support/atlas.ts';
import { device, scenesOn, untilOk } from '../../support/netris/stage.ts';
import { connectTo, simulate } from '../../support/pulsar/manifests.ts';
import { recordOf } from '../../support/stored-record.ts';
import { Engine, Key, openVaultBench } from '../../support/vault/scenario.ts';

const cluster = await openCluster({ kinds: [...pulsarKinds, ...netrisKinds] });
afterAll(cluster.close);
const { scenario: withVault } = await openVaultBench();
const withAtlas = await atlasTests();
const withNetris = scenesOn(cluster);

/** Stops the operator, and brings every object of the kinds back as a backup does: with a new uid and no status. */
async function restore({ ns, op }, ...kinds) {
  await op.halt();
  for (const kind of kinds) {
    for (const { metadata, spec } of await ns.list(kind)) {
      const { name, annotations, finalizers } = metadata;
      await ns.patch(kind, name, { metadata: { finalizers: null } });
      await ns.delete(kind, name);
      await ns.create({ kind, name, spec, metadata: { annotations, finalizers } });
    }
  }
}

/** Under this, only what the old record says can let an object have its resource. */
const STRICT = { adoption: 'explicit' } as const;

describe('objects that are restored with new uids', () => {
  withVault('find their Vault engine and key again', async (stage) => {
    const { ns, op, vault, pair, expect } = stage;
    await pair();
    const isIntact = await vault.witness('e', 'k');
    await restore(stage, Engine, Key);
    await op.start(STRICT);
    const { metadata } = await ns.untilReady(Key, 'k');
    await ns.untilReady(Engine, 'e');
    expect([await isIntact(), (await recordOf(ns, Key, 'k')).uid]).toEqual([true, metadata.uid]);
  });

  withVault('make no new key where Vault lacks it, also after a restart, until they are told to', async (stage) => {
    const { ns, op, admin, vault, pair, expect } = stage;
    await pair();
    await restore(stage, Engine, Key);
    await admin.write(`${vault.at('e')}/keys/k/config`, { deletion_allowed: true });
    await admin.remove(`${vault.at('e')}/keys/k`);
    await op.start();
    await ns.untilCondition(Key, 'k', { reason: 'ResourceLost' });
    await op.halt();
    await Promise.all([op.untilLooked(Key.type.kind, 'k'), op.start()]);
    expect(await vault.key('e', 'k')).toBeUndefined();

    await ns.annotate(Key, 'k', { 'stateward.dev/on-missing': 'recreate' });
    await ns.untilReady(Key, 'k');
    expect(await vault.key('e', 'k')).toBeDefined();
  });

  withAtlas('find their Atlas project and cluster again, and know which entries were theirs', async (world) => {
    const { ns, op, ready, sent, expect } = world;
    await ready(atlasProject, 'shop', { name: 'Shop', projectIpAccessList: [{ cidrBlock: '192.0.2.0/24' }] });
    await ready(atlasDeployment, 'orders', dedicated());
    await restore(world, atlasProject, atlasDeployment);
    await ns.edit(atlasProject, 'shop', { projectIpAccessList: null });
    sent();
    await op.start(STRICT);
    await ns.untilReady(atlasProject, 'shop');
    await ns.untilReady(atlasDeployment, 'orders');
    expect(sent()).toEqual(['DELETE /accessList/192.0.2.0/24']);
  });

  test.concurrent('find their Netris device again without an import annotation, and delete it', ({ expect }) =>
    withNetris(async (scene) => {
      const { ns, op, sim } = scene;
      await ns.apply(controller, 'ctl', device);
      const { id } = (await untilOk(ns, controller, 'ctl')).status;
      await restore(scene, controller);
      const mark = op.mark();
      await op.start();
      expect((await untilOk(ns, controller, 'ctl')).status.id).toBe(id);
      expect(op.providerWrites(mark)).toEqual([]);
      await ns.delete(controller, 'ctl');
      await ns.untilGone(controller, 'ctl');
      expect(sim.state.devices.get(id)).toBeUndefined();
    }));

  test.concurrent('find their Pulsar tenant again, ahead of a duplicate', async (context) => {
    const stage = await connectTo(cluster, context, await simulate(context));
    const { ns, op, make, fails } = stage;
    const { spec } = await make(pulsarTenant, 'holder', { name: 'shop' });
    await ns.apply(pulsarTenant, 'copy', { ...spec, adminRoles: ['copy'] });
    await fails(pulsarTenant, 'copy', /holder already stands for/);
    await restore(stage, pulsarTenant);
    const mark = op.mark();
    await op.start(STRICT);
    await ns.untilReady(pulsarTenant, 'holder');
    await fails(pulsarTenant, 'copy', /holder already stands for/);
    context.expect(op.providerWrites(mark)).toEqual([]);
  });

  test.concurrent('warn when they create a Pulsar tenant again', async (context) => {
    const sim = await simulate(context);
    const stage = await connectTo(cluster, context, sim);
    await stage.make(pulsarTenant, 'a', { name: 'shop' });
    await restore(stage, pulsarTenant);
    sim.state.tenants.delete('shop');
    await stage.op.start();
    context.expect(await stage.ns.untilEvent(pulsarTenant, 'a', 'ResourceVanished')).toMatchObject({ type: 'Warning' });
  });
});
