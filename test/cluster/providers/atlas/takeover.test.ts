import { secrets } from '../../../../src/index.ts';
import {
  atlasBackupPolicy,
  atlasBackupSchedule,
  atlasDatabaseUser,
  atlasDataFederation,
  atlasDeployment,
  atlasIpAccessList,
  atlasKinds,
  atlasProject,
} from '../../../../src/providers/atlas/index.ts';
import { statusOf } from '../../../../src/testing/index.ts';
import {
  accessList,
  clusterBlock,
  dailyPolicy,
  dedicated,
  federation,
  flex,
  legacy,
  region,
  user,
} from '../../../support/atlas-specs.ts';
import { atlasTests, type AtlasWorld } from '../../../support/atlas.ts';

const test = await atlasTests();
const PASSWORD = 'correct-horse';
const ENDPOINT = 'vpce-0000000000000000a';
const options = { start: 'stopped', operator: { adoption: 'explicit' } } as const;

/** Atlas and the cluster as the Atlas operator leaves them, with the empty values that it writes into specs. */
async function leaveBehind({ ns, sim, shop, inConsole }: AtlasWorld): Promise<void> {
  const { id } = sim.addProject('Shop');
  inConsole('POST', '/accessList', [
    { ipAddress: '192.0.2.15', comment: 'app' },
    { cidrBlock: '10.1.0.0/16' },
    { cidrBlock: '198.51.100.0/24' },
  ]);
  inConsole('PATCH', '/maintenanceWindow', { dayOfWeek: 3, hourOfDay: 5 });
  inConsole('POST', '/clusters', clusterBlock({ backupEnabled: true }));
  const policies = [
    { id: shop().clusters.get('orders')!.backupSchedule.policies[0].id, policyItems: dailyPolicy.items },
  ];
  inConsole('PATCH', '/clusters/orders/backup/schedule', {
    referenceHourOfDay: 2,
    referenceMinuteOfHour: 0,
    restoreWindowDays: 1,
    policies,
  });
  // What a 1.x spec does not mention stays as Atlas and people have set it.
  const unmentioned = {
    name: 'old',
    backupEnabled: true,
    terminationProtectionEnabled: true,
    tags: [{ key: 'cost', value: 'shop' }],
  };
  inConsole('POST', '/clusters', clusterBlock(unmentioned, [region({ autoScaling: { diskGB: { enabled: true } } })]));
  inConsole('POST', '/flexClusters', flex({ name: 'small' }).flexSpec);
  inConsole('POST', '/dataFederation', { name: 'lake', storage: federation().storage });
  inConsole('POST', '/privateNetworkSettings/endpointIds', { endpointId: ENDPOINT });
  inConsole('POST', '/databaseUsers', {
    groupId: id,
    databaseName: 'admin',
    username: 'app',
    password: PASSWORD,
    roles: user().roles,
  });

  const password = await ns.secret('app-password', { password: PASSWORD });
  const blanks = { projectRef: { name: 'shop', namespace: '' }, backupRef: { name: '', namespace: '' } };
  const objects = [
    [
      atlasProject,
      'shop',
      {
        name: 'Shop',
        projectIpAccessList: [{ ipAddress: '192.0.2.15', comment: 'app' }],
        maintenanceWindow: { dayOfWeek: 3, hourOfDay: 5, defer: true },
      },
      { id },
    ],
    [atlasBackupPolicy, 'daily', dailyPolicy, {}],
    [
      atlasBackupSchedule,
      'nightly',
      { policy: { name: 'daily', namespace: '' }, referenceHourOfDay: 2 },
      { deploymentID: ['orders'] },
    ],
    [
      atlasDeployment,
      'orders',
      { ...dedicated({ backupEnabled: true, terminationProtectionEnabled: false }), backupRef: { name: 'nightly' } },
      { stateName: 'IDLE' },
    ],
    [atlasDeployment, 'old', { ...legacy({}, { name: 'old' }), ...blanks }, { stateName: 'IDLE' }],
    [
      atlasDeployment,
      'small',
      { ...flex({ name: 'small', terminationProtectionEnabled: false }), ...blanks },
      { stateName: 'IDLE' },
    ],
    [atlasDataFederation, 'lake', federation({ privateEndpoints: [{ endpointId: ENDPOINT }] }), {}],
    [atlasDatabaseUser, 'app', user(), { name: 'app', passwordVersion: password.metadata.resourceVersion }],
    [atlasIpAccessList, 'office', accessList('10.1.0.0/16'), { entries: [{ entry: '10.1.0.0/16', status: 'ACTIVE' }] }],
  ] as const;
  for (const [kind, name, spec, status] of objects) {
    const hasLastApplied = !kind.referenceOnly && kind !== atlasIpAccessList;
    const annotations = hasLastApplied ? { 'mongodb.com/last-applied-configuration': JSON.stringify(spec) } : {};
    await ns.apply(kind, name, spec, { finalizers: ['mongodbatlas/finalizer'], annotations });
    const conditions = [{ type: 'Ready', status: 'True', lastTransitionTime: '2026-01-01T00:00:00Z' }];
    await ns.patchStatus(kind, name, { ...status, observedGeneration: 1, conditions });
  }

  const login = (uri = '') => uri.replace('://', `://app:${PASSWORD}@`);
  const { clusters, flexClusters, federations } = shop();
  const servers = [
    ...[...clusters.values(), ...flexClusters.values()].map(({ name, connectionStrings }) => ({
      name,
      ...connectionStrings,
    })),
    { name: 'lake', standard: `mongodb://${federations.get('lake')!.hostnames[0]}?ssl=true`, standardSrv: '' },
  ];
  for (const { name, standard, standardSrv } of servers) {
    const uris = { connectionStringStandard: login(standard), connectionStringStandardSrv: login(standardSrv) };
    const labels = {
      'atlas.mongodb.com/type': 'credentials',
      'atlas.mongodb.com/project-id': id,
      'atlas.mongodb.com/cluster-name': name,
    };
    await ns.secret(
      `shop-${name}-app`,
      { username: 'app', password: PASSWORD, ...uris, connectionStringPrivate: '', connectionStringPrivateSrv: '' },
      { labels },
    );
  }
}

async function untilAllIdle({ ns, rest }: AtlasWorld): Promise<void> {
  for (const kind of atlasKinds) {
    for (const { metadata } of await ns.list(kind)) await ns.untilPhase(kind, metadata.name, 'Idle');
  }
  await rest();
}

test(
  'a takeover changes nothing in Atlas or in any Secret, and a restart then writes nothing at all',
  async (world) => {
    const { expect, ns, op, sim, look } = world;
    await leaveBehind(world);
    const contents = async () =>
      (await ns.list(secrets)).map(({ metadata: { name, uid, labels }, data }) => ({ name, uid, labels, data }));
    const before = await contents();
    await op.start();
    await untilAllIdle(world);
    await look(atlasDatabaseUser, 'app');
    expect(sim.mutations()).toEqual([]);
    expect(await contents()).toEqual(before);
    expect(op.kubeWrites().filter(({ kind, verb }) => kind === 'Secret' && verb !== 'patch')).toEqual([]);
    const project = await ns.get(atlasProject, 'shop');
    expect(project.metadata.finalizers).toEqual(['mongodbatlas/finalizer']);
    expect(statusOf(project).conditions).toContainEqual(
      expect.objectContaining({ type: 'Ready', lastTransitionTime: '2026-01-01T00:00:00Z' }),
    );

    await op.stop();
    const mark = op.mark();
    const looks = [
      op.untilLooked('AtlasDeployment', 'orders'),
      op.untilLooked('AtlasDatabaseUser', 'app'),
      op.untilLooked('AtlasProject', 'shop'),
    ];
    await op.start({ timing: { resyncMs: 500 } });
    await Promise.all(looks);
    expect(op.writes(mark).map(({ label }) => label)).toEqual([]);

    // The Secrets are ours now.
    await world.remove(atlasDatabaseUser, 'app');
    expect((await contents()).filter(({ name }) => name.startsWith('shop-'))).toEqual([]);
  },
  options,
);

test(
  'edits and deletions made while no operator ran are carried out from what was last applied',
  async (world) => {
    const { expect, ns, op, shop } = world;
    await leaveBehind(world);
    await ns.apply(atlasProject, 'shop', { name: 'Shop' });
    await ns.apply(atlasDataFederation, 'lake', federation());
    await ns.secret('app-password', { password: 'rotated-meanwhile' });
    world.inConsole('POST', '/databaseUsers', {
      groupId: shop().id,
      databaseName: 'admin',
      username: 'before',
      password: PASSWORD,
      roles: user().roles,
    });
    await ns.apply(atlasDatabaseUser, 'renamed', user({ username: 'after' }), {
      finalizers: ['mongodbatlas/finalizer'],
    });
    await ns.patchStatus(atlasDatabaseUser, 'renamed', { name: 'before' });
    await ns.apply(atlasDatabaseUser, 'deleted', user({ username: 'deleted' }), {
      finalizers: ['mongodbatlas/finalizer'],
    });
    await ns.delete(atlasDatabaseUser, 'deleted');
    const { labels } = (await ns.get(secrets, 'shop-orders-app')).metadata;
    for (const username of ['before', 'deleted', 'bystander'])
      await ns.secret(`shop-orders-${username}`, { username }, { labels });
    await ns.secret(
      'shop-gone-app',
      { username: 'app' },
      { labels: { ...labels, 'atlas.mongodb.com/cluster-name': 'gone' } },
    );
    await ns.secret(
      'other-orders-app',
      { username: 'app' },
      { labels: { ...labels, 'atlas.mongodb.com/project-id': 'other' } },
    );
    await Promise.all([ns.delete(atlasIpAccessList, 'office'), ns.delete(atlasDeployment, 'small')]);
    await op.start();
    await Promise.all([ns.untilGone(atlasIpAccessList, 'office'), ns.untilGone(atlasDeployment, 'small')]);
    await ns.untilGone(atlasDatabaseUser, 'deleted');
    await ns.untilObject(atlasDatabaseUser, 'renamed', (it) => statusOf(it)['name'] === 'after');
    await untilAllIdle(world);
    const left = (await ns.list(secrets)).map(({ metadata }) => metadata.name);
    expect(left.filter((name) => /before|deleted|bystander|gone|other/.test(name))).toEqual([
      'other-orders-app',
      'shop-orders-bystander',
    ]);
    const { accessList: entries, privateEndpoints, flexClusters, users, maintenanceWindow } = shop();
    expect([...entries.keys()]).toEqual(['198.51.100.0/24']);
    expect([privateEndpoints.size, flexClusters.size, maintenanceWindow.dayOfWeek ?? 0]).toEqual([0, 0, 0]);
    expect([...users.keys()].sort()).toEqual(['admin/after', 'admin/app']);
    expect(users.get('admin/app')?.password).toBe('rotated-meanwhile');
    expect(await ns.readSecret('shop-orders-app')).toMatchObject({ password: 'rotated-meanwhile' });
  },
  options,
);
