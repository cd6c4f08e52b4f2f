import {
  atlasDatabaseUser,
  atlasDataFederation,
  atlasDeployment,
  atlasIpAccessList,
  atlasProject,
} from '../../../../src/providers/atlas/index.ts';
import { accessList, dedicated, federation, user } from '../../../support/atlas-specs.ts';
import { atlasTests } from '../../../support/atlas.ts';

const test = await atlasTests();

test('a service account that lacks a role keeps its token, and the status names the role', async (world) => {
  const { expect, ns, sim, ready } = world;
  await ns.secret('account', { ...sim.serviceAccount });
  sim.setRoles(sim.serviceAccount, ['Project Read Only']);
  const spec = { ...accessList('10.0.0.0/8'), connectionSecret: { name: 'account' } };
  await ns.apply(atlasIpAccessList, 'office', spec);
  await ns.untilCondition(atlasIpAccessList, 'office', {
    status: 'False',
    message: /Secret .*\/account the role Project Network Access Manager/,
  });
  await ns.until('three tries', () => sim.log.filter((it) => it.method === 'POST' && it.status === 401).length >= 3);
  sim.setRoles(sim.serviceAccount, ['Project Network Access Manager']);
  await ready(atlasIpAccessList, 'office', spec);
  expect(sim.log.filter(({ path }) => path.includes('oauth'))).toHaveLength(1);
});

for (const [kind, spec, errorCode] of [
  [atlasProject, { name: 'Lab' }, 'GROUP_NOT_FOUND'],
  [atlasDeployment, dedicated(), 'CLUSTER_NOT_FOUND'],
  [atlasDatabaseUser, user(), 'USERNAME_NOT_FOUND'],
  [atlasDataFederation, federation(), 'DATA_FEDERATION_TENANT_NOT_FOUND_FOR_NAME'],
  [atlasIpAccessList, accessList('10.0.0.0/8'), 'GROUP_NOT_FOUND'],
] as const) {
  test(`a gateway's answers do not release the finalizer of an ${kind.type.kind}`, async (world) => {
    const { expect, ns, op, sim, ready } = world;
    await ns.secret('app-password', { password: 'correct-horse' });
    const before = Object.keys(sim.inventory());
    await ready(kind, 'it', spec);
    const answer = (status: number, body: object) => op.faults.fail({ path: /^\/api\/atlas/ }, { status, body });
    const notFound = answer(404, { errorCode, reason: 'Not Found' });
    await ns.delete(kind, 'it');
    await ns.untilCondition(kind, 'it', { status: 'False', message: /HTTP 404 and not in Atlas's form/ });
    const timeout = answer(408, { error: 408, errorCode });
    notFound.clear();
    await ns.untilCondition(kind, 'it', { status: 'False', message: /HTTP 408 and not in Atlas's form/ });
    timeout.clear();
    await ns.untilGone(kind, 'it');
    expect(Object.keys(sim.inventory())).toEqual(before);
  });
}
