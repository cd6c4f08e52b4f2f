import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, describe, test, type TestContext } from 'vitest';
import {
  pulsarConnection,
  pulsarPermission,
  pulsarTenant,
  pulsarTopic,
} from '../../../../src/providers/pulsar/index.ts';
import { conditionOf, openCluster, statusOf } from '../../../../src/testing/index.ts';
import { createScratchFolder } from '../../../../src/local-servers/index.ts';
import type { TestOperatorOptions } from '../../../../src/testing/index.ts';
import { makeCertificates } from '../../../support/pulsar/certificates.ts';
import { connectionRef, connectTo, NO_RESYNC, simulate, verbs, WAKES_ONLY } from '../../../support/pulsar/manifests.ts';

const cluster = await openCluster({ kinds: [pulsarConnection, pulsarTenant, pulsarTopic, pulsarPermission] });
const files = await createScratchFolder('pulsar-connection');
afterAll(() => Promise.all([cluster.close(), files.remove()]));
const certificates = makeCertificates(files.path);
const withFiles = { ...WAKES_ONLY, settings: { pulsar: { fileRoots: [files.path] } } };

/** An operator, and the connection `pulsar` with this spec. */
async function open(context: TestContext, spec: object, options: TestOperatorOptions = WAKES_ONLY) {
  const ns = await cluster.namespace();
  context.onTestFinished(() => ns.close());
  await ns.apply(pulsarConnection, 'pulsar', spec);
  const op = await ns.startOperator({ kinds: [pulsarConnection, pulsarTenant], ...options });
  return { ns, op, ...verbs(ns, op) };
}

const fromSecret = { secretRef: { name: 'credentials', key: 'key' } };

describe.concurrent('a token', () => {
  test('that is rotated in its Secret takes effect at once', async (context) => {
    const { expect } = context;
    const sim = await simulate(context);
    const { ns, op, make, fails } = await open(context, {
      adminServiceURL: sim.url,
      authentication: { token: fromSecret },
    });
    await fails(pulsarConnection, 'pulsar', /Secret .*credentials does not exist/);
    await ns.secret('credentials', { key: `${sim.token}\n` });
    await make(pulsarTenant, 'a', { name: 'shop' });

    sim.access.tokens.clear();
    await ns.edit(pulsarTenant, 'a', { adminRoles: ['ops'] });
    await fails(pulsarTenant, 'a', /code: 401 .*Check the credentials of PulsarConnection pulsar/);
    const next = sim.tokenFor('admin');
    await ns.secret('credentials', { key: next });
    await ns.untilReady(pulsarTenant, 'a');
    const hash = createHash('md5').update(next).digest('hex');
    await ns.untilObject(pulsarConnection, 'pulsar', (object) => statusOf(object).secretKeyHash === hash);
    expect(sim.state.tenants.get('shop')?.adminRoles).toEqual(['ops']);
    expect(JSON.stringify([op.logs, await ns.events()])).not.toMatch(new RegExp(`${sim.token}|${next}`));
  });

  test('in a file is read only below the administrator’s folder', async (context) => {
    const { expect } = context;
    const [sim, elsewhere] = [await simulate(context), await createScratchFolder('pulsar-private')];
    context.onTestFinished(() => elsewhere.remove());
    await writeFile(join(elsewhere.path, 'token'), sim.token);
    await writeFile(join(files.path, 'token'), `${sim.token}\n`);
    const token = (file: string) => ({ adminServiceURL: sim.url, authentication: { token: { file } } });
    const { ns, op, fails, change } = await open(context, token(join(elsewhere.path, 'token')));
    await fails(pulsarConnection, 'pulsar', /spec\.authentication\.token .* the operator reads no files/);
    await op.restart(withFiles);
    await fails(pulsarConnection, 'pulsar', /not below a --pulsar-file-root/);
    expect(sim.log).toEqual([]);
    await change(pulsarConnection, 'pulsar', token(join(files.path, 'token')));
    expect(statusOf(await ns.get(pulsarConnection, 'pulsar'))).not.toHaveProperty('secretKeyHash');
  });

  test('that a broker echoes stays out of status, and one of several lines is never sent', async (context) => {
    const intercept = ({ headers }) => ({ status: 500, body: { reason: `Bad header ${headers.authorization}` } });
    const sim = await simulate(context, { intercept });
    const { ns, fails } = await open(context, {
      adminServiceURL: sim.url,
      authentication: { token: { value: sim.token } },
    });
    await fails(pulsarConnection, 'pulsar', /Bad header Bearer \[hidden\]/);
    await ns.edit(pulsarConnection, 'pulsar', { authentication: { token: { value: 'a\r\nx-role: admin' } } });
    await fails(pulsarConnection, 'pulsar', /must be one line of ASCII text/);
    context.expect(sim.log).toHaveLength(1);
  });
});

describe.concurrent('OAuth2', () => {
  test('logs in once for all, and once more when the token is revoked or the key rotated', async (context) => {
    const { expect } = context;
    const sim = await simulate(context);
    const logins = () =>
      sim.log.filter(({ path }) => path === '/oauth/token').map(({ body }) => new URLSearchParams(String(body)));
    const oauth2 = {
      issuerEndpoint: `${sim.url}/`,
      clientID: 'ignored',
      audience: 'urn:pulsar',
      scope: 'a b',
      key: fromSecret,
    };
    const spec = { adminServiceURL: sim.url, authentication: { oauth2 } };
    const { ns, op, make, change, fails } = await open(context, spec, {
      ...WAKES_ONLY,
      readOnly: { path: '/oauth/token' },
    });
    const key = (secret: string) =>
      ns.secret('credentials', { key: JSON.stringify({ client_id: 'app', client_secret: secret, scope: 'b c' }) });
    await ns.secret('credentials', { key: 'a-bare-secret' });
    await fails(pulsarConnection, 'pulsar', /key of PulsarConnection pulsar must be a JSON document with "client_id"/);
    sim.access.oauthClients.set('app', { secret: 's&cret=one', audience: 'urn:pulsar', role: 'admin' });
    await key('s&cret=one');
    const names = ['a', 'b', 'c'];
    await Promise.all(names.map((name) => make(pulsarTenant, name, { name })));
    expect(logins().map((form) => form.get('scope'))).toEqual(['a b c']);

    sim.access.tokens.clear();
    await Promise.all(names.map((name) => change(pulsarTenant, name, { adminRoles: ['ops'] })));
    expect(logins()).toHaveLength(2);

    await key('s&cret=two');
    await fails(pulsarConnection, 'pulsar', /gave no token: the answer was HTTP 401 \(invalid_client\)/);
    expect(JSON.stringify([op.logs, await ns.events()])).not.toMatch(/cret=|a-bare-secret|token-/);
  });
});

describe.concurrent('TLS', () => {
  test('the server is verified unless the spec says not to', async (context) => {
    const sim = await simulate(context, { tls: certificates.server, authentication: false });
    const misnamed = await simulate(context, { tls: certificates.misnamed, authentication: false });
    const { ns, change, fails } = await open(context, { adminServiceURL: sim.url }, withFiles);
    await fails(pulsarConnection, 'pulsar', /certificate/i);
    context.expect(sim.log).toEqual([]);
    await change(pulsarConnection, 'pulsar', { tlsTrustCertsFilePath: 'ca.crt' });
    await ns.edit(pulsarConnection, 'pulsar', {
      adminServiceSecureURL: misnamed.url,
      tlsEnableHostnameVerification: false,
    });
    await fails(pulsarConnection, 'pulsar', /altname/i);
    context.expect(misnamed.log).toEqual([]);
    await change(pulsarConnection, 'pulsar', { tlsAllowInsecureConnection: true });
  });

  test('a client certificate identifies the operator', async (context) => {
    const sim = await simulate(context, { tls: certificates.server });
    const spec = { adminServiceSecureURL: sim.url, tlsTrustCertsFilePath: 'ca.crt' };
    const { ns, make, fails } = await open(context, spec, withFiles);
    await fails(pulsarConnection, 'pulsar', /code: 401/);
    const tls = { clientCertificatePath: 'client.crt', clientCertificateKeyPath: '../client.key' };
    await ns.edit(pulsarConnection, 'pulsar', { authentication: { tls } });
    await fails(pulsarConnection, 'pulsar', /clientCertificateKeyPath .* not below a --pulsar-file-root/);
    await ns.edit(pulsarConnection, 'pulsar', { authentication: { tls: { clientCertificateKeyPath: 'client.key' } } });
    await make(pulsarTenant, 'a', { name: 'shop' });
    context.expect(sim.state.tenants.has('shop')).toBe(true);
  });
});

describe.concurrent('a redirect', () => {
  test('to the owning broker is followed with the credential, the body and the query', async (context) => {
    const sim = await simulate(context, { secondBroker: true });
    const { make, remove } = await connectTo(cluster, context, sim);
    await make(pulsarTopic, 'a', { name: 'a', partitions: 2, messageTTL: '1h' });
    await remove(pulsarTopic, 'a');
    const atOwner = sim.ownerLog.filter(({ method }) => method !== 'GET');
    context.expect(atOwner.map(({ method, query, body, status }) => [method, query, body, status])).toEqual([
      ['PUT', { authoritative: 'false' }, 2, 204],
      ['POST', { authoritative: 'false', messageTTL: '3600' }, undefined, 204],
      ['DELETE', { authoritative: 'false', force: 'true', deleteSchema: 'true' }, undefined, 204],
    ]);
  });

  test('is followed at most 8 times', async (context) => {
    const sim = await simulate(context, {
      intercept: ({ target }) => ({ status: 307, headers: { location: target } }),
    });
    const { fails } = await open(context, { adminServiceURL: sim.url });
    await fails(pulsarConnection, 'pulsar', /redirected one call more than 8 times/);
    context.expect(sim.log).toHaveLength(9);
  });

  test('is never followed from https to http', async (context) => {
    const plain = await simulate(context);
    const intercept = ({ target }) => ({ status: 307, headers: { location: plain.url + target } });
    const sim = await simulate(context, { tls: certificates.server, intercept });
    const spec = {
      adminServiceURL: sim.url,
      tlsAllowInsecureConnection: true,
      authentication: { token: { value: sim.token } },
    };
    const { fails } = await open(context, spec);
    await fails(pulsarConnection, 'pulsar', /redirects to http:.* would expose the credential/);
    context.expect(plain.log).toEqual([]);
  });
});

describe.concurrent('a connection', () => {
  test('is Ready only while a broker answers', async (context) => {
    const sim = await simulate(context, {
      authentication: false,
      intercept: () => ({ status: 200, text: '<html>Welcome</html>' }),
    });
    const { ns, fails } = await open(context, {}, NO_RESYNC);
    await fails(pulsarConnection, 'pulsar', /needs spec\.adminServiceURL or spec\.adminServiceSecureURL/);
    await ns.edit(pulsarConnection, 'pulsar', { adminServiceURL: `${sim.url}/` });
    await fails(pulsarConnection, 'pulsar', /did not answer as Pulsar does/);
    sim.behaviour.intercept = undefined;
    const ready = conditionOf(await ns.untilReady(pulsarConnection, 'pulsar'), 'Ready');
    context.expect(ready).toMatchObject({ reason: 'Reconciled', message: '' });
    await sim.stop();
    await ns.nudge(pulsarConnection, 'pulsar');
    context.expect(await fails(pulsarConnection, 'pulsar', /127\.0\.0\.1/)).toMatchObject({ reason: 'ReconcileError' });
  });

  test('that is not managed pauses its children, deletion included', async (context) => {
    const sim = await simulate(context);
    const { ns, op, make } = await connectTo(cluster, context, sim, WAKES_ONLY);
    for (const name of ['edited', 'deleted']) await make(pulsarTenant, name, { name });
    await ns.annotate(pulsarConnection, 'pulsar', { 'cloud.streamnative.io/managed': 'false' });
    for (const name of ['edited', 'deleted']) await ns.untilPhase(pulsarTenant, name, 'Suspended');
    const mark = op.mark();
    await ns.edit(pulsarTenant, 'edited', { adminRoles: ['ops'] });
    await ns.delete(pulsarTenant, 'deleted');
    await ns.apply(pulsarTenant, 'new', { connectionRef, name: 'new' });
    for (const name of ['edited', 'new']) await ns.untilPhase(pulsarTenant, name, 'Suspended');
    await ns.untilPhase(pulsarTenant, 'deleted', 'Deleting');
    context.expect(op.providerCalls({ path: '/tenants' }, mark)).toEqual([]);

    await ns.annotate(pulsarConnection, 'pulsar', { 'cloud.streamnative.io/managed': null });
    await ns.untilGone(pulsarTenant, 'deleted');
    for (const name of ['edited', 'new']) await ns.untilReady(pulsarTenant, name);
    context.expect([...sim.state.tenants.keys()]).toEqual(['public', 'edited', 'new']);
  });

  test('is deleted only after every child, a permission too', async (context) => {
    const sim = await simulate(context);
    const { ns, make, remove, fails } = await connectTo(cluster, context, sim);
    await make(pulsarPermission, 'a', { resourceType: 'namespace', resourceName: 'public/default', roles: ['app'] });
    await ns.delete(pulsarConnection, 'pulsar');
    await fails(pulsarConnection, 'pulsar', /Deletion waits for .* PulsarPermission/);
    await remove(pulsarPermission, 'a');
    await ns.untilGone(pulsarConnection, 'pulsar');
    context.expect(sim.state.namespaces.get('public/default')?.grants.size).toBe(0);
  });

  test.for([
    ['an ingress', { text: 'default backend - 404' }, 'default backend - 404'],
    [
      'the service proxy',
      { body: { kind: 'Status', message: 'services "pulsar" not found', reason: 'NotFound', code: 404 } },
      'services "pulsar" not found',
    ],
  ] as const)('behind %s that answers 404 does not make a resource look deleted', async ([, reply, said], context) => {
    const sim = await simulate(context);
    const { ns, make, fails } = await connectTo(cluster, context, sim);
    await make(pulsarTenant, 'a', { name: 'shop' });
    sim.behaviour.intercept = () => ({ status: 404, ...reply });
    await ns.delete(pulsarTenant, 'a');
    await fails(pulsarTenant, 'a', new RegExp(`code: 404 reason: ${said}\\. Check the URL`));
    sim.behaviour.intercept = undefined;
    await ns.untilGone(pulsarTenant, 'a');
    context.expect(sim.state.tenants.has('shop')).toBe(false);
  });
});
