import { afterAll, describe, test } from 'vitest';
import { execute } from '../../../../src/cli/program.ts';
import { controller, netrisKinds, site } from '../../../../src/providers/netris/index.ts';
import { openCluster } from '../../../../src/testing/index.ts';
import { leaveBehind, leaveChainBehind } from '../../../support/netris/predecessor.ts';
import {
  chain,
  device,
  FINALIZER,
  IMPORT,
  lines,
  metaType,
  RECLAIM,
  RECORD,
  scenesOn,
  siteSpec,
  untilFailure,
  writesTo,
} from '../../../support/netris/stage.ts';

const cluster = await openCluster({ kinds: netrisKinds });
afterAll(cluster.close);
const scene = scenesOn(cluster);
const stopped = (work, options) => scene(work, { start: false, ...options });

const controllerMeta = metaType(controller);
const siteMeta = metaType(site);
const allMetas = async (ns) => (await Promise.all(netrisKinds.map((kind) => ns.list(metaType(kind))))).flat();

async function ready(ns) {
  const { uid } = (await ns.apply(controller, 'ctl', device)).metadata;
  await ns.untilReady(controller, 'ctl');
  return uid;
}

describe.concurrent('a Meta', () => {
  test('is what netris-operator would have written, for each kind', ({ expect }) =>
    scene(async ({ ns }) => {
      await Promise.all(chain.map((link) => ns.create(link)));
      for (const { kind, name } of chain) await ns.untilReady(kind, name);
      await stopped(async (before) => {
        for (const { kind, name, meta } of await leaveChainBehind(before)) {
          const { uid } = (await ns.get(kind, name)).metadata;
          const ours = await ns.get(metaType(kind), uid);
          expect(ours.spec).toEqual(meta.spec);
          expect([ours.metadata.ownerReferences, ours.metadata.finalizers]).toEqual([
            undefined,
            meta.metadata.finalizers,
          ]);
        }
      });
    }));

  test('follows the generation and the annotations, and goes with a retained object', ({ expect }) =>
    scene(async ({ ns, sim }) => {
      const uid = await ready(ns);
      await ns.edit(controller, 'ctl', { description: null });
      await ns.untilReady(controller, 'ctl');
      await ns.annotate(controller, 'ctl', { [IMPORT]: 'true', [RECLAIM]: 'retain' });
      expect((await ns.untilObject(controllerMeta, uid, ({ spec }) => spec.imported)).spec).toEqual({
        id: 1,
        imported: true,
        reclaimPolicy: true,
        controllerName: 'ctl',
        controllerGeneration: 2,
        mainIp: '10.0.0.1',
        site: 1,
        tenant: 1,
      });
      await ns.delete(controller, 'ctl');
      await ns.untilGone(controller, 'ctl');
      expect([await allMetas(ns), sim.state.devices.all().length]).toEqual([[], 1]);
    }));

  test('that is lost or edited is written again, and its loss leaks nothing', ({ expect }) =>
    scene(async ({ ns, sim, op }) => {
      const stranger = sim.state.devices.add({ name: 'stranger' });
      const uid = await ready(ns);
      await ns.delete(controllerMeta, uid);
      await ns.untilObject(controllerMeta, uid, ({ spec }) => spec.id === 2);
      await ns.edit(controllerMeta, uid, { id: stranger.id });
      await ns.untilObject(controllerMeta, uid, ({ spec }) => spec.id === 2);

      await op.stop();
      await ns.delete(controllerMeta, uid);
      await ns.delete(controller, 'ctl');
      await op.start();
      await ns.untilGone(controller, 'ctl');
      expect(lines(writesTo(sim))).toEqual(['POST /api/v2/hw/controller', 'DELETE /api/v2/hw/controller/2']);
    }));

  test('that has an owner reference, or is a SiteMeta without the finalizer, is put right', ({ expect }) =>
    scene(async ({ ns, sim, op }) => {
      const { uid } = (await ns.apply(site, 'west', siteSpec)).metadata;
      await ns.untilReady(site, 'west');
      await op.stop();
      const ours = { apiVersion: 'k8s.netris.ai/v1alpha1', kind: 'Site', name: 'west', uid, controller: true };
      const theirs = { apiVersion: 'v1', kind: 'ConfigMap', name: 'inventory', uid: 'another' };
      await ns.patch(siteMeta, uid, { metadata: { ownerReferences: [ours, theirs], finalizers: null } });
      await op.start();
      const { metadata } = await ns.untilObject(siteMeta, uid, (meta) => meta.metadata.finalizers);
      expect([metadata.ownerReferences, metadata.finalizers, writesTo(sim).length]).toEqual([[theirs], [FINALIZER], 1]);
    }));

  test('of a Site is written again when it is deleted, since netris-operator would delete the site', ({ expect }) =>
    scene(async ({ ns, sim }) => {
      const { uid } = (await ns.apply(site, 'west', siteSpec)).metadata;
      await ns.untilReady(site, 'west');
      const first = await ns.get(siteMeta, uid);
      await ns.delete(siteMeta, uid);
      const second = await ns.untilObject(siteMeta, uid, ({ metadata }) => metadata.uid !== first.metadata.uid);
      expect([second.spec, second.metadata.finalizers, writesTo(sim).length]).toEqual([first.spec, [FINALIZER], 1]);
    }));

  test.for([409, 503])('is removed before its object, also when the first attempt gets a %i', (status, { expect }) =>
    scene(async ({ ns, op }) => {
      await ns.apply(site, 'west', siteSpec);
      await ns.untilReady(site, 'west');
      const failure = op.faults.fail({ kind: 'SiteMeta', write: true }, { status, times: 1 });
      await ns.delete(site, 'west');
      await ns.untilGone(site, 'west');
      expect([failure.hits.length, await allMetas(ns)]).toEqual([1, []]);
    }),
  );

  test('says retain under deletion-policy keep, and cannot hold that deletion up', ({ expect }) =>
    scene(async ({ ns, sim, op }) => {
      const uid = await ready(ns);
      await ns.annotate(controller, 'ctl', { 'stateward.dev/deletion-policy': 'keep' });
      await ns.untilObject(controllerMeta, uid, ({ spec }) => spec.reclaimPolicy);
      op.faults.fail({ kind: 'ControllerMeta', write: true }, { status: 503 });
      await ns.delete(controller, 'ctl');
      await ns.untilGone(controller, 'ctl');
      expect(sim.state.devices.all()).toHaveLength(1);
    }));

  test('that cannot be written keeps nothing from working', ({ expect }) =>
    scene(async ({ ns, sim, op }) => {
      const refused = op.faults.fail({ kind: 'ControllerMeta', write: true, verb: 'create' }, { status: 403 });
      await ready(ns);
      await refused.hit();
      await ns.delete(controller, 'ctl');
      await ns.untilGone(controller, 'ctl');
      expect(sim.state.devices.all()).toEqual([]);
    }));

  test('stands in for a record that kubectl replace dropped', ({ expect }) =>
    scene(async ({ ns, sim }) => {
      await ready(ns);
      await ns.patch(controller, 'ctl', { metadata: { annotations: null, finalizers: null } });
      const { metadata } = await ns.untilObject(controller, 'ctl', (object) => object.metadata.annotations?.[RECORD]);
      expect([metadata.finalizers, writesTo(sim).length]).toEqual([[FINALIZER], 1]);
    }));

  test('that an earlier namesake left proves nothing', ({ expect }) =>
    scene(async ({ ns, sim }) => {
      const { id } = sim.state.devices.add({ name: 'ctl', description: 'Rack 4' });
      const spec = { id, imported: false, reclaimPolicy: false, controllerName: 'ctl', controllerGeneration: 1 };
      await ns.apply(controllerMeta, '0b1e6f0c-0000-4000-8000-000000000000', spec);
      await ns.apply(controller, 'ctl', device);
      await ns.untilCondition(controller, 'ctl', { reason: 'Conflict' });
      expect(writesTo(sim)).toEqual([]);
    }));
});

describe.concurrent('taking over from netris-operator', () => {
  test.for([true, false])('makes no mutating call (routing profile reported: %s)', (reportsRohProfile, { expect }) =>
    stopped(async (world) => {
      const { ns, sim, op } = world;
      sim.behaviour.reportsRohProfile = reportsRohProfile;
      const empty = sim.inventory();
      const left = await leaveChainBehind(world);
      await op.start();
      for (const { kind, name, meta } of left) {
        await ns.untilReady(kind, name);
        const kept = await ns.get(metaType(kind), meta.metadata.name);
        expect([kept.metadata.uid, kept.spec]).toEqual([meta.metadata.uid, meta.spec]);
        expect([kept.metadata.ownerReferences, kept.metadata.finalizers]).toEqual([
          undefined,
          meta.metadata.finalizers,
        ]);
      }
      expect(writesTo(sim)).toEqual([]);

      await Promise.all(left.map(({ kind, name }) => ns.delete(kind, name)));
      for (const { kind, name } of left) await ns.untilGone(kind, name);
      expect([sim.inventory(), await allMetas(ns)]).toEqual([empty, []]);
    }),
  );

  test('an edit made in the gap is sent, although Netris does not report the field', ({ expect }) =>
    stopped(async (world) => {
      const { ns, sim, op } = world;
      sim.behaviour.reportsRohProfile = false;
      await leaveChainBehind(world);
      await ns.edit(site, 'west', { rohRoutingProfile: 'full' });
      await op.start();
      await ns.untilReady(site, 'west');
      expect(sim.state.sites.named('west')).toMatchObject([{ rohProfile: 3 }]);
    }));

  test("can be planned first, with netris-operator's variables", ({ expect }) =>
    stopped(async (world) => {
      const { ns, sim } = world;
      await leaveChainBehind(world);
      const env = { CONTROLLER_HOST: sim.url, CONTROLLER_LOGIN: sim.login, CONTROLLER_PASSWORD: sim.password };
      const args = ['plan', '--kubeconfig', cluster.kubeconfig, '--namespace', ns.name, '--confined', '-o', 'json'];
      let printed = '';
      const output = { write: (text) => (printed += text) };
      const program = { name: 'stateward', version: '0', kinds: netrisKinds };
      const code = await execute(program, [...args, '--exit-code'], { env, stdout: output, stderr: output });
      expect(code, printed).toBe(0);
      expect(JSON.parse(printed).objects.map(({ action }) => action)).toEqual(Array(4).fill('adopt'));
      expect(writesTo(sim)).toEqual([]);
    }));

  test('finishes deletions that began before, whatever finalizer is on a Meta', ({ expect }) =>
    stopped(async (world) => {
      const { ns, sim, op } = world;
      const empty = sim.inventory();
      const left = await leaveChainBehind(world);
      await Promise.all(left.map(({ kind, name }) => ns.delete(kind, name)));
      await ns.delete(metaType(site), left[0].meta.metadata.name);
      await op.start();
      for (const { kind, name } of left) await ns.untilGone(kind, name);
      expect([sim.inventory(), await allMetas(ns)]).toEqual([empty, []]);
    }));

  test('removes the SiteMeta of a retained site that was never adopted', ({ expect }) =>
    stopped(async (world) => {
      const { ns, sim, op } = world;
      const { id } = sim.state.sites.add({ name: 'west' });
      const meta = { id, ...siteSpec, rohRoutingProfile: 2 };
      await leaveBehind(world, {
        kind: site,
        name: 'west',
        spec: siteSpec,
        meta,
        annotations: { [RECLAIM]: 'retain' },
      });
      await ns.delete(site, 'west');
      await op.start();
      await ns.untilGone(site, 'west');
      expect([writesTo(sim), await allMetas(ns)]).toEqual([[], []]);
    }));

  test('without the Meta, a device that was OK is still ours', ({ expect }) =>
    stopped(async (world) => {
      const { ns, sim, op } = world;
      const { id } = sim.state.devices.add({ name: 'ctl', description: 'Rack 4' });
      const { object } = await leaveBehind(world, { kind: controller, name: 'ctl', spec: device });
      await op.start();
      await ns.untilReady(controller, 'ctl');
      expect((await ns.get(controllerMeta, object.metadata.uid)).spec.id).toBe(id);
      expect(writesTo(sim)).toEqual([]);
    }));

  test("a namesake that netris-operator failed to create is someone else's", ({ expect }) =>
    stopped(async (world) => {
      const { ns, sim, op } = world;
      sim.state.devices.add({ name: 'ctl', description: 'Rack 4' });
      await leaveBehind(world, { kind: controller, name: 'ctl', spec: device, meta: { id: 0 }, status: 'Failure' });
      await op.start();
      await ns.untilCondition(controller, 'ctl', { reason: 'Conflict' });
      await ns.delete(controller, 'ctl');
      await ns.untilGone(controller, 'ctl');
      expect([writesTo(sim), await allMetas(ns)]).toEqual([[], []]);
    }));

  test('an import that never took place deletes nothing', ({ expect }) =>
    stopped(async (world) => {
      const { ns, sim, op } = world;
      sim.state.devices.add({ name: 'ctl' });
      const annotations = { [IMPORT]: 'true' };
      await leaveBehind(world, { kind: controller, name: 'ctl', spec: device, status: 'Failure', annotations });
      await ns.delete(controller, 'ctl');
      await op.start();
      await ns.untilGone(controller, 'ctl');
      expect(writesTo(sim)).toEqual([]);
    }));

  test('an id that belongs to another name is neither changed, copied nor deleted', ({ expect }) =>
    stopped(async (world) => {
      const { ns, sim, op } = world;
      const { id } = sim.state.devices.add({ name: 'stranger' });
      await leaveBehind(world, {
        kind: controller,
        name: 'ctl',
        spec: device,
        meta: { id },
        annotations: { [IMPORT]: 'true' },
      });
      await op.start();
      await untilFailure(ns, controller, 'ctl', /is named "stranger" in Netris/);
      await ns.delete(controller, 'ctl');
      await ns.untilGone(controller, 'ctl');
      expect(writesTo(sim)).toEqual([]);
    }));
});
