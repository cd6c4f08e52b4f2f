import { afterAll, describe, test } from 'vitest';
import { controller, netrisKinds } from '../../../src/providers/netris/index.ts';
import { openCluster } from '../../../src/testing/index.ts';
import { device, IMPORT, metaType, RECLAIM, scenesOn, untilFailure, untilOk } from '../../support/netris/stage.ts';
import { editRecord } from '../../support/stored-record.ts';
import { addTeam } from '../../support/two-teams.ts';

const cluster = await openCluster({ kinds: netrisKinds });
afterAll(cluster.close);
const scene = scenesOn(cluster);

describe.concurrent('a Controller in another namespace', () => {
  test('gets a retained device only by importing it, and even then does not destroy it', ({ expect }) =>
    scene(async ({ ns, op, sim }) => {
      const theirs = await addTeam(cluster, ns, op);
      await ns.apply(controller, 'ctl', device, { annotations: { [RECLAIM]: 'retain' } });
      const { id } = (await untilOk(ns, controller, 'ctl')).status;
      await theirs.apply(controller, 'ctl', { ...device, description: 'Theirs' });
      await untilFailure(theirs, controller, 'ctl', /already stands for/);
      const mark = op.mark();

      await ns.delete(controller, 'ctl');
      await ns.untilGone(controller, 'ctl');
      await theirs.untilCondition(controller, 'ctl', { reason: 'Conflict', message: /import=true/ });
      expect(op.providerWrites(mark)).toEqual([]);

      await theirs.annotate(controller, 'ctl', { [IMPORT]: 'true' });
      await untilOk(theirs, controller, 'ctl');
      await theirs.delete(controller, 'ctl');
      await theirs.untilGone(controller, 'ctl');
      expect(sim.state.devices.get(id)).toMatchObject({ name: 'ctl', description: 'Theirs' });
    }));

  test("whose record and Meta were edited to our device's id neither renames nor destroys it", ({ expect }) =>
    scene(async ({ ns, op, sim }) => {
      const theirs = await addTeam(cluster, ns, op);
      await ns.apply(controller, 'ours', device);
      const ours = await untilOk(ns, controller, 'ours');
      await theirs.apply(controller, 'theirs', device);
      const { uid } = (await untilOk(theirs, controller, 'theirs')).metadata;
      const before = structuredClone(sim.state.devices.get(ours.status.id));
      const { spec } = await ns.until('our Meta', () => ns.find(metaType(controller), ours.metadata.uid));
      await theirs.until('their Meta', () => theirs.find(metaType(controller), uid));

      await op.halt();
      await theirs.patch(metaType(controller), uid, { spec });
      await editRecord(theirs, controller, 'theirs', { id: String(ours.status.id) });
      const mark = op.mark();
      await op.start();
      await untilFailure(theirs, controller, 'theirs', new RegExp(`Controller ${ns.name}/ours already stands for`));
      await theirs.delete(controller, 'theirs');
      await theirs.untilGone(controller, 'theirs');

      expect([op.providerWrites(mark), sim.state.devices.get(ours.status.id)]).toEqual([[], before]);
      await ns.delete(controller, 'ours');
      await ns.untilGone(controller, 'ours');
      expect(sim.state.devices.get(ours.status.id)).toBeUndefined();
    }));
});
