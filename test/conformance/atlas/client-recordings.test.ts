import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import type { Http } from '../../../src/index.ts';
import { listEntries, putEntries, removeEntry } from '../../../src/providers/atlas/access-list/api.ts';
import { createApi } from '../../../src/providers/atlas/client/api.ts';
import { Authenticator } from '../../../src/providers/atlas/client/authenticator.ts';
import { parseChallenge } from '../../../src/providers/atlas/client/digest.ts';
import { readCluster } from '../../../src/providers/atlas/deployment/api.ts';
import { liveCluster, liveFlexCluster } from '../../../src/providers/atlas/deployment/live.ts';
import { changesIn, planUpdate } from '../../../src/providers/atlas/deployment/plan.ts';
import { liveProcessArgs } from '../../../src/providers/atlas/deployment/process-args.ts';
import { liveEndpoint } from '../../../src/providers/atlas/federation/endpoints.ts';
import {
  instanceChanges,
  listInstances,
  liveInstance,
  readInstance,
} from '../../../src/providers/atlas/federation/instance.ts';
import { atlasDatabaseUser, atlasDataFederation, atlasDeployment } from '../../../src/providers/atlas/index.ts';
import { liveProject, projectById } from '../../../src/providers/atlas/project/api.ts';
import { liveUser, userChanges } from '../../../src/providers/atlas/user/account.ts';
import { recording, recordings } from './reference.ts';

const credentials = {
  scheme: 'apiKey',
  orgId: 'org',
  id: 'public',
  secret: 'private',
  organisation: 'org',
  account: 'account',
  fingerprint: 'fingerprint',
  source: 'Secret default/key',
} as const;

/** Our client, with the replies of these recordings in place of a network. The last one repeats. */
function replaying(...ids: number[]) {
  const http: Http = async () => {
    const { status, headers, body } = recording(ids.length > 1 ? ids.shift()! : ids[0]!).response;
    const text = body === null ? '' : JSON.stringify(body);
    return { status, ok: status < 300, headers: new Headers(headers), text, json: body ?? undefined, retryAfterMs: 0 };
  };
  const endpoint = 'https://atlas.example';
  return createApi({ endpoint, authenticator: new Authenticator(endpoint, { http, conceal() {} }) }, http, credentials);
}

const route = { path: '/recorded' };
const reply = (id: number) => recording(id).response.body;
const cluster = (expected: 'flex' | 'dedicated', ...ids: number[]) =>
  readCluster(replaying(...ids), { projectId: 'p', name: 'c', expected, hasFlex: true });

type Reading = (id: number) => Promise<unknown>;
const parsedAs = (schema: z.ZodType) => (id: number) => replaying(id).get(route, schema);
const failure: Reading = (id) =>
  replaying(id)
    .get(route, z.unknown())
    .then(
      () => undefined,
      (error) => error,
    );
const accepted: Reading = (id) =>
  replaying(id)
    .send('DELETE', route)
    .then(() => 'accepted');
const entries: Reading = async (id) => [...(await listEntries(replaying(id), 'p')).values()];
const entry = { key: '192.0.2.43/32', stored: '192.0.2.43/32', comment: 'test' };
const inState = (tier: string, stateName: string) => ({ tier, stateName });

/** What our client makes of each recording. */
const readings: Record<number, [Reading, unknown]> = {
  1: [failure, { options: { reason: 'AtlasAPIAccessNotConfigured' }, message: expect.stringContaining('default/key') }],
  2: [async (id) => (await projectById(replaying(id), 'p')) ?? 'absent', 'absent'],
  3: [async (id) => (await cluster('dedicated', id)) ?? 'absent', 'absent'],
  4: [(id) => cluster('dedicated', id, 27), inState('flex', 'IDLE')],
  5: [(id) => cluster('flex', id, 12), inState('dedicated', 'IDLE')],
  6: [failure, { code: 'CANNOT_TERMINATE_CLUSTER_WHEN_TERMINATION_PROTECTION_ENABLED', remedy: 'retry' }],
  7: [async (id) => (await readInstance(replaying(id), 'p', 'f')) ?? 'absent', 'absent'],
  8: [failure, { code: 'ASYMMETRIC_SHARD_UNSUPPORTED' }],
  9: [parsedAs(liveProject), { id: reply(9).id, name: 'e2e-proj-939' }],
  10: [accepted, 'accepted'],
  11: [parsedAs(liveCluster), inState('dedicated', 'CREATING')],
  12: [parsedAs(liveCluster), { ...inState('dedicated', 'IDLE'), connectionStrings: reply(12).connectionStrings }],
  13: [parsedAs(liveCluster), { ...inState('dedicated', 'UPDATING'), tags: [{ key: 'env', value: 'test' }] }],
  14: [parsedAs(liveProcessArgs), { javascriptEnabled: true, oplogSizeMB: undefined }],
  15: [parsedAs(liveProcessArgs), { noTableScan: true, sampleSizeBIConnector: 110 }],
  16: [parsedAs(liveCluster), { clusterType: 'SHARDED', replicationSpecs: { length: 2 } }],
  17: [parsedAs(liveCluster), inState('dedicated', 'UPDATING')],
  18: [accepted, 'accepted'],
  19: [parsedAs(liveCluster), inState('dedicated', 'DELETING')],
  20: [parsedAs(liveCluster), { ...inState('free', 'CREATING'), home: { backingProviderName: 'AWS' } }],
  21: [accepted, 'accepted'],
  22: [parsedAs(liveCluster), inState('free', 'UPDATING')],
  23: [parsedAs(liveCluster), inState('dedicated', 'IDLE')],
  26: [parsedAs(liveFlexCluster), { ...inState('flex', 'CREATING'), tags: [] }],
  27: [parsedAs(liveFlexCluster), { ...inState('flex', 'IDLE'), home: { regionName: 'US_EAST_1' } }],
  28: [accepted, 'accepted'],
  29: [parsedAs(liveUser), { username: 'user-253', awsIamType: 'NONE', scopes: { length: 2 } }],
  30: [parsedAs(liveUser), { roles: [{ roleName: 'readWrite' }] }],
  31: [parsedAs(liveUser), { oidcAuthType: 'IDP_GROUP' }],
  32: [accepted, 'accepted'],
  33: [parsedAs(liveInstance), { hostnames: reply(33).hostnames, dataProcessRegion: undefined }],
  34: [parsedAs(liveInstance), { hostnames: reply(34).hostnames, dataProcessRegion: { region: 'VIRGINIA_USA' } }],
  35: [(id) => listInstances(replaying(id), 'p'), [{ name: 'e2e-data-federation-197' }]],
  36: [accepted, 'accepted'],
  37: [(id) => replaying(id).list(route, liveEndpoint), [{ endpointId: 'vpce-0123456789abcdef0', provider: 'AWS' }]],
  38: [
    (id) => putEntries(replaying(id), 'p', [entry]).then(() => entries(id)),
    [{ ...entry, deleteAfterDate: '2026-08-10T03:08:14Z' }],
  ],
  39: [entries, [{ ...entry, deleteAfterDate: undefined }]],
  40: [(id) => removeEntry(replaying(id), 'p', entry).then(() => 'accepted'), 'accepted'],
};

describe('our client', () => {
  test.each(recordings.filter(({ request }) => request.path.startsWith('/api/atlas/v2/')))(
    'reads $name',
    async ({ id }) => {
      const [read, expected] = readings[id]!;
      expect({ result: await read(id) }).toMatchObject({ result: expected });
    },
  );

  test('reads the recorded digest challenge', () => {
    const challenge = parseChallenge(recording(1).response.headers!['www-authenticate']!);
    expect(challenge).toMatchObject({ realm: 'MMS Public API', nonce: 'EXAMPLE++nonce/0000000000000000' });
  });
});

const projectRef = { name: 'project' };

/** The 2.x spec that says what a recorded request said. It has the disk size at the top, and not in each node spec. */
function specOf(...ids: number[]) {
  const request = Object.assign(
    { name: 'recorded', clusterType: 'SHARDED' },
    ...ids.map((id) => recording(id).request.body),
  );
  const { diskSizeGB } = request.replicationSpecs[0].regionConfigs[0].electableSpecs;
  return { deploymentSpec: { ...request, diskSizeGB } };
}

const legacy = (providerSettings: object, rest = {}) => ({
  deploymentSpec: {
    name: 'recorded',
    providerSettings: { providerName: 'AWS', regionName: 'US_EAST_1', ...providerSettings },
    ...rest,
  },
});
const [firstShard] = specOf(16).deploymentSpec.replicationSpecs;
const flex = { name: 'recorded', providerSettings: { backingProviderName: 'AWS', regionName: 'US_EAST_1' } };
const upgraded = recording(21).request.body;

const madeBy: [what: string, id: number, spec: object][] = [
  ['a replica set', 12, specOf(11)],
  ['a replica set, in the 1.x form', 12, legacy({ instanceSizeName: 'M10' }, { autoScaling: { diskGBEnabled: true } })],
  ['a replica set, as an advancedDeploymentSpec', 12, { advancedDeploymentSpec: specOf(11).deploymentSpec }],
  ['a patched replica set', 13, specOf(11, 13)],
  ['a multi-cloud sharded cluster', 16, specOf(16)],
  [
    'a multi-cloud sharded cluster, with numShards',
    16,
    { deploymentSpec: { ...specOf(16).deploymentSpec, replicationSpecs: [{ ...firstShard, numShards: 2 }] } },
  ],
  ['shards with different IOPS', 17, specOf(17)],
  ['a free cluster', 20, specOf(20)],
  ['a free cluster, in the 1.x form', 22, legacy({ instanceSizeName: 'M0' })],
  ['an upgraded NVMe cluster', 23, { deploymentSpec: upgraded }],
  ['a Flex cluster', 27, { flexSpec: flex }],
  [
    'a Flex cluster, once an M2',
    27,
    legacy({ providerName: 'TENANT', backingProviderName: 'AWS', instanceSizeName: 'M2' }),
  ],
];

function clusterChanges(spec: object, id: number, processArgsId?: number) {
  const state = {
    cluster: (id === 27 ? liveFlexCluster : liveCluster).parse(reply(id)),
    processArgs: processArgsId ? liveProcessArgs.parse(reply(processArgsId)) : undefined,
  };
  return changesIn(planUpdate(atlasDeployment.spec.parse({ projectRef, ...spec }), state, [])).map(
    ({ field }) => field,
  );
}

describe('what was recorded equals the spec that made it', () => {
  test.each(madeBy)('%s (recording %i)', (_, id, spec) => {
    expect(clusterChanges(spec, id)).toEqual([]);
  });

  test('and differs from the spec that came next', () => {
    const fields = ['backupEnabled', 'biConnector', 'labels', 'pitEnabled', 'tags', 'versionReleaseSystem'];
    expect(clusterChanges(specOf(11, 13), 12).sort()).toEqual(fields.map((field) => `deploymentSpec.${field}`));
    expect(clusterChanges({ deploymentSpec: upgraded }, 22)).toEqual(['deploymentSpec']);
  });

  test('process arguments', () => {
    const spec = { ...specOf(11), processArgs: recording(15).request.body };
    expect(clusterChanges(spec, 12, 15)).toEqual([]);
    expect(clusterChanges(spec, 12, 14)).toHaveLength(4);
  });

  test('a temporary user', () => {
    const { username, roles, scopes } = reply(29);
    const deleteAfterDate = '2026-08-11T05:05:41.250+02:00';
    const spec = atlasDatabaseUser.spec.parse({
      projectRef,
      username,
      roles,
      scopes: scopes.toReversed(),
      deleteAfterDate,
    });
    expect(userChanges(spec, liveUser.parse(reply(29)))).toEqual([]);
    expect(userChanges(spec, liveUser.parse(reply(30))).map(({ field }) => field)).toEqual(['roles', 'scopes']);
  });

  test('a federated instance, whose test bucket is never returned', () => {
    const { name, cloudProviderConfig, dataProcessRegion } = reply(34);
    const aws = { roleId: cloudProviderConfig.aws.roleId, testS3Bucket: 'probe' };
    const spec = atlasDataFederation.spec.parse({ projectRef, name, cloudProviderConfig: { aws }, dataProcessRegion });
    expect(instanceChanges(spec, liveInstance.parse(reply(34)))).toEqual([]);
    expect(instanceChanges(spec, liveInstance.parse(reply(33)))).toMatchObject([{ field: 'dataProcessRegion' }]);
  });
});
