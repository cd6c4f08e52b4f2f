import { secrets } from '../../../../src/index.ts';
import { atlasDatabaseUser } from '../../../../src/providers/atlas/index.ts';
import { statusOf } from '../../../../src/testing/index.ts';
import { clusterBlock, user } from '../../../support/atlas-specs.ts';
import { atlasTests, type AtlasWorld, GLOBAL_SECRET } from '../../../support/atlas.ts';

const test = await atlasTests();
const RECORD = 'stateward.dev/record';
const PATCH = 'PATCH /databaseUsers/admin/app';

async function withUser({ ns, inConsole, ready, sent }: AtlasWorld) {
  inConsole('POST', '/clusters', clusterBlock());
  await ns.secret('app-password', { password: 'first-password' });
  await ready(atlasDatabaseUser, 'app', user());
  sent();
}

/** Writes the Secret with a new annotation, as external-secrets does, and waits until the user has caught up. */
async function refresh({ ns, rest }: AtlasWorld, password: string) {
  const annotations = { 'refreshed-at': crypto.randomUUID() };
  const { metadata } = await ns.secret('app-password', { password }, { annotations });
  await ns.untilObject(atlasDatabaseUser, 'app', (it) => statusOf(it)['passwordVersion'] === metadata.resourceVersion);
  await rest();
}

const passwordInAtlas = ({ shop }: AtlasWorld) => shop().users.get('admin/app')?.password;

test('a password is sent when it changes, and not when its Secret is annotated or made again', async (world) => {
  const { expect, ns, op, sent } = world;
  await withUser(world);
  await refresh(world, 'first-password');
  await op.halt();
  await ns.delete(secrets, 'app-password');
  await op.start();
  await refresh(world, 'first-password');
  expect(sent()).toEqual([]);
  await refresh(world, 'second-password');
  await refresh(world, 'second-password');
  expect([sent(), passwordInAtlas(world)]).toEqual([[PATCH], 'second-password']);
});

test('a Secret that is annotated while the clusters apply its password is not sent again', async (world) => {
  const { expect, ns, sim, sent } = world;
  await withUser(world);
  const release = sim.hold('Shop');
  await refresh({ ...world, rest: async () => {} }, 'second-password');
  await refresh({ ...world, rest: async () => {} }, 'second-password');
  release();
  await ns.until(
    'the new password',
    async () => (await ns.readSecret('shop-orders-app'))?.password === 'second-password',
  );
  expect(sent()).toEqual([PATCH]);
});

test('a record of the first release, which has only a version, causes no password to be sent', async (world) => {
  const { expect, ns, op, sent, look } = world;
  await withUser(world);
  await op.halt();
  const record = JSON.parse((await ns.get(atlasDatabaseUser, 'app')).metadata.annotations![RECORD]!);
  const { metadata } = await ns.get(secrets, 'app-password');
  const notes = { password: metadata.resourceVersion, rollout: 'done' };
  await ns.annotate(atlasDatabaseUser, 'app', { [RECORD]: JSON.stringify({ ...record, notes }) });
  await op.start();
  await ns.untilObject(atlasDatabaseUser, 'app', (it) => it.metadata.annotations![RECORD]!.includes('passwordHmac'));
  await look(atlasDatabaseUser, 'app');
  await refresh(world, 'first-password');
  expect(sent()).toEqual([]);
});

test('new Atlas credentials cause no password to be sent', async (world) => {
  const { expect, ns, sim, sent } = world;
  await withUser(world);
  const before = (await ns.get(atlasDatabaseUser, 'app')).metadata.annotations![RECORD];
  await ns.secret(GLOBAL_SECRET, { ...sim.addOrganization(sim.orgId).apiKey });
  await ns.untilObject(atlasDatabaseUser, 'app', (it) => it.metadata.annotations![RECORD] !== before);
  await refresh(world, 'first-password');
  expect(sent()).toEqual([]);
});

test('a password that is set back after a write of unknown outcome is sent', async (world) => {
  const { expect, ns, op } = world;
  await withUser(world);
  const crash = op.crashAt({ method: 'PATCH', path: /databaseUsers/ }, 'after');
  await ns.secret('app-password', { password: 'second-password' });
  await crash.hit();
  expect(passwordInAtlas(world)).toBe('second-password');
  await ns.secret('app-password', { password: 'first-password' });
  await op.start();
  await ns.until('the first password', () => passwordInAtlas(world) === 'first-password');
  await ns.untilReady(atlasDatabaseUser, 'app');
});

test("a gateway's 200 does not count as a password that was sent", async (world) => {
  const { expect, ns, op } = world;
  await withUser(world);
  const gateway = op.faults.fail({ method: 'PATCH', path: /databaseUsers/ }, { status: 200, body: { ok: true } });
  await ns.secret('app-password', { password: 'second-password' });
  await ns.untilCondition(atlasDatabaseUser, 'app', { status: 'False', message: /proxy or a gateway/ });
  expect((await ns.readSecret('shop-orders-app'))?.password).toBe('first-password');
  gateway.clear();
  await ns.until('the second password', () => passwordInAtlas(world) === 'second-password');
});

test('an oversized password is named, and not sent', async (world) => {
  await withUser(world);
  await world.ns.secret('app-password', { password: 'x'.repeat(4097) });
  await world.ns.untilCondition(atlasDatabaseUser, 'app', { status: 'False', message: /more than 4096 characters/ });
  world.expect(world.sent()).toEqual([]);
});
