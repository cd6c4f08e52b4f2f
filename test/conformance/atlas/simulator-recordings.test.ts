import { expect, test } from 'vitest';
import { cluster, flexCluster, inHours, user } from '../../unit/sandbox/atlas-simulator/bodies.ts';
import { openSession } from '../../unit/sandbox/atlas-simulator/session.ts';
import { type Recording, recording, recordings } from './reference.ts';

type Session = Awaited<ReturnType<typeof openSession>>;

/** Brings a new project to where the recording began, and returns the request's body if that was not recorded. */
type Preparation = (session: Session) => unknown;

const sent = (id: number) => recording(id).request.body;
const aws = { aws: { roleId: 'a'.repeat(24), testS3Bucket: 'probe' } };
const lake = { name: 'e2e-data-federation-197', cloudProviderConfig: aws };
const scopes = ['snapshotCluster0', 'snapshotCluster1'].map((name) => ({ name, type: 'CLUSTER' }));
const roles = (roleName: string) => [{ databaseName: 'admin', roleName }];
const admin = user({ username: 'user-253', roles: roles('atlasAdmin'), scopes, deleteAfterDate: inHours(24) });
const entry = { ipAddress: '192.0.2.43', comment: 'test' };

const seeded =
  (path: string, existing: unknown, body?: unknown): Preparation =>
  ({ seed }) => {
    seed(path, existing);
    return body;
  };
const nothing: Preparation = () => undefined;

/** The cluster of recording 17 before its PATCH: shards with the IOPS asked for, no analytics, a fixed disk. */
function asymmetric(name: string) {
  const replicationSpecs = sent(17).replicationSpecs.map(({ zoneName, regionConfigs: [region] }) => ({
    zoneName,
    regionConfigs: [{ ...region, analyticsSpecs: undefined, autoScaling: undefined }],
  }));
  return { name, clusterType: 'SHARDED', replicationSpecs };
}

async function upgrading({ seed, send }: Session) {
  seed('clusters', sent(20));
  await send('POST', 'clusters/tenantUpgrade', sent(21));
}

async function upgraded(session: Session) {
  await upgrading(session);
  session.sim.finishTransitions();
}

const preparations: Record<number, Preparation> = {
  1: ({ sim }) => sim.revokeTokens(),
  2: ({ sim, project }) => void sim.projects.delete(project.id),
  3: nothing,
  4: seeded('flexClusters', flexCluster('cluster-833')),
  5: seeded('clusters', cluster({ name: 'cluster-209' })),
  6: seeded('clusters', cluster({ name: 'cluster-712', terminationProtectionEnabled: true })),
  7: nothing,
  8: seeded('clusters', asymmetric('test-acc-tf-c-7398840803408065070')),
  9: ({ sim }) => ({ name: 'e2e-proj-939', orgId: sim.orgId, tags: recording(9).response.body.tags }),
  10: nothing,
  11: nothing,
  12: seeded('clusters', sent(11)),
  13: seeded('clusters', sent(11)),
  14: seeded('clusters', sent(11)),
  15: ({ seed, sim, project }) => {
    seed('clusters', sent(11));
    sim.admin('PATCH', `/groups/${project.id}/clusters/${sent(11).name}`, sent(13));
  },
  16: nothing,
  17: seeded('clusters', asymmetric('test-acc-tf-c-1834989662525036537')),
  18: upgraded,
  19: async (session) => {
    await upgraded(session);
    await session.send('DELETE', `clusters/${sent(20).name}`);
  },
  20: nothing,
  21: seeded('clusters', sent(20)),
  22: upgrading,
  23: upgraded,
  26: () => flexCluster('cluster-83'),
  27: seeded('flexClusters', flexCluster('cluster-83')),
  28: seeded('flexClusters', flexCluster('cluster-83')),
  29: () => admin,
  30: seeded('databaseUsers', admin, { password: 'battery staple', roles: roles('readWrite'), scopes: [scopes[0]] }),
  31: () => {
    const { username } = recording(31).response.body;
    return { databaseName: 'admin', username, oidcAuthType: 'IDP_GROUP', roles: roles('atlasAdmin'), scopes };
  },
  32: seeded('databaseUsers', admin),
  33: () => lake,
  34: seeded('dataFederation', lake, { dataProcessRegion: { cloudProvider: 'AWS', region: 'VIRGINIA_USA' } }),
  35: seeded('dataFederation', lake),
  36: seeded('dataFederation', lake),
  37: () => ({ endpointId: 'vpce-0123456789abcdef0', comment: 'comment' }),
  38: () => [{ ...entry, deleteAfterDate: inHours(1) }],
  39: seeded('accessList', [entry]),
  40: seeded('accessList', [entry]),
};

/** What was not recorded (a query), or asks for a part of Flex that is not simulated and is refused alike. */
const paths: Record<number, string> = {
  5: 'flexClusters/cluster-209',
  34: `dataFederation/${lake.name}?skipRoleValidation=false`,
};

/** Where the simulator's reply differs from these recordings, and why. Atlas changed over the year that they span. */
const differences: { in: number[]; at: RegExp; why: string }[] = [
  { in: [16, 17, 19, 21, 23], at: /\.predictiveEnabled$/, why: 'Atlas no longer returns it.' },
  { in: [16, 17, 19, 23], at: /\.customOpensslCipherConfigTls13$/, why: 'Atlas added it later.' },
  { in: [16, 17], at: /\.effective\w+Specs$|^useAwsTimeBased\w+$/, why: 'Atlas added these later.' },
  { in: [17], at: /^connectionStrings\.(awsPrivateLinkSrv|standard)$/, why: 'The simulator lists three hosts alone.' },
  { in: [22], at: /^useAwsTimeBased\w+$/, why: 'Atlas left it out of this reply, and not out of those around it.' },
  { in: [8], at: /^detail$/, why: 'The simulator leaves out the link to the documentation.' },
];

/** Blanks what is random or depends on the day, and keeps its form. */
function mask(text: string): string {
  return text
    .replace(/^https?:\/\/[^/]+|includeCount=true&/g, '')
    .replace(/\b[a-f0-9]{24}\b/g, 'ID')
    .replace(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/, 'TIME')
    .replace(/^(\d\.\d)\.\d+$/, '$1.PATCH')
    .replace(/^[a-f0-9-]{36}$/, 'UUID')
    .replace(/:role\/.+/, ':role/NAME')
    .replace(/[\w-]+-shard-00-0(\d)\.\w+\.mongodb/g, 'NODE$1.mongodb')
    .replace(/\.\w+\.mongodb\.example$(?<!query.*)/, '.LABEL.mongodb.example')
    .replace(/-\w+(?=(\.[\w-]+)?\.a\.query\.)/, '-LABEL')
    .replace(/replicaSet=atlas-\w+/, 'replicaSet=atlas-LABEL');
}

function compare(recorded, simulated, path = ''): { path: string; recorded: unknown; simulated: unknown }[] {
  if (recorded && simulated && typeof recorded === 'object' && Array.isArray(recorded) === Array.isArray(simulated)) {
    const keys = [...new Set([...Object.keys(recorded), ...Object.keys(simulated)])];
    return keys.flatMap((key) => compare(recorded[key], simulated[key], path ? `${path}.${key}` : key));
  }
  const [left, right] = [recorded, simulated].map((value) => (typeof value === 'string' ? mask(value) : value));
  return left === right ? [] : [{ path, recorded: left, simulated: right }];
}

async function replay({ id, request }: Recording) {
  const session = await openSession();
  const body = (await preparations[id]!(session)) ?? request.body ?? undefined;
  const path = paths[id] ?? request.path.replace('/api/atlas/v2', '').replace(/^\/groups\/\w+\/?/, '');
  const type = `application/vnd.atlas.${request.version}+json`;
  return session.send(request.method, path, body, request.version ? { accept: type, 'content-type': type } : {});
}

const replayed = recordings.filter(({ request }) => request.path.startsWith('/api/atlas/v2/'));

test('every recording of version 2 of the API is replayed', () => {
  expect(replayed.map(({ id }) => id)).toEqual(Object.keys(preparations).map(Number));
  expect(replayed).toHaveLength(38);
});

test.each(replayed)('the simulator answers as in $name', async (one) => {
  const { status, headers = {}, body } = one.response;
  const reply = await replay(one);
  expect(reply.status, JSON.stringify(reply.body)).toBe(status);

  const withoutNonce = (value?: string | null) => value?.replace(/nonce="[^"]+"/, '');
  for (const name of ['content-type', 'ratelimit-limit', 'www-authenticate'].filter((name) => name in headers)) {
    expect(withoutNonce(reply.headers.get(name)), name).toBe(withoutNonce(headers[name]));
  }

  const found = compare(body ?? undefined, reply.body);
  const known = differences.filter((difference) => difference.in.includes(one.id));
  expect(found.filter(({ path }) => !known.some(({ at }) => at.test(path)))).toEqual([]);
  expect(known.filter(({ at }) => !found.some(({ path }) => at.test(path)))).toEqual([]);
});
