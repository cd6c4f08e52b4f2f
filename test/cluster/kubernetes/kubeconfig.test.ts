import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { namespaces } from '../../../src/kubernetes/resources.ts';
import { openTransport } from '../../../src/kubernetes/transport.ts';
import { sharedCluster, uniqueName } from '../../support/kubernetes/cluster.ts';
import { startTunnel } from '../../support/kubernetes/tunnel.ts';

const cluster = await sharedCluster();
const token = cluster.adminToken;
afterEach(() => void vi.unstubAllEnvs());

const selfReviews = {
  group: 'authentication.k8s.io',
  version: 'v1',
  kind: 'SelfSubjectReview',
  plural: 'selfsubjectreviews',
};

/** Writes the shared kubeconfig with changes, and returns a call that uses it. */
async function reader(edit: (config: any) => unknown) {
  const kubeconfig = await cluster.writeKubeconfig({});
  const config = parse(await readFile(kubeconfig, 'utf8'));
  edit(config);
  await writeFile(kubeconfig, JSON.stringify(config));
  const client = cluster.open({ kubeconfig });
  return async () => (await client.get(namespaces, { name: 'default' }))?.metadata.name;
}
const asUser = (user: object) => reader((config) => (config.users[0].user = user));

test('entries that the context does not use may be incomplete or invalid', async () => {
  const read = await reader((config) => {
    config.contexts.unshift({ name: 'stray', context: { cluster: '', user: '' } }, { name: 'bare' }, { context: {} });
    config.clusters.unshift({ name: 'no-server', cluster: {} }, { name: 'null', cluster: null });
    config.users.unshift({ name: 'stray', user: { 'token-file': '/no/such/file', exec: {} } }, { user: null });
  });
  expect(await read()).toBe('default');
});

test('a plugin is found beside the kubeconfig, and learns of the cluster from KUBERNETES_EXEC_INFO', async () => {
  const name = join('bin', uniqueName('plugin'));
  const plugin = join(cluster.folder, name);
  await mkdir(dirname(plugin), { recursive: true });
  const script = `#!/bin/sh\ncat\necho "$KUBERNETES_EXEC_INFO" > "$0.info"\necho "{\\"status\\":{\\"token\\":\\"$TOKEN\\"}}"`;
  await writeFile(plugin, script, { mode: 0o755 });
  const apiVersion = 'client.authentication.k8s.io/v1beta1';
  const exec = { apiVersion, command: `./${name}`, args: null, env: [{ name: 'TOKEN', value: token }] };
  const info = async () => JSON.parse(await readFile(`${plugin}.info`, 'utf8'));

  expect(await (await asUser({ exec }))()).toBe('default');
  expect(await info()).toEqual({ apiVersion, kind: 'ExecCredential', spec: { interactive: false } });

  const read = await reader((config) => {
    config.users[0].user = { exec: { ...exec, provideClusterInfo: true } };
    config.clusters[0].cluster.extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { a: 1 } }];
  });
  expect(await read()).toBe('default');
  expect((await info()).spec.cluster).toEqual({
    server: cluster.server,
    'certificate-authority-data': expect.stringMatching(/^LS0t/),
    config: { a: 1 },
  });
});

test.for([
  ['is missing', { command: 'no-such-plugin', installHint: 'Install it.' }, /plugin was not found\. Install it\.$/],
  ['prints a bare token', { command: 'echo', args: ['hunter2'] }, /did not print an ExecCredential/],
  ['prints without end', { command: 'yes', args: ['hunter2'] }, /plugin yes failed \(.*MAXBUFFER\)/],
])('a plugin that %s is named, and its output is not quoted', async ([, exec, message]) => {
  const error = await (await asUser({ exec }))().catch((thrown) => thrown);
  expect([error.reason, error.message]).toEqual(['BadCredentials', expect.stringMatching(message)]);
  expect(error.message).not.toContain('hunter2');
});

test('a token in the kubeconfig comes before its plugin', async () => {
  expect(await (await asUser({ token, exec: { command: 'false' } }))()).toBe('default');
});

test('as-groups gives the rights of those groups', async () => {
  await expect((await asUser({ token, as: 'nobody', 'as-groups': ['a'] }))()).rejects.toMatchObject({ status: 403 });
  expect(await (await asUser({ token, as: 'nobody', 'as-groups': ['a', 'system:masters'] }))()).toBe('default');
});

test('the API server sees the whole impersonated user', async () => {
  const extra = { 'example.com/scope (all)': ['read', 'write'] };
  const user = { token, as: '李雷', 'as-uid': '7', 'as-groups': ['a,b', 'équipe'], 'as-user-extra': extra };
  const transport = openTransport({ kubeconfig: await cluster.writeKubeconfig({ user }) });
  cluster.closeLater(transport.close);
  const review = await transport.send({
    call: { verb: 'create', type: selfReviews },
    method: 'POST',
    path: '/apis/authentication.k8s.io/v1/selfsubjectreviews',
    body: { type: 'application/json', value: {} },
    pool: 'queued',
    deadlineMs: 30_000,
    maxReplyBytes: 2 ** 20,
  });
  expect(review.status.userInfo).toEqual({
    username: '李雷',
    uid: '7',
    groups: ['a,b', 'équipe', 'system:authenticated'],
    extra,
  });
});

test("HTTPS_PROXY is used unless the kubeconfig has a proxy-url, with the kubeconfig's CA and server name", async () => {
  const [fromEnvironment, fromFile] = [await startTunnel(cluster.server), await startTunnel(cluster.server)];
  for (const proxy of [fromEnvironment, fromFile]) cluster.closeLater(proxy.stop);
  vi.stubEnv('HTTPS_PROXY', fromEnvironment.url).stubEnv('NO_PROXY', '').stubEnv('no_proxy', '');
  const remote = { server: 'https://cluster.invalid:6443', 'tls-server-name': 'kubernetes.default' };
  for (const changes of [{}, remote, { ...remote, 'proxy-url': fromFile.url }]) {
    expect(await (await reader((config) => Object.assign(config.clusters[0].cluster, changes)))()).toBe('default');
  }
  expect([fromEnvironment.asked, fromFile.asked]).toEqual([['cluster.invalid:6443'], ['cluster.invalid:6443']]);
});

test("the API server's certificate is verified, unless the kubeconfig says not to", async () => {
  const without = (changes) =>
    reader((config) => (config.clusters[0].cluster = { server: cluster.server, ...changes }));
  await expect((await without({}))()).rejects.toThrow(/self.signed certificate/);
  expect(await (await without({ 'insecure-skip-tls-verify': true }))()).toBe('default');
});
