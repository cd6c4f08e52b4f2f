import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import type { Http, HttpReply } from '../../../../src/index.ts';
import { createApi } from '../../../../src/providers/atlas/client/api.ts';
import { Authenticator } from '../../../../src/providers/atlas/client/authenticator.ts';
import { credentialsFrom } from '../../../../src/providers/atlas/client/credentials.ts';
import { answerChallenge, parseChallenge } from '../../../../src/providers/atlas/client/digest.ts';
import { AtlasError, hasCode } from '../../../../src/providers/atlas/client/errors.ts';
import { SharedReads, SharedQuery } from '../../../../src/kit/index.ts';
import { projectById, projectByName } from '../../../../src/providers/atlas/project/api.ts';
import { type AtlasSimulatorOptions, startAtlasSimulator } from '../../../../src/sandbox/simulators/atlas/index.ts';

const credentials = (data: object, name = 'key') =>
  credentialsFrom({ metadata: { namespace: 'team', name }, data } as any);

const http: Http = async ({ url, method, headers, json, body }) => {
  const reply = await fetch(url, { method, headers, body: json === undefined ? body : JSON.stringify(json) });
  const text = await reply.text();
  return {
    status: reply.status,
    ok: reply.ok,
    headers: reply.headers,
    text,
    json: text ? JSON.parse(text) : undefined,
    retryAfterMs: undefined,
  };
};

async function simulated(options?: AtlasSimulatorOptions) {
  const sim = await startAtlasSimulator(options);
  onTestFinished(() => sim.stop());
  const concealed: string[] = [];
  const session = {
    endpoint: sim.url,
    authenticator: new Authenticator(sim.url, { http, conceal: (text) => void concealed.push(text) }),
  };
  const logins = () => sim.log.filter(({ path }) => path.includes('oauth')).length;
  return {
    sim,
    concealed,
    logins,
    project: sim.addProject('R&D (EU) + more'),
    as: (data: object, secret?: string) => createApi(session, http, credentials(data, secret)),
  };
}

describe('digest', () => {
  test('gives the answer of the example in RFC 2617', () => {
    const challenge = parseChallenge(
      'Digest realm="testrealm@host.com", qop="auth,auth-int", nonce="dcd98b7102dd2f0e8b11d0f600bfb0c093", opaque="5ccc"',
    )!;
    const header = answerChallenge(
      challenge,
      { user: 'Mufasa', password: 'Circle Of Life', method: 'GET', uri: '/dir/index.html' },
      '0a4f113b',
    );
    expect(header).toContain('response="6629fae49393a05397450978507c4ef1"');
    expect(header).toContain('opaque="5ccc"');
    expect(parseChallenge('Bearer realm="x", nonce="y"')).toBeUndefined();
  });

  test('takes one round trip once a nonce is known, and renews one that is stale', async () => {
    const { sim, project, as } = await simulated({ nonceLifetimeMs: 3_600_000 });
    const find = async () => expect((await projectByName(as(sim.apiKey), project.name))?.id).toBe(project.id);
    await find();
    await Promise.all([find(), find()]);
    sim.skipTime(3_600_001);
    await find();
    expect(sim.log.map(({ status }) => status)).toEqual([401, 200, 200, 200, 401, 200]);
  });
});

describe('a service account', () => {
  test('logs in once for all callers, and once more when its token is revoked', async () => {
    const { sim, project, as, logins, concealed } = await simulated();
    const findAll = () => Promise.all([1, 2, 3].map(() => projectById(as(sim.serviceAccount), project.id)));
    await findAll();
    expect(logins()).toBe(1);
    expect(concealed).toContain(sim.log.at(-1)!.headers.authorization!.replace('Bearer ', ''));
    expect(await projectByName(as(sim.serviceAccount), 'No such project')).toBeUndefined();
    expect(logins()).toBe(1);
    sim.revokeTokens();
    expect((await findAll()).map((found) => found?.id)).toEqual([project.id, project.id, project.id]);
    expect(logins()).toBe(2);
  });

  test('keeps its token when it lacks a role, and is told which', async () => {
    const { sim, project, as, logins } = await simulated();
    sim.setRoles(sim.serviceAccount, ['Project Read Only']);
    for (let tries = 0; tries < 5; tries += 1) {
      await expect(
        as(sim.serviceAccount).send('POST', { path: `/groups/${project.id}/databaseUsers` }, {}),
      ).rejects.toThrow(
        /401 USER_UNAUTHORIZED .* Give the credentials in Secret team\/key the role Project Database Access Admin\.$/,
      );
    }
    expect(logins()).toBe(1);
  });

  test('spends three tokens in ten minutes on a 401 that no token cures', async () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    let logins = 0;
    const issue: any = async () => ({ status: 200, ok: true, json: { access_token: `token-${++logins}` } });
    const refuse: any = async () => ({ status: 401, ok: false, json: undefined });
    const authenticator = new Authenticator('', { http: issue, conceal() {} });
    const account = credentials({ orgId: 'o', clientId: 'a', clientSecret: 'b' });
    const tryOften = async () => {
      for (let tries = 0; tries < 200; tries += 1)
        await authenticator.send(refuse, account, { method: 'GET', url: '' });
    };
    await tryOften();
    expect(logins).toBe(1 + 3);
    vi.advanceTimersByTime(10 * 60_000);
    await tryOften();
    expect(logins).toBe(1 + 3 + 3);
  });

  test.each([404, 408, 499])("is not blamed for a gateway's %i at the token endpoint", async (status) => {
    const gateway: any = async () => ({ status, ok: false, json: { error: 'no route' } });
    const account = credentials({ orgId: 'o', clientId: 'a', clientSecret: 'b' });
    const call = new Authenticator('', { http: gateway, conceal() {} }).send(gateway, account, {
      method: 'GET',
      url: '',
    });
    await expect(call).rejects.toMatchObject({
      message: expect.stringMatching(/\(HTTP \d+\)\.$/),
      options: { reason: undefined },
    });
  });

  test('logs in once, however many Secrets hold it', async () => {
    const { sim, project, as, logins } = await simulated();
    for (const secret of ['one', 'two']) await projectById(as(sim.serviceAccount, secret), project.id);
    expect(logins()).toBe(1);
  });

  test("does not lend its token to whoever knows only the account's id", async () => {
    const { sim, project, as } = await simulated();
    await projectById(as(sim.serviceAccount), project.id);
    await expect(projectById(as({ ...sim.serviceAccount, clientSecret: 'guessed' }), project.id)).rejects.toMatchObject(
      {
        message: expect.stringMatching(/no token for the service account in Secret team\/key/),
        options: { reason: 'AtlasAPIAccessNotConfigured' },
      },
    );
  });
});

test('a list is read to its last page, and a reply of another shape is an error', async () => {
  const { sim, project, as } = await simulated({ maxPageSize: 2 });
  const route = { path: `/groups/${project.id}/accessList` };
  const blocks = [1, 2, 3, 4, 5].map((n) => ({ cidrBlock: `10.${n}.0.0/16` }));
  await as(sim.apiKey).send('POST', route, blocks);
  expect(await as(sim.apiKey).list(route, z.object({ cidrBlock: z.string() }))).toEqual(expect.arrayContaining(blocks));
  await expect(as(sim.apiKey).list(route, z.object({ id: z.string() }))).rejects.toThrow(
    /was not understood \(reply\.results\[0\]\.id/,
  );
});

test("another organisation's project is not found by name, and is an error by id", async () => {
  const { sim, project, as } = await simulated();
  const stranger = as(sim.addOrganization().apiKey);
  expect(await projectByName(stranger, project.name)).toBeUndefined();
  await expect(projectById(stranger, project.id)).rejects.toThrow(/NOT_IN_GROUP/);
});

test.each([
  [400, 'INVALID_ATTRIBUTE', 'stall', true],
  [400, 'DISK_IOPS_INVALID', 'stall', true],
  [409, 'AUTH_TYPE_CANNOT_BE_CHANGED', 'stall', true],
  [400, 'DUPLICATE_CLUSTER_NAME', 'retry', true],
  [404, 'CLUSTER_NOT_FOUND', 'retry', true],
  [410, 'VERSION_GONE', 'stall', true],
  [503, 'CLUSTER_NOT_FOUND', 'retry', false],
])('%i %s means %s', (status, errorCode, remedy, isBelieved) => {
  const reply = {
    status,
    json: { error: status, errorCode, detail: 'Why', parameters: null },
    retryAfterMs: 7000,
  } as HttpReply;
  const error = new AtlasError('GET /x', reply, credentials({ orgId: 'o', publicApiKey: 'a', privateApiKey: 'b' }));
  expect(error).toMatchObject({
    remedy,
    message: `Atlas answered ${status} ${errorCode} to GET /x: Why.`,
    options: { retryAfterMs: 7000 },
  });
  expect(hasCode(error, errorCode)).toBe(isBelieved);
});

test.each([
  [404, undefined],
  [404, { kind: 'Status', reason: 'NotFound', code: 404 }],
  [404, { errorCode: 'GROUP_NOT_FOUND' }],
  [404, { error: 'Not Found', errorCode: 'RESOURCE_NOT_FOUND' }],
  [403, { error: 404, errorCode: 'GROUP_NOT_FOUND' }],
  [400, { errorCode: 'INVALID_REQUEST' }],
  [410, undefined],
  [302, { error: 302, errorCode: 'GROUP_NOT_FOUND' }],
  [408, { error: 408, errorCode: 'GROUP_NOT_FOUND' }],
  [499, { error: 499, errorCode: 'GROUP_NOT_FOUND' }],
  [200, undefined],
])("%i %j is not taken for Atlas's answer", async (status, json) => {
  const reply = { status, ok: status === 200, json, text: json ? JSON.stringify(json) : '<html>' };
  const session: any = { endpoint: '', authenticator: { send: async () => reply } };
  const api = createApi(session, http, credentials({ orgId: 'o', publicApiKey: 'a', privateApiKey: 'b' }));
  const failure = { remedy: 'retry', code: undefined, message: expect.stringContaining('proxy or a gateway') };
  await expect(projectByName(api, 'Shop')).rejects.toMatchObject(failure);
  await expect(api.send('POST', { path: '/groups' }, {})).rejects.toMatchObject(failure);
});

test.each([
  [{ publicApiKey: 'a', privateApiKey: 'b' }, 'Secret team/key has no key "orgId"'],
  [{ orgId: 'o', clientId: 'a' }, 'has no key "clientSecret"'],
  [{ orgId: 'o', publicApiKey: 'a', privateApiKey: ' ' }, 'has no key "privateApiKey"'],
  [{ orgId: 'o', publicApiKey: 'a\r\nX: y', privateApiKey: 'b' }, 'spaces or characters outside ASCII'],
])('credentials %j are refused', (data, message) => {
  expect(() => credentials(data)).toThrow(message);
});

describe('a shared read', () => {
  function sharing() {
    const reads = new SharedReads();
    const topic = new SharedQuery<number>({ maxAgeMs: 3_600_000 });
    let asked = 0;
    const reader = (): any => ({ http: () => {}, metadata: { generation: 1 } });
    const read = (who: any, version = '', ask = async () => ++asked) =>
      reads.read(who, topic, { key: 'k', version }, ask);
    return { reads, read, a: reader(), b: reader() };
  }

  test('serves many objects once, and none of them twice', async () => {
    const { read, a, b } = sharing();
    expect([await read(a), await read(b), await read(b), await read(a)]).toEqual([1, 1, 2, 2]);
  });

  test('is not given to an object that has written or been edited since, or that knows a newer version', async () => {
    const { reads, read, a, b } = sharing();
    await read(a);
    await reads.writing(b, Promise.resolve());
    expect(await read(b)).toBe(2);
    a.metadata = { generation: 2 };
    expect(await read(a)).toBe(3);
    expect(await read(b, 'newer')).toBe(4);
  });

  test('is forgotten when it fails', async () => {
    const { read, a, b } = sharing();
    await expect(read(a, '', () => Promise.reject(new Error('down')))).rejects.toThrow('down');
    expect(await read(b)).toBe(1);
  });
});

test('a long explanation is cut between words, so that no part of a quoted credential is left', () => {
  const detail = `${'word '.repeat(196)}the-private-key-of-this-organisation`;
  const reply = { status: 400, json: { error: 400, errorCode: 'REFUSED', detail } } as HttpReply;
  const error = new AtlasError('GET /x', reply, credentials({ orgId: 'o', publicApiKey: 'a', privateApiKey: 'b' }));
  expect(error.message).toBe(`Atlas answered 400 REFUSED to GET /x: ${'word '.repeat(196)}[...].`);
});
