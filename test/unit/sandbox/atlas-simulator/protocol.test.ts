import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { cluster, user } from './bodies.ts';
import { exchangeToken, LATEST, openSession } from './session.ts';

const md5 = (text: string) => createHash('md5').update(text).digest('hex');

async function digestSession() {
  const session = await openSession();
  const challenge = await session.send('GET', '/groups', undefined, { authorization: '' });
  const nonce = /nonce="([^"]+)"/.exec(challenge.headers.get('www-authenticate')!)![1];
  const ask = ({ uri = '/api/atlas/v2/groups?pageNum=1', nc = '00000001', key = session.sim.apiKey } = {}) => {
    const secret = md5(`${key.publicApiKey}:MMS Public API:${key.privateApiKey}`);
    const response = md5(`${secret}:${nonce}:${nc}:abc:auth:${md5(`GET:${uri}`)}`);
    const authorization = `Digest username="${key.publicApiKey}", realm="MMS Public API", nonce="${nonce}", uri="${uri}", qop=auth, nc=${nc}, cnonce="abc", response="${response}"`;
    return session.send('GET', '/groups?pageNum=1', undefined, { authorization });
  };
  return { ...session, nonce, ask };
}

describe('digest authentication', () => {
  test('a nonce serves once for each count', async () => {
    const { ask, nonce } = await digestSession();
    expect(nonce).toContain('+/');
    expect((await ask()).status).toBe(200);
    expect((await ask()).status).toBe(401);
    expect((await ask({ nc: '00000002' })).status).toBe(200);
  });

  test('a wrong key, a revoked key and a digest that leaves out the query are refused', async () => {
    const { ask, sim } = await digestSession();
    expect((await ask({ key: { ...sim.apiKey, privateApiKey: 'wrong' } })).outcome).toBe('401 UNEXPECTED_ERROR');
    expect((await ask({ uri: '/api/atlas/v2/groups' })).status).toBe(401);
    sim.revoke(sim.apiKey);
    expect((await ask()).status).toBe(401);
  });

  test('an old nonce is called stale', async () => {
    const { ask, sim } = await digestSession();
    sim.skipTime(301_000);
    expect((await ask()).headers.get('www-authenticate')).toContain('stale=true');
  });

  test('each organisation sees its own projects alone', async () => {
    const { ask, sim, outcome } = await digestSession();
    const other = sim.addOrganization();
    const theirs = sim.addProject('theirs', other.orgId);
    expect((await ask({ key: other.apiKey })).body.results).toMatchObject([{ name: 'theirs' }]);
    expect(await outcome('GET', `/groups/${theirs.id}/clusters`)).toBe('401 NOT_IN_GROUP');
    expect(await outcome('GET', '/groups/byName/theirs')).toBe('401 NOT_IN_GROUP');
    expect(await outcome('POST', '/groups', { name: 'x', orgId: other.orgId })).toBe('401 USER_CANNOT_ACCESS_ORG');
  });
});

describe('service accounts', () => {
  test('the exchange needs the secret and the grant type', async () => {
    const { sim } = await openSession();
    expect((await exchangeToken(sim.url, { ...sim.serviceAccount, clientSecret: 'wrong' })).status).toBe(401);
    expect((await exchangeToken(sim.url, sim.serviceAccount, 'grant_type=password')).status).toBe(400);
  });

  test.each([
    ['expires', (sim) => sim.skipTime(3_600_000)],
    ['is revoked', (sim) => sim.revokeTokens()],
    ['loses its account', (sim) => sim.revoke(sim.serviceAccount)],
  ])('a token that %s is refused', async (_, end) => {
    const { sim, outcome } = await openSession({ tokenLifetimeSeconds: 3600 });
    expect(await outcome('GET', '')).toBe('200');
    end(sim);
    expect(await outcome('GET', '')).toBe('401 UNEXPECTED_ERROR');
  });
});

describe('versions and bodies', () => {
  const dated = (date: string) => ({ accept: `application/vnd.atlas.${date}+json` });

  test('a date selects the newest version that is not later', async () => {
    const { send } = await openSession();
    const { headers } = await send('GET', 'clusters', undefined, dated('2024-10-23'));
    expect(headers.get('content-type')).toBe('application/vnd.atlas.2024-08-05+json;charset=utf-8');
  });

  test.each([
    ['406 INVALID_VERSION_DATE', 'GET', 'clusters', undefined, { accept: 'application/json' }],
    ['406 INVALID_VERSION_DATE', 'GET', 'flexClusters', undefined, dated('2024-08-05')],
    ['501 VERSION_NOT_SIMULATED', 'GET', 'clusters', undefined, dated('2023-02-01')],
    ['415 UNSUPPORTED_MEDIA_TYPE', 'POST', 'clusters', cluster(), { 'content-type': 'text/plain' }],
    ['400 MALFORMED_JSON', 'POST', 'clusters', '{"name":', { accept: LATEST }],
    ['400 MISSING_ATTRIBUTE', 'POST', 'clusters', undefined, {}],
    ['404 RESOURCE_NOT_FOUND', 'GET', 'deployments', undefined, {}],
    ['405 METHOD_NOT_ALLOWED', 'PUT', 'clusters', {}, {}],
    ['404 INVALID_GROUP_ID', 'GET', '/groups/shop/clusters', undefined, {}],
    ['400 INVALID_QUERY_PARAMETER', 'GET', 'clusters?pageNum=-1', undefined, {}],
  ])('%s for %s %s', async (expected, method, path, body, headers) => {
    const { outcome } = await openSession();
    expect(await outcome(method, path, body, headers)).toBe(expected);
  });

  test('an unknown attribute is refused by its name', async () => {
    const { send } = await openSession();
    const { body } = await send('POST', 'clusters', cluster({ biConnector: { enable: true } }));
    expect(body).toMatchObject({ errorCode: 'INVALID_ATTRIBUTE', parameters: ['biConnector.enable'] });
  });
});

test('lists come in pages of 100, or of what is asked up to the maximum', async () => {
  const { get, seed } = await openSession({ maxUsersPerProject: 200, maxPageSize: 110 });
  for (let index = 0; index < 120; index++) seed('databaseUsers', user({ username: `u${index}` }));
  const page = async (query: string) => {
    const { results, totalCount, links } = await get(`databaseUsers?${query}`);
    return [results.length, results[0]?.username, totalCount, links.map(({ rel }) => rel).join()];
  };
  expect(await page('')).toEqual([100, 'u0', 120, 'self,next']);
  expect(await page('itemsPerPage=500&pageNum=2')).toEqual([10, 'u110', 120, 'self,previous']);
  expect(await page('pageNum=3&includeCount=false')).toEqual([0, undefined, undefined, 'self,previous']);
});

test('an empty bucket answers 429 for its own endpoints until it has refilled', async () => {
  const { sim, send, outcome } = await openSession({ rateLimitCapacity: 2, rateLimitRefillMs: 3_600_000 });
  expect((await send('GET', 'clusters')).headers.get('ratelimit-remaining')).toBe('1');
  expect(await outcome('GET', 'clusters/none')).toBe('404 CLUSTER_NOT_FOUND');
  const limited = await send('GET', 'clusters');
  expect(limited.outcome).toBe('429 RATE_LIMITED_TOKEN_BUCKET');
  expect(await outcome('GET', 'accessList')).toBe('200');
  sim.skipTime(Number(limited.headers.get('retry-after')) * 1000);
  expect(await outcome('GET', 'clusters')).toBe('200');
});

describe('the log', () => {
  test('keeps the latest exchanges, and counts as mutations only what asked for a change', async () => {
    const { sim, send, seed } = await openSession({ logLimit: 3 });
    seed('clusters', cluster());
    await send('POST', 'databaseUsers', user(), { authorization: '' });
    await send('POST', 'databaseUsers', user());
    await send('GET', 'clusters');
    expect(sim.log.map(({ status }) => status)).toEqual([401, 201, 200]);
    expect(sim.mutations()).toMatchObject([{ method: 'POST', body: user(), replyBody: { username: 'app' } }]);
  });

  test('can be turned off', async () => {
    const { sim, outcome } = await openSession({ logLimit: 0 });
    expect(await outcome('GET', '')).toBe('200');
    expect(sim.log).toEqual([]);
  });
});

test('an oversized body and a broken escape are refused, and the server carries on', async () => {
  const { sim, outcome } = await openSession({ maxBodyBytes: 100 });
  const oversized = await fetch(`${sim.url}/api/oauth/token`, { method: 'POST', body: 'x'.repeat(101) });
  expect([oversized.status, await oversized.text()]).toEqual([413, 'The request body is larger than 100 bytes.']);
  expect(() => sim.admin('GET', '/groups/byName/%E0')).toThrow('malformed percent escape');
  expect(await outcome('GET', '')).toBe('200');
});

test('a service account gets no more tokens while it has 100', async () => {
  const { sim } = await openSession();
  const statuses = [];
  for (let count = 1; count <= 100; count += 1)
    statuses.push((await exchangeToken(sim.url, sim.serviceAccount)).status);
  // The session holds the first one.
  expect(statuses.indexOf(400)).toBe(99);
  sim.skipTime(sim.settings.tokenLifetimeSeconds * 1000);
  expect((await exchangeToken(sim.url, sim.serviceAccount)).status).toBe(200);
});
