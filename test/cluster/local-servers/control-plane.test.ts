import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { type ControlPlane, findProgram, runChild, startControlPlane } from '../../../src/local-servers/index.ts';
import { probe } from '../../../src/local-servers/probe.ts';
import { descendants, survivors, temporaryFolder } from '../../support/servers/processes.ts';

let plane: ControlPlane;
beforeAll(async () => {
  plane = await startControlPlane({ controllerManager: true });
});
afterAll(() => plane.stop());

async function api(path: string, { method = 'GET', body = undefined as unknown, token = plane.token } = {}) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const reply = await probe(`${plane.url}${path}`, { method, headers, body: JSON.stringify(body), ca: plane.ca });
  return { status: reply.status, body: JSON.parse(reply.body) };
}
const post = (path: string, body: object) => api(path, { method: 'POST', body });

async function serviceAccountToken(name: string): Promise<string> {
  await post('/api/v1/namespaces/default/serviceaccounts', { metadata: { name } });
  return (await post(`/api/v1/namespaces/default/serviceaccounts/${name}/token`, { spec: {} })).body.status.token;
}

test('issues service-account tokens that pass a review and are bound by RBAC', async () => {
  const token = await serviceAccountToken('nobody');
  const review = await post('/apis/authentication.k8s.io/v1/tokenreviews', { spec: { token } });
  expect(review.body.status.user.username).toBe('system:serviceaccount:default:nobody');
  expect((await api('/api/v1/secrets', { token })).status).toBe(403);
  expect((await api('/api/v1/secrets', { token: 'unknown' })).status).toBe(401);
  expect((await api('/api/v1/secrets')).status).toBe(200);
});

test('writes kubeconfigs that kubectl accepts', async () => {
  const kubectl = await findProgram('kubectl');
  const whoAmI = (file: string) =>
    runChild(kubectl, ['--kubeconfig', file, `--cache-dir=${plane.folder}/kubectl`, 'auth', 'whoami']);
  expect(await whoAmI(plane.kubeconfig)).toContain('system:masters');
  const limited = await plane.writeKubeconfig({ token: await serviceAccountToken('limited') });
  expect(await whoAmI(limited)).toContain('system:serviceaccount:default:limited');
});

test('with a controller manager, collects orphans and finishes deleting a namespace', async () => {
  await post('/api/v1/namespaces', { metadata: { name: 'doomed' } });
  await post('/api/v1/namespaces/doomed/configmaps', { metadata: { name: 'inside' } });
  await api('/api/v1/namespaces/doomed', { method: 'DELETE' });
  const maps = '/api/v1/namespaces/default/configmaps';
  const { uid } = (await post(maps, { metadata: { name: 'owner' } })).body.metadata;
  const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid }];
  expect((await post(maps, { metadata: { name: 'owned', ownerReferences } })).status).toBe(201);
  await api(`${maps}/owner`, { method: 'DELETE' });

  const statusOf = (path: string) => async () => (await api(path)).status;
  await expect.poll(statusOf(`${maps}/owned`), { interval: 200, timeout: 90_000 }).toBe(404);
  await expect.poll(statusOf('/api/v1/namespaces/doomed'), { interval: 200, timeout: 90_000 }).toBe(404);
});

test('a stopped API server comes back with the same address, certificate, tokens and data', async () => {
  const token = await serviceAccountToken('lasting');
  const before = plane.pids()['kube-apiserver'];
  const crashed = vi.fn();
  void plane.crashed.then(crashed);

  await plane.stopApiServer();
  await expect(api('/version')).rejects.toThrow('ECONNREFUSED');
  await Promise.all([plane.startApiServer(), plane.startApiServer()]);

  expect(plane.pids()['kube-apiserver']).not.toBe(before);
  expect((await api('/api/v1/namespaces/default/serviceaccounts/lasting')).status).toBe(200);
  expect((await api('/api/v1/secrets', { token })).status).toBe(403);
  expect(crashed).not.toHaveBeenCalled();
});

test('reports a server that dies by itself', async () => {
  process.kill(plane.pids()['kube-controller-manager'], 'SIGKILL');
  expect((await plane.crashed).message).toContain('kube-controller-manager was ended by SIGKILL');
});

test('stopping in the middle of a restart leaves no process and no folder', async () => {
  await plane.killApiServer();
  const starting = plane.startApiServer().catch((error) => error.message);
  const family = descendants(process.pid).map(({ pid }) => pid);
  expect(family).toContain(plane.pids().etcd);
  await plane.stop();
  expect(await starting).toBe('The servers have been stopped');
  expect(existsSync(plane.folder)).toBe(false);
  await expect.poll(() => survivors(family).filter(({ command }) => !command.endsWith('esbuild'))).toEqual([]);
});

test("a start that fails gives the server's reason and leaves nothing", async (context) => {
  const folder = await temporaryFolder(context);
  vi.stubEnv('TMPDIR', folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(startControlPlane({ apiServerArgs: ['--no-such-flag'] })).rejects.toThrow(
    /kube-apiserver exited with code 1 before it was ready.*unknown flag: --no-such-flag/s,
  );
  expect(await readdir(folder)).toEqual([]);
  expect(descendants(process.pid).filter(({ command }) => command.endsWith('etcd'))).toEqual([]);
});
