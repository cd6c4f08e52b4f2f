import { atlasDeployment, atlasIpAccessList, atlasProject } from '../../../src/providers/atlas/index.ts';
import { conditionOf } from '../../../src/testing/index.ts';
import { dedicated, inSeconds } from '../../support/atlas-specs.ts';
import { atlasTests } from '../../support/atlas.ts';
import { editRecord } from '../../support/stored-record.ts';
import { addTeam } from '../../support/two-teams.ts';

const test = await atlasTests();

const DROPPED = { cidrBlock: '192.0.2.0/24' };
const TEMPORARY = { cidrBlock: '198.51.100.0/24' };

test('a kept cluster does not pass to a namesake in another namespace', async (world) => {
  const { cluster, ns, op, ready, remove, sent, inConsole, expect } = world;
  const theirs = await addTeam(cluster, ns, op);
  await ready(atlasDeployment, 'ours', dedicated(), { annotations: { 'mongodb.com/atlas-resource-policy': 'keep' } });
  const projectRef = { name: 'shop', namespace: ns.name };
  await theirs.apply(atlasDeployment, 'theirs', { ...dedicated({ backupEnabled: true }), projectRef });
  await theirs.untilCondition(atlasDeployment, 'theirs', { message: /already stands for/ });
  sent();

  await remove(atlasDeployment, 'ours');
  await theirs.untilCondition(atlasDeployment, 'theirs', { status: 'False', message: /in another namespace/ });
  await theirs.delete(atlasDeployment, 'theirs');
  await theirs.untilGone(atlasDeployment, 'theirs');
  await world.rest();
  expect(sent()).toEqual([]);
  expect(inConsole('GET', '/clusters/orders')).toMatchObject({ stateName: 'IDLE' });
});

const entriesOf = ({ inConsole }) =>
  inConsole('GET', '/accessList').results.map(({ cidrBlock, deleteAfterDate }) => ({ cidrBlock, deleteAfterDate }));

const strangers = {
  async "has our project's name and no Secret"({ theirs }, projectIpAccessList) {
    const spec = { name: 'Shop', connectionSecretRef: { name: 'absent' }, projectIpAccessList };
    await theirs.apply(atlasProject, 'theirs', spec, { finalizers: ['mongodbatlas/finalizer'] });
    await theirs.untilCondition(atlasProject, 'theirs', { status: 'False', message: /does not exist/ });
  },
  async "has our project's name, and is in conflict"({ theirs }, projectIpAccessList) {
    await theirs.apply(atlasProject, 'theirs', { name: 'Shop', projectIpAccessList });
    await theirs.untilCondition(atlasProject, 'theirs', { reason: 'Conflict' });
  },
  async "has our project's name and our finalizer, and is only observed"({ theirs }, projectIpAccessList) {
    const metadata = { finalizers: ['mongodbatlas/finalizer'], annotations: { 'stateward.dev/management': 'observe' } };
    await theirs.apply(atlasProject, 'theirs', { name: 'Shop', projectIpAccessList }, metadata);
    await theirs.untilCondition(atlasProject, 'theirs', { reason: 'Drifted' });
  },
  async "holds another project, and has our project's id in its record"({ theirs, shop }, projectIpAccessList) {
    await theirs.apply(atlasProject, 'theirs', { name: 'Other', projectIpAccessList });
    await theirs.untilReady(atlasProject, 'theirs');
    await editRecord(theirs, atlasProject, 'theirs', { id: shop().id }, { 'stateward.dev/management': 'paused' });
    await theirs.untilPhase(atlasProject, 'theirs', 'Suspended');
  },
};

for (const [what, arrive] of Object.entries(strangers)) {
  test(`an AtlasProject in another namespace that ${what} has no say in our access list`, async (world) => {
    const { cluster, ns, op, ready, expect } = world;
    const theirs = await addTeam(cluster, ns, op);
    await ready(atlasProject, 'shop', { name: 'Shop', projectIpAccessList: [DROPPED] });
    await arrive({ ...world, theirs }, [DROPPED, TEMPORARY]);

    const forAnHour = { ...TEMPORARY, deleteAfterDate: inSeconds(3600) };
    const ours = await ready(atlasProject, 'shop', { name: 'Shop', projectIpAccessList: [forAnHour] });
    expect(entriesOf(world)).toEqual([forAnHour]);
    expect(conditionOf(ours, 'IPAccessListShared')).toBeUndefined();
  });
}

test('our status names the entries that we leave for an object with access, for as long as it asks', async (world) => {
  const { cluster, ns, op, ready, look, expect } = world;
  const theirs = await addTeam(cluster, ns, op);
  await ready(atlasProject, 'shop', { name: 'Shop', projectIpAccessList: [DROPPED] });
  const projectRef = { name: 'shop', namespace: ns.name };
  await theirs.apply(atlasIpAccessList, 'theirs', { projectRef, entries: [DROPPED, TEMPORARY] });
  await theirs.untilReady(atlasIpAccessList, 'theirs');

  const forAnHour = { ...TEMPORARY, deleteAfterDate: inSeconds(3600) };
  await ready(atlasProject, 'shop', { name: 'Shop', projectIpAccessList: [forAnHour] });
  await look(atlasProject, 'shop');
  const { message } = conditionOf(await ns.get(atlasProject, 'shop'), 'IPAccessListShared')!;
  for (const { cidrBlock } of [DROPPED, TEMPORARY])
    expect(message).toContain(`${cidrBlock} for AtlasIPAccessList ${theirs.name}/theirs`);
  expect(entriesOf(world)).toEqual([DROPPED, TEMPORARY]);

  await theirs.delete(atlasIpAccessList, 'theirs');
  await theirs.untilGone(atlasIpAccessList, 'theirs');
  await ns.untilObject(atlasProject, 'shop', (ours) => !conditionOf(ours, 'IPAccessListShared'));
  await expect.poll(() => entriesOf(world)).toEqual([forAnHour]);
});

test('an entry that we left for an object that never recorded it is removed when that object goes', async (world) => {
  const { ns, ready, remove, expect } = world;
  await ready(atlasProject, 'shop', { name: 'Shop', projectIpAccessList: [DROPPED] });
  const paused = { annotations: { 'stateward.dev/management': 'paused' } };
  await ns.apply(atlasIpAccessList, 'idle', { projectRef: { name: 'shop' }, entries: [DROPPED] }, paused);
  await ns.untilPhase(atlasIpAccessList, 'idle', 'Suspended');
  const ours = await ready(atlasProject, 'shop', { name: 'Shop' });
  expect(conditionOf(ours, 'IPAccessListShared')).toMatchObject({ reason: 'LeftForOthers' });
  expect(entriesOf(world)).toEqual([DROPPED]);
  await remove(atlasIpAccessList, 'idle');
  await expect.poll(() => entriesOf(world)).toEqual([]);
});
