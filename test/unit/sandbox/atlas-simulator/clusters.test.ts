import { describe, expect, test } from 'vitest';
import { cluster, flexCluster, freeCluster, inRegions, region, tenantUpgrade } from './bodies.ts';
import { openSession } from './session.ts';

const ORDERS = 'clusters/orders';
const nodes = (overrides = {}) => ({ instanceSize: 'M10', nodeCount: 3, ...overrides });
const west = (overrides = {}) =>
  region({ regionName: 'US_WEST_2', priority: 6, electableSpecs: nodes({ nodeCount: 2 }), ...overrides });
const compute = (settings: object) => ({ autoScaling: { compute: settings } });
const tags = [{ key: 'team', value: 'shop' }];

async function withCluster(body = cluster()) {
  const session = await openSession();
  session.seed('clusters', body);
  const regions = async () => (await session.get(ORDERS)).replicationSpecs[0].regionConfigs;
  return { ...session, regions };
}

describe('provisioning', () => {
  test('creating, updating and deleting each take the provisioning time', async () => {
    const { sim, send, get, outcome } = await openSession();
    await send('POST', 'clusters', cluster());
    sim.skipTime(300_000);
    expect(await get(ORDERS)).toMatchObject({ stateName: 'CREATING' });
    sim.skipTime(300_000);
    expect((await get(ORDERS)).connectionStrings.standardSrv).toMatch(/^mongodb\+srv:\/\/orders\./);
    expect((await send('PATCH', ORDERS, { tags })).body.stateName).toBe('UPDATING');
    sim.skipTime(600_000);
    expect(await get(ORDERS)).toMatchObject({ stateName: 'IDLE', tags });
    expect(await outcome('DELETE', ORDERS)).toBe('202');
    expect(await outcome('DELETE', ORDERS)).toBe('400 CLUSTER_ALREADY_REQUESTED_DELETION');
    expect(await outcome('POST', 'flexClusters', flexCluster())).toBe('400 DUPLICATE_CLUSTER_NAME');
    sim.skipTime(600_000);
    expect(await outcome('GET', ORDERS)).toBe('404 CLUSTER_NOT_FOUND');
  });

  test('a held cluster stays where it is while others move on, and seeding finishes nothing else', async () => {
    const { sim, send, get, seed } = await openSession();
    await send('POST', 'clusters', cluster());
    await send('POST', 'flexClusters', flexCluster('other'));
    seed('clusters', cluster({ name: 'seeded' }));
    expect((await get('flexClusters/other')).stateName).toBe('CREATING');
    const release = sim.hold('orders');
    sim.skipTime(600_000);
    expect([(await get(ORDERS)).stateName, (await get('flexClusters/other')).stateName]).toEqual(['CREATING', 'IDLE']);
    release();
    expect((await get(ORDERS)).stateName).toBe('IDLE');
  });

  test('what a test does to the state shows in the next reply', async () => {
    const { sim, project, get, regions } = await withCluster();
    const orders = project.clusters.get('orders')!;
    orders.stateName = 'REPAIRING';
    sim.autoscale(orders, { instanceSize: 'M20', diskSizeGB: 64 });
    expect((await get(ORDERS)).stateName).toBe('REPAIRING');
    expect((await regions())[0].readOnlySpecs).toMatchObject({ instanceSize: 'M20', diskSizeGB: 64 });
  });

  test('a project has one free cluster, and a limit on all of them', async () => {
    const { sim, outcome } = await withCluster(freeCluster());
    expect(await outcome('POST', 'clusters', freeCluster('two'))).toBe('400 CANNOT_CREATE_FREE_CLUSTER_VIA_PUBLIC_API');
    sim.settings.maxClustersPerProject = 1;
    expect(await outcome('POST', 'flexClusters', flexCluster('two'))).toBe('403 MAX_CLUSTERS_PER_GROUP_EXCEEDED');
  });
});

test.each([
  ['nodeCount', inRegions(region({ electableSpecs: nodes({ nodeCount: 4 }) }))],
  ['priority', inRegions(west(), region())],
  ['priority', inRegions(region(), west({ electableSpecs: undefined, readOnlySpecs: nodes() }))],
  ['regionConfigs', inRegions(region(), west({ regionName: 'US_EAST_1' }))],
  ['replicationSpecs', { replicationSpecs: [{ regionConfigs: [region()] }, { regionConfigs: [region()] }] }],
  ['numShards', { replicationSpecs: [{ numShards: 2, regionConfigs: [region()] }] }],
  ['instanceSize', inRegions(region({ electableSpecs: nodes({ instanceSize: 'M5' }) }))],
  ['instanceSize', inRegions(region({ electableSpecs: nodes({ instanceSize: 'M0' }) }))],
  ['ebsVolumeType', inRegions(region({ providerName: 'GCP', electableSpecs: nodes({ ebsVolumeType: 'STANDARD' }) }))],
  ['ebsVolumeType', inRegions(region({ electableSpecs: nodes({ ebsVolumeType: 'PROVISIONED' }) }))],
  ['backupEnabled', inRegions(region({ electableSpecs: nodes({ instanceSize: 'M40_NVME' }) }))],
  ['pitEnabled', { pitEnabled: true }],
  ['mongoDBMajorVersion', { versionReleaseSystem: 'CONTINUOUS', mongoDBMajorVersion: '8.0' }],
  ['CANNOT_CREATE_PAUSED_CLUSTER', { paused: true }],
  ['CLUSTER_DISK_IOPS_INVALID', inRegions(region({ electableSpecs: nodes({ diskIOPS: 9000 }) }))],
  ['CLUSTER_DISK_IOPS_INVALID', inRegions(region({ electableSpecs: nodes({ diskIOPS: 150 }) }))],
  ['ASYMMETRIC_HARDWARE_INVALID', inRegions(region({ readOnlySpecs: nodes({ instanceSize: 'M20' }) }))],
  ['AUTO_SCALINGS_MUST_MATCH', inRegions(region({ autoScaling: { diskGB: { enabled: true } } }), west())],
  ['SCALE_DOWN_ENABLED_INVALID', inRegions(region(compute({ scaleDownEnabled: true })))],
  ['MAX_INSTANCE_SIZE_REQUIRED', inRegions(region(compute({ enabled: true })))],
  [
    'MIN_INSTANCE_SIZE_INVALID',
    inRegions(
      region(compute({ enabled: true, scaleDownEnabled: true, minInstanceSize: 'M20', maxInstanceSize: 'M40' })),
    ),
  ],
  [
    'DISK_SIZE_GB_INCONSISTENT',
    inRegions(region({ electableSpecs: nodes({ diskSizeGB: 20 }), analyticsSpecs: nodes({ diskSizeGB: 30 }) })),
  ],
])('a new cluster is refused for %s (case %#)', async (cause, overrides) => {
  const { send, project } = await openSession();
  const { status, body } = await send('POST', 'clusters', cluster(overrides));
  expect([status, `${body.errorCode} ${body.parameters}`]).toEqual([400, expect.stringContaining(cause)]);
  expect(project.clusters.size).toBe(0);
});

describe('a PATCH', () => {
  test('removes a region that it leaves out, and keeps the fields it leaves out of one that stays', async () => {
    const scaling = { autoScaling: { diskGB: { enabled: true } } };
    const east = region({ ...scaling, electableSpecs: nodes({ diskSizeGB: 50 }), readOnlySpecs: nodes() });
    const { send, regions } = await withCluster(cluster(inRegions(east, west(scaling))));
    await send('PATCH', ORDERS, inRegions(region({ electableSpecs: nodes({ instanceSize: 'M20' }) })));
    expect(await regions()).toMatchObject([
      { ...scaling, readOnlySpecs: { nodeCount: 3, instanceSize: 'M20', diskSizeGB: 50 } },
    ]);
    await send('PATCH', ORDERS, inRegions(region({ readOnlySpecs: nodes({ nodeCount: 0 }) })));
    expect(await regions()).toMatchObject([{ readOnlySpecs: { nodeCount: 0 } }]);
  });

  test('drops the minimum size once scaling down is off', async () => {
    const range = { enabled: true, minInstanceSize: 'M10', maxInstanceSize: 'M40' };
    const { send, regions } = await withCluster(
      cluster(inRegions(region(compute({ ...range, scaleDownEnabled: true })))),
    );
    await send('PATCH', ORDERS, inRegions(region(compute({ ...range, scaleDownEnabled: false }))));
    const [{ autoScaling }] = await regions();
    expect(autoScaling.compute).toEqual({ enabled: true, scaleDownEnabled: false, maxInstanceSize: 'M40' });
  });

  test('keeps the shards that it names, or else the first ones', async () => {
    const shard = { regionConfigs: [region()] };
    const { send, get } = await withCluster(
      cluster({ clusterType: 'SHARDED', replicationSpecs: [shard, shard, shard] }),
    );
    const ids = (body) => body.replicationSpecs.map(({ id }) => id);
    const [first, second, third] = ids(await get(ORDERS));
    expect(ids((await send('PATCH', ORDERS, { replicationSpecs: [shard, shard] })).body)).toEqual([first, second]);
    const { body } = await send('PATCH', ORDERS, { replicationSpecs: [{ ...shard, id: second }, shard] });
    expect(ids(body)).toEqual([second, expect.not.stringMatching(`${first}|${second}|${third}`)]);
  });

  test.each([
    ['400 CLUSTER_CANNOT_CHANGE_NAME', cluster(), { name: 'other' }],
    ['400 CLUSTER_UPGRADE_INVALID', cluster(), { mongoDBMajorVersion: '7.0' }],
    ['400 CLUSTER_UPGRADE_INVALID', cluster({ mongoDBMajorVersion: '6.0' }), { mongoDBMajorVersion: '8.0' }],
    ['400 INVALID_ATTRIBUTE', cluster({ clusterType: 'SHARDED' }), { clusterType: 'REPLICASET' }],
    ['400 CANNOT_CHANGE_GEOSHARDED_CLUSTER_TYPE', cluster({ clusterType: 'GEOSHARDED' }), { clusterType: 'SHARDED' }],
    ['400 INVALID_ATTRIBUTE', cluster(), freeCluster()],
    ['400 TENANT_CLUSTER_UPDATE_UNSUPPORTED', freeCluster(), inRegions(region())],
    ['400 TENANT_CLUSTER_UPDATE_UNSUPPORTED', freeCluster(), { paused: true }],
    ['400 TENANT_CLUSTER_UPDATE_UNSUPPORTED', freeCluster(), { tags }],
    ['400 TENANT_CLUSTER_UPDATE_UNSUPPORTED', freeCluster(), { terminationProtectionEnabled: true }],
    [
      '400 INVALID_ATTRIBUTE',
      cluster(),
      { clusterType: 'SHARDED', replicationSpecs: [1, 2].map(() => ({ regionConfigs: [region()] })) },
    ],
    ['409 CANNOT_UPDATE_AND_PAUSE_CLUSTER', cluster(), { paused: true, tags }],
  ])('is refused with %s and changes nothing (case %#)', async (expected, existing, change) => {
    const { outcome, get } = await withCluster(existing);
    const before = await get(ORDERS);
    expect(await outcome('PATCH', ORDERS, change)).toBe(expected);
    expect(await get(ORDERS)).toEqual(before);
  });
});

test('a paused cluster refuses everything but resuming, and must then run a while', async () => {
  const { sim, outcome } = await withCluster(cluster({ backupEnabled: true }));
  const paused = '409 CANNOT_UPDATE_PAUSED_CLUSTER';
  expect(await outcome('PATCH', ORDERS, { paused: true })).toBe('200');
  expect(await outcome('PATCH', ORDERS, { paused: true })).toBe('409 CLUSTER_ALREADY_PAUSED');
  expect(await outcome('PATCH', ORDERS, { paused: false, tags })).toBe(paused);
  expect(await outcome('PATCH', `${ORDERS}/processArgs`, { noTableScan: true })).toBe(paused);
  expect(await outcome('PATCH', `${ORDERS}/backup/schedule`, { restoreWindowDays: 1 })).toBe(paused);
  expect(await outcome('PATCH', ORDERS, { paused: false })).toBe('200');
  expect(await outcome('PATCH', ORDERS, { paused: true })).toBe('409 CANNOT_PAUSE_CLUSTER_WITH_PENDING_CHANGES');
  sim.finishTransitions();
  expect(await outcome('PATCH', ORDERS, { paused: true })).toBe('400 CANNOT_PAUSE_RECENTLY_RESUMED_CLUSTER');
  sim.skipTime(sim.settings.resumeCooldownMs);
  expect(await outcome('PATCH', ORDERS, { paused: true })).toBe('200');
});

describe('upgrades', () => {
  test('a Flex cluster stays in the Flex API until its successor is ready', async () => {
    const { sim, seed, get, outcome } = await openSession();
    seed('flexClusters', { ...flexCluster(), tags });
    const { id, connectionStrings } = await get('flexClusters/orders');
    expect(await outcome('POST', 'clusters/tenantUpgrade', tenantUpgrade())).toMatch('CANNOT_USE_FLEX_CLUSTER');
    expect(await outcome('POST', 'flexClusters:tenantUpgrade', cluster())).toBe('200');
    expect(await outcome('POST', 'flexClusters:tenantUpgrade', cluster())).toBe('409 TENANT_UPGRADE_IN_PROGRESS');
    expect(await get('flexClusters/orders')).toMatchObject({ id, stateName: 'UPDATING' });
    sim.finishTransitions();
    expect(await outcome('GET', 'flexClusters/orders')).toBe('400 CANNOT_USE_NON_FLEX_CLUSTER_IN_FLEX_API');
    expect(await get(ORDERS)).toMatchObject({ id: expect.not.stringMatching(id), connectionStrings, tags });
  });

  test('a cluster deleted during its upgrade does not come back', async () => {
    const { sim, outcome, project } = await withCluster(freeCluster());
    expect(await outcome('POST', 'clusters/tenantUpgrade', tenantUpgrade())).toBe('200');
    expect(await outcome('DELETE', ORDERS)).toBe('202');
    sim.finishTransitions();
    expect(project.clusters.size).toBe(0);
  });

  test('the free tier takes the legacy body alone, and a dedicated cluster none', async () => {
    const { seed, outcome } = await withCluster(freeCluster());
    seed('clusters', cluster({ name: 'big' }));
    expect(await outcome('POST', 'clusters/tenantUpgrade', cluster())).toBe('400 MISSING_ATTRIBUTE');
    expect(await outcome('POST', 'clusters/tenantUpgrade', tenantUpgrade('big'))).toMatch('NON_TENANT_CLUSTER');
    expect(await outcome('GET', `${ORDERS}/processArgs`)).toMatch('400');
  });
});

test('process arguments refuse the retired options and a number sent as text', async () => {
  const { outcome } = await withCluster();
  for (const body of [
    { defaultReadConcern: 'local' },
    { failIndexKeyTooLong: true },
    { oplogMinRetentionHours: '2' },
  ]) {
    expect(await outcome('PATCH', `${ORDERS}/processArgs`, body)).toBe('400 INVALID_ATTRIBUTE');
  }
});

describe('the backup schedule', () => {
  const SCHEDULE = `${ORDERS}/backup/schedule`;
  const daily = { frequencyType: 'daily', frequencyInterval: 1, retentionUnit: 'days', retentionValue: 3 };
  const strayId = 'f'.repeat(24);

  test('exists only with backups', async () => {
    const { outcome } = await withCluster();
    expect(await outcome('GET', SCHEDULE)).toBe('404 BACKUP_CONFIG_NOT_FOUND');
  });

  test("is replaced under the cluster's own policy and zone ids", async () => {
    const { outcome, get } = await withCluster(cluster({ backupEnabled: true }));
    const [{ id, policyItems: defaults }] = (await get(SCHEDULE)).policies;
    const { zoneId } = (await get(ORDERS)).replicationSpecs[0];
    const copy = { cloudProvider: 'AWS', regionName: 'US_WEST_1', zoneId };
    const withItems = (...policyItems: object[]) => outcome('PATCH', SCHEDULE, { policies: [{ id, policyItems }] });

    expect(await outcome('PATCH', SCHEDULE, { policies: [{ id: strayId, policyItems: [daily] }] })).toMatch(
      'POLICY_ID',
    );
    expect(await withItems()).toBe('400 INVALID_NUM_OF_POLICY_ITEMS');
    expect(await withItems({ ...daily, id: strayId })).toBe('400 INVALID_POLICY_ITEM_ID');
    expect(await withItems({ ...daily, id: defaults[0].id })).toBe('400 INVALID_FREQUENCY_TYPE_CHANGE');
    expect(await withItems({ ...daily, frequencyInterval: 2 })).toBe('400 INVALID_ATTRIBUTE');
    expect(await outcome('PATCH', SCHEDULE, { copySettings: [{ ...copy, zoneId: strayId }] })).toMatch('400');
    expect(await outcome('PATCH', SCHEDULE, { autoExportEnabled: true })).toBe('400 MISSING_ATTRIBUTE');

    expect(await withItems(daily)).toBe('200');
    expect(await outcome('PATCH', SCHEDULE, { copySettings: [copy] })).toBe('200');
    expect(await get(SCHEDULE)).toMatchObject({ policies: [{ id, policyItems: [daily] }], copySettings: [copy] });
  });
});
