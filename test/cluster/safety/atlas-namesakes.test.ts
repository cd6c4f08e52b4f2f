import { atlasDeployment } from '../../../src/providers/atlas/index.ts';
import { dedicated } from '../../support/atlas-specs.ts';
import { atlasTests } from '../../support/atlas.ts';
import { addTeam } from '../../support/two-teams.ts';

const test = await atlasTests();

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
