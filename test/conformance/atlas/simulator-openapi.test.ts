import { describe, expect, test } from 'vitest';
import { operations } from '../../../src/sandbox/simulators/atlas/api.ts';
import { createRouter } from '../../../src/sandbox/simulators/router.ts';
import * as bodies from '../../unit/sandbox/atlas-simulator/bodies.ts';
import { openSession } from '../../unit/sandbox/atlas-simulator/session.ts';
import { replyDeviations, requestDeviations, unexplained } from './deviations.ts';
import { documentedVersions, violations } from './openapi.ts';
import { asExchange, recording } from './reference.ts';

const { cluster, flexCluster, freeCluster, inHours, inRegions, region, tenantUpgrade, user } = bodies;
const roleId = 'a'.repeat(24);
const tags = [{ key: 'team', value: 'shop' }];
const scaling = { compute: { enabled: true, scaleDownEnabled: true, minInstanceSize: 'M10', maxInstanceSize: 'M40' } };
const zone = (zoneName: string, providerName: string, regionName: string) => ({
  zoneName,
  regionConfigs: [region({ providerName, regionName, autoScaling: scaling, analyticsAutoScaling: scaling })],
});
const federation = {
  name: 'lake',
  cloudProviderConfig: { aws: { roleId, testS3Bucket: 'probe' }, azure: { roleId }, gcp: { roleId } },
  dataProcessRegion: { cloudProvider: 'AWS', region: 'DUBLIN_IRL' },
  storage: {
    stores: [
      { name: 'web', provider: 'http' },
      { name: 'files', provider: 's3', bucket: 'files', region: 'EU_WEST_1' },
    ],
    databases: [{ name: 'db', collections: [{ name: 'rows', dataSources: [{ storeName: 'web' }] }] }],
  },
};
const ENDPOINTS = 'privateNetworkSettings/endpointIds';

/** Every operation, on resources of every shape. */
const tour: [method: string, path: string, body?: unknown][] = [
  ['GET', '/groups'],
  ['GET', '/groups/byName/shop'],
  ['GET', ''],
  ['PATCH', 'settings', { isDataExplorerEnabled: false }],
  ['GET', 'settings'],
  ['PATCH', 'maintenanceWindow', { dayOfWeek: 1 }],
  ['POST', 'maintenanceWindow/autoDefer'],
  ['POST', 'maintenanceWindow/defer'],
  ['GET', 'maintenanceWindow'],
  ['DELETE', 'maintenanceWindow'],
  ['POST', 'accessList', [{ ipAddress: '192.0.2.1', deleteAfterDate: inHours(1) }, { awsSecurityGroup: 'sg-01' }]],
  ['POST', 'accessList', [{ cidrBlock: '10.0.0.0/8', comment: 'office' }]],
  ['GET', 'accessList'],
  ['GET', 'accessList/10.0.0.0%2F8'],
  ['GET', 'accessList/10.0.0.0%2F8/status'],
  ['DELETE', 'accessList/10.0.0.0%2F8'],
  ['POST', 'clusters', cluster({ backupEnabled: true })],
  ['POST', 'clusters', freeCluster('free')],
  [
    'POST',
    'clusters',
    {
      name: 'global',
      clusterType: 'GEOSHARDED',
      replicationSpecs: [zone('Europe', 'GCP', 'WESTERN_EUROPE'), zone('America', 'AZURE', 'US_EAST_2')],
    },
  ],
  ['GET', 'clusters'],
  ['POST', 'clusters/tenantUpgrade', tenantUpgrade('free')],
  ['GET', 'clusters/free'],
  ['PATCH', 'clusters/orders', { tags, ...inRegions(region({ readOnlySpecs: { nodeCount: 1 } })) }],
  ['GET', 'clusters/orders/status'],
  ['PATCH', 'clusters/orders/processArgs', { oplogMinRetentionHours: 1.5 }],
  ['GET', 'clusters/orders/processArgs'],
  ['PATCH', 'clusters/orders/backup/schedule', { export: { exportBucketId: roleId, frequencyType: 'monthly' } }],
  ['GET', 'clusters/orders/backup/schedule'],
  ['DELETE', 'clusters/orders/backup/schedule'],
  ['POST', 'flexClusters', flexCluster('small')],
  ['POST', 'flexClusters', flexCluster('growing')],
  ['PATCH', 'flexClusters/small', { tags }],
  ['GET', 'flexClusters'],
  ['GET', 'flexClusters/small'],
  ['POST', 'flexClusters:tenantUpgrade', cluster({ name: 'growing' })],
  ['DELETE', 'flexClusters/small'],
  ['POST', 'databaseUsers', user({ labels: tags, deleteAfterDate: inHours(1), description: 'The shop' })],
  ['PATCH', 'databaseUsers/admin/app', { scopes: [{ name: 'orders', type: 'CLUSTER' }] }],
  ['GET', 'databaseUsers'],
  ['GET', 'databaseUsers/admin/app'],
  ['DELETE', 'databaseUsers/admin/app'],
  ['POST', 'dataFederation', { name: 'lake' }],
  ['PATCH', 'dataFederation/lake?skipRoleValidation=false', federation],
  ['GET', 'dataFederation'],
  ['GET', 'dataFederation/lake'],
  ['DELETE', 'dataFederation/lake'],
  ['POST', ENDPOINTS, { endpointId: 'vpce-0123456789abcdef0' }],
  ['GET', ENDPOINTS],
  ['GET', `${ENDPOINTS}/vpce-0123456789abcdef0`],
  ['DELETE', `${ENDPOINTS}/vpce-0123456789abcdef0`],
  ...['orders', 'free', 'global', 'growing'].map((name): [string, string] => ['DELETE', `clusters/${name}`]),
  ['DELETE', ''],
];

test('every operation of the simulator answers as the document says, listed deviations aside', async () => {
  const { sim, send } = await openSession();
  await send('POST', '/groups', { name: 'Second project', orgId: sim.orgId });
  for (const [method, path, body] of tour) {
    const { status, body: reply } = await send(method, path, body);
    expect(status, `${method} ${path}: ${JSON.stringify(reply)}`).toBeLessThan(300);
    sim.finishTransitions();
  }
  const router = createRouter(operations);
  const reached = sim.log.map(({ method, path }) => router.match(method, path.replace('/api/atlas/v2', ''))?.route);
  expect(operations.filter((operation) => !reached.includes(operation))).toEqual([]);
  expect(unexplained('reply', sim.log)).toEqual([]);

  const found = sim.log.flatMap((exchange) => violations('reply', exchange));
  expect(
    replyDeviations.filter(({ pattern }) => !found.some((one) => pattern.test(one))).map(({ why }) => why),
  ).toEqual(["An error's parameters are strings, not objects.", 'Reads are refused with 400 too.']);
});

test('its refusals are errors as the document describes them', async () => {
  const { sim, send, seed } = await openSession();
  seed('flexClusters', flexCluster());
  await send('GET', 'clusters', undefined, { authorization: '' });
  await send('GET', 'clusters/orders');
  await send('GET', 'clusters/none');
  await send('POST', 'databaseUsers', user({ roles: [] }));
  await send('DELETE', '');
  sim.settings.rateLimitCapacity = 0;
  await send('GET', 'clusters');
  expect(sim.log.slice(1).map(({ status }) => status)).toEqual([401, 400, 404, 400, 409, 429]);
  expect(unexplained('reply', sim.log)).toEqual([]);
});

test('it knows the same versions of each operation as the document', () => {
  const listed = operations.filter(({ path }) => !path.includes('maintenanceWindow'));
  for (const { method, path, versions = ['2023-01-01'] } of listed) {
    expect(versions, `${method} ${path}`).toEqual(documentedVersions({ method, path: `/api/atlas/v2${path}` }));
  }
});

describe.each([
  ['reply', replyDeviations],
  ['request', requestDeviations],
] as const)('a listed %s deviation is real', (direction, deviations) => {
  test.each(deviations.filter((deviation) => deviation.recording))('recording $recording: $why', (deviation) => {
    const found = violations(direction, asExchange(recording(deviation.recording!)));
    expect(found).toContainEqual(expect.stringMatching(deviation.pattern));
  });
});

describe('the check itself', () => {
  const firstRegion = ({ body }) => body.replicationSpecs[0].regionConfigs[0];

  test.each([
    ['replicationSpecs.numShards undocumented', ({ body }) => (body.replicationSpecs[0].numShards = 2)],
    ['stateName undocumented', ({ body }) => (body.stateName = 'IDLE')],
    ['replicationSpecs.regionConfigs.regionName enum', (sent) => (firstRegion(sent).regionName = 'MOON_1')],
    ['replicationSpecs.regionConfigs.autoScaling undocumented', (sent) => (firstRegion(sent).providerName = 'TENANT')],
    [
      'replicationSpecs.regionConfigs.electableSpecs.nodeCount type',
      (sent) => (firstRegion(sent).electableSpecs.nodeCount = '3'),
    ],
    ['tags.value required', ({ body }) => (body.tags = [{ key: 'team' }])],
    ['parameter dryRun undocumented', ({ query }) => (query.dryRun = 'true')],
    ['accept not-the-newest-version', ({ headers }) => (headers.accept = 'application/vnd.atlas.2023-02-01+json')],
    ['content-type undocumented', ({ headers }) => (headers['content-type'] = 'application/json')],
  ])('reports "%s" in a recorded request that was spoiled', (expected, spoil) => {
    const exchange = asExchange(recording(11));
    expect(unexplained('request', [exchange])).toEqual([]);
    spoil(exchange);
    expect(unexplained('request', [exchange])).toEqual([`POST G/clusters: ${expected}`]);
  });

  test('reports a write-only field in a reply', () => {
    const exchange = asExchange(recording(29));
    Object.assign(exchange.replyBody as object, { password: 'correct horse' });
    expect(unexplained('reply', [exchange])).toEqual(['POST G/databaseUsers: password undocumented']);
  });
});
