import { afterAll, describe, test } from 'vitest';
import { secrets } from '../../../src/index.ts';
import {
  atlasBackupPolicy,
  atlasBackupSchedule,
  atlasDatabaseUser,
  atlasDeployment,
  atlasIpAccessList,
  atlasKinds,
  atlasProject,
} from '../../../src/providers/atlas/index.ts';
import { startAtlasSimulator } from '../../../src/sandbox/simulators/atlas/index.ts';
import { openCluster } from '../../../src/testing/index.ts';
import { accessList, clusterBlock, dedicated, user } from '../../support/atlas-specs.ts';
import { GLOBAL_SECRET, operatorFor } from '../../support/atlas.ts';
import { twoTeams } from '../../support/isolation.ts';

const cluster = await openCluster({ kinds: atlasKinds });
afterAll(cluster.close);

/** The owner has the project `shop` with a cluster, under its own key or the global one. Only the owner is listed. */
async function stage(context, project = {}) {
  const [teams, system] = await Promise.all([twoTeams(cluster, context), cluster.namespace()]);
  const sim = await startAtlasSimulator({ provisioningMs: 30 });
  context.onTestFinished(() => sim.stop());
  const { owner, guest, start } = teams;
  await system.secret(GLOBAL_SECRET, { ...sim.apiKey });
  await owner.secret('key', { ...sim.apiKey });
  await guest.secret('app-password', { password: 'correct-horse' });
  const namespaces = [owner.name, guest.name, system.name];
  const op = await start({ ...operatorFor(sim, system), namespaces }, [`atlas:${owner.name}`]);
  await owner.apply(atlasProject, 'shop', { name: 'Shop', ...project });
  await owner.untilReady(atlasProject, 'shop');
  const shop = sim.project('Shop');
  sim.admin('POST', `/groups/${shop.id}/clusters`, clusterBlock({ name: 'orders' }));
  const projectRef = { name: 'shop', namespace: owner.name };
  const admin = user({ projectRef, roles: [{ roleName: 'atlasAdmin', databaseName: 'admin' }] });
  /** The project's users, and whether the guest has a connection Secret. */
  const gained = async () => [shop.users.size, (await guest.readSecret('shop-orders-app')) !== undefined];
  return { ...teams, system, sim, op, shop, projectRef, admin, gained };
}

const ownKey = { connectionSecretRef: { name: 'key' } };

describe.concurrent('Atlas in isolation mode', () => {
  test("gives an admin user on another team's project only with grants on the project and its key", async (context) => {
    const { guest, admin, gained, grant, withdraw, refused } = await stage(context, ownKey);
    await guest.apply(atlasDatabaseUser, 'app', admin);
    await refused(atlasDatabaseUser, 'app', /^AtlasProject \S+\/shop is not granted/);
    await grant(atlasProject, 'shop');
    await refused(atlasDatabaseUser, 'app', /^Secret \S+\/key is not granted/);
    context.expect(await gained()).toEqual([0, false]);
    await grant(secrets, 'key');
    await guest.untilReady(atlasDatabaseUser, 'app');
    context.expect(await gained()).toEqual([1, true]);

    await withdraw(atlasProject, 'shop');
    await refused(atlasDatabaseUser, 'app', /^AtlasProject/);
    await guest.delete(atlasDatabaseUser, 'app');
    await refused(atlasDatabaseUser, 'app', /deletion-policy=keep/);
    context.expect(await gained()).toEqual([1, true]);
    await grant(atlasProject, 'shop');
    await guest.untilGone(atlasDatabaseUser, 'app');
    context.expect(await gained()).toEqual([0, false]);
  });

  test('refuses each way to the global key, while the default allows the admin user as upstream does', async (context) => {
    const { owner, guest, system, op, admin, gained, grant, refused } = await stage(context);
    await grant(atlasProject, 'shop');
    await system.annotate(secrets, GLOBAL_SECRET, { 'stateward.dev/allow-namespaces': '*' });
    await guest.apply(atlasDatabaseUser, 'app', admin);
    await guest.apply(atlasProject, 'namesake', { name: 'Shop' });
    await guest.apply(atlasProject, 'named', {
      name: 'Named',
      connectionSecretRef: { name: GLOBAL_SECRET, namespace: system.name },
    });
    const message = new RegExp(`global Atlas key.*credentials of your own.*add atlas:${guest.name} to`);
    await refused(atlasDatabaseUser, 'app', message);
    for (const name of ['namesake', 'named']) await refused(atlasProject, name, message);
    context.expect(await gained()).toEqual([0, false]);

    await owner.annotate(atlasProject, 'shop', { 'stateward.dev/allow-namespaces': null });
    await op.restart({ isolation: undefined });
    await guest.untilReady(atlasDatabaseUser, 'app');
    context.expect(await gained()).toEqual([1, true]);
  });

  test("refuses another team's key to a project of one's own, and takes one's own key", async (context) => {
    const { owner, guest, sim, refused } = await stage(context, ownKey);
    await guest.apply(atlasProject, 'mine', {
      name: 'Mine',
      connectionSecretRef: { name: 'key', namespace: owner.name },
    });
    await refused(atlasProject, 'mine', /^Secret \S+\/key is not granted/);
    context.expect(sim.project('Mine')).toBeUndefined();
    await guest.secret('key', { ...sim.apiKey });
    await guest.edit(atlasProject, 'mine', { connectionSecretRef: { namespace: null } });
    await guest.untilReady(atlasProject, 'mine');
  });

  test('needs a grant on a backup schedule, and on the policy behind it', async (context) => {
    const { owner, guest, sim, grant, refused } = await stage(context, ownKey);
    const items = [{ frequencyType: 'daily', frequencyInterval: 1, retentionUnit: 'days', retentionValue: 7 }];
    await owner.apply(atlasBackupPolicy, 'daily', { items });
    await owner.apply(atlasBackupSchedule, 'nightly', { policy: { name: 'daily' } });
    await guest.secret('key', { ...sim.apiKey });
    await guest.apply(atlasProject, 'shop', { name: 'Mine', ...ownKey });
    const backupRef = { name: 'nightly', namespace: owner.name };
    await guest.apply(atlasDeployment, 'orders', { ...dedicated({ backupEnabled: true }), backupRef });
    await refused(atlasDeployment, 'orders', /^AtlasBackupSchedule/);
    await grant(atlasBackupSchedule, 'nightly');
    await refused(atlasDeployment, 'orders', /^AtlasBackupPolicy/);
    context.expect(sim.project('Mine').clusters.size).toBe(0);
    await grant(atlasBackupPolicy, 'daily');
    await guest.untilReady(atlasDeployment, 'orders');
  });

  test("leaves an access list entry for a guest's sake only while the guest has its grant", async (context) => {
    const { owner, guest, shop, projectRef, grant, withdraw, refused } = await stage(context, ownKey);
    const blocks = ['10.1.0.0/16', '10.2.0.0/16'];
    const setBlocks = async (...kept) => {
      await owner.edit(atlasProject, 'shop', { projectIpAccessList: kept.map((cidrBlock) => ({ cidrBlock })) });
      await owner.untilReady(atlasProject, 'shop');
    };
    await Promise.all([grant(atlasProject, 'shop'), grant(secrets, 'key')]);
    await setBlocks(...blocks);
    await guest.apply(atlasIpAccessList, 'office', { ...accessList(...blocks), projectRef });
    await guest.untilReady(atlasIpAccessList, 'office');
    await setBlocks(blocks[1]);
    context.expect([...shop.accessList.keys()]).toEqual(blocks);
    await withdraw(secrets, 'key');
    await refused(atlasIpAccessList, 'office', /^Secret/);
    await setBlocks();
    context.expect(shop.accessList.has(blocks[1])).toBe(false);
  });
});
