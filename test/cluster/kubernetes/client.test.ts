import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { namespaces, secrets } from '../../../src/kubernetes/resources.ts';
import { freePort } from '../../../src/local-servers/index.ts';
import { configMaps, installCrd, newType, sharedCluster, uniqueName } from '../../support/kubernetes/cluster.ts';
import { eventually } from '../../support/kubernetes/eventually.ts';
import { startTunnel } from '../../support/kubernetes/tunnel.ts';

const cluster = await sharedCluster();
const { admin } = cluster;

describe.concurrent('calls', () => {
  test('create, read, patch and delete an object, without its managed fields', async () => {
    const namespace = await cluster.newNamespace();
    const key = { namespace, name: 'a' };
    const created = await admin.create(configMaps, namespace, { metadata: { name: 'a' }, data: { x: 'é✓' } });
    expect(created.metadata).not.toHaveProperty('managedFields');
    expect(await admin.get(configMaps, key)).toEqual(created);

    await admin.patch(configMaps, key, { data: { y: '2' } });
    const patched = await admin.patch(configMaps, key, [{ op: 'add', path: '/data/z', value: '3' }]);
    expect(patched.data).toEqual({ x: 'é✓', y: '2', z: '3' });

    await admin.delete(configMaps, key);
    expect(await admin.get(configMaps, key)).toBeUndefined();
    await expect(admin.delete(configMaps, key)).resolves.toBeUndefined();
  });

  test('a delete spares an object that has another uid or has changed', async () => {
    const namespace = await cluster.newNamespace();
    const key = { namespace, name: 'a' };
    const { metadata } = await admin.create(configMaps, namespace, { metadata: { name: 'a' } });
    await admin.patch(configMaps, key, { data: { x: '1' } });
    await admin.delete(configMaps, key, { uid: 'an-earlier-one' });
    await expect(admin.delete(configMaps, key, metadata)).rejects.toMatchObject({ status: 409, reason: 'Conflict' });
    expect(await admin.get(configMaps, key)).toBeDefined();
  });

  test('a list comes in pages whose items have their type', async () => {
    const namespace = await cluster.newNamespace();
    for (const name of ['a', 'b', 'c']) await admin.create(configMaps, namespace, { metadata: { name } });
    const first = await admin.list(configMaps, { namespace, limit: 2 });
    const second = await admin.list(configMaps, { namespace, limit: 2, continue: first.continue });
    expect([...first.items, ...second.items]).toMatchObject(
      ['a', 'b', 'c'].map((name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } })),
    );
    expect(second.continue).toBeUndefined();
  });

  test('Secrets listed and watched as metadata carry no plaintext', async () => {
    const namespace = await cluster.newNamespace();
    const { resourceVersion } = await admin.list(secrets, { namespace });
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': 'hunter2', kept: 'yes' };
    await admin.create(secrets, namespace, { metadata: { name: 's', annotations }, stringData: { k: 'hunter2' } });

    const seen = [...(await admin.list(secrets, { namespace, metadataOnly: true })).items];
    const watched = new AbortController();
    const options = { namespace, metadataOnly: true, resourceVersion, timeoutSeconds: 60, signal: watched.signal };
    const watch = admin.watch(secrets, options, ({ type, object }) => {
      if (type !== 'ADDED') return;
      seen.push(object);
      watched.abort();
    });
    await expect(watch).rejects.toMatchObject({ reason: 'Aborted' });
    const expected = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: expect.objectContaining({ annotations: { kept: 'yes' } }),
    };
    expect(seen).toEqual([expected, expected]);
  });

  test.each(['', '.', '..', 'a/status', 'a%2Fb', '\ud800'])('the name %j reaches no other path', async (name) => {
    await expect(admin.get(secrets, { namespace: 'default', name })).rejects.toMatchObject({ reason: 'InvalidName' });
    await expect(admin.list(secrets, { namespace: name })).rejects.toMatchObject({ reason: 'InvalidName' });
  });

  test.each(['a?watch=true', 'a#b', 'a b\n', 'ü'])('the name %j stays text', async (name) => {
    const namespace = await cluster.newNamespace();
    await admin.create(configMaps, namespace, { metadata: { name: 'a' } });
    expect(await admin.get(configMaps, { namespace, name })).toBeUndefined();
  });
});

describe.concurrent('failures name their cause', () => {
  test('a missing CRD is not a missing object', async () => {
    const type = newType();
    const key = { namespace: 'default', name: 'a' };
    await expect(admin.get(type, key)).rejects.toMatchObject({
      reason: 'MissingResourceType',
      message: expect.stringContaining(`Install the CRD widgets.${type.group}`),
    });
    await installCrd(admin, type);
    expect(await admin.get(type, key)).toBeUndefined();
    await expect(admin.get({ ...type, plural: 'gadgets' }, key)).rejects.toMatchObject({
      reason: 'MissingResourceType',
    });
  });

  test('a missing RBAC right comes with its verb and resource', async () => {
    const user = { token: cluster.adminToken, as: 'nobody' };
    const client = cluster.open({ kubeconfig: await cluster.writeKubeconfig({ user }) });
    const patch = client.patch(namespaces, { name: 'default' }, {}, { subresource: 'status' });
    await expect(patch).rejects.toMatchObject({
      status: 403,
      reason: 'Forbidden',
      message: expect.stringContaining(
        '"nobody" to a ClusterRole with the verb "patch" on the resource "namespaces/status"',
      ),
    });
  });

  test('a webhook that outlived its operator is named, with what to remove', async () => {
    const type = newType();
    await installCrd(admin, type);
    const configurations = {
      group: 'admissionregistration.k8s.io',
      version: 'v1',
      kind: 'ValidatingWebhookConfiguration',
      plural: 'validatingwebhookconfigurations',
    };
    await admin.create(type, 'default', { metadata: { name: 'a' } });
    const webhook = {
      name: 'widgets.example.com',
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      clientConfig: { url: `https://127.0.0.1:${await freePort()}` },
      rules: [{ apiGroups: [type.group], apiVersions: ['*'], resources: ['*'], operations: ['UPDATE'] }],
    };
    await admin.create(configurations, undefined, { metadata: { name: uniqueName('hook') }, webhooks: [webhook] });
    await eventually(async () =>
      expect(
        await admin.patch(type, { namespace: 'default', name: 'a' }, { spec: {} }).catch((error) => error),
      ).toMatchObject({
        reason: 'WebhookFailed',
        webhook: 'widgets.example.com',
        message: expect.stringContaining('set failurePolicy: Ignore on this webhook alone'),
      }),
    );
  });

  test('a terminating namespace is not a missing right', async () => {
    const name = await cluster.newNamespace();
    await admin.delete(namespaces, { name });
    await eventually(async () =>
      expect(
        await admin.create(configMaps, name, { metadata: { generateName: 'a' } }).catch((error) => error),
      ).toMatchObject({ reason: 'NamespaceTerminating' }),
    );
  });

  test('a rejected patch does not quote the Secret', async () => {
    const namespace = await cluster.newNamespace();
    await admin.create(secrets, namespace, { metadata: { name: 's' }, stringData: { k: 'hunter2' } });
    const error = await admin
      .patch(secrets, { namespace, name: 's' }, [{ op: 'add', path: '/type', value: 1 }])
      .catch((e) => e);
    expect(error.status).toBe(422);
    expect(error.message).not.toContain(btoa('hunter2'));
  });

  test('a server that is cut off, and one that says nothing', async () => {
    const { client, network } = await cluster.behindNetwork({ deadlineMs: 300 });
    network.silence();
    await expect(client.get(namespaces, { name: 'default' })).rejects.toMatchObject({ reason: 'DeadlineExceeded' });
    const patient = await cluster.behindNetwork();
    patient.network.cut();
    await expect(patient.client.get(namespaces, { name: 'default' })).rejects.toMatchObject({
      status: 0,
      reason: 'Unreachable',
      message: expect.stringContaining(patient.network.url),
    });
  });
});

describe.concurrent('connections', () => {
  test('are kept alive and bounded', async () => {
    const { client, network } = await cluster.behindNetwork();
    await Promise.all(Array.from({ length: 100 }, () => client.get(namespaces, { name: 'default' })));
    expect(network.connections()).toBeLessThanOrEqual(32);
  });

  test('outlast a DELETE', async () => {
    const { client, network } = await cluster.behindNetwork();
    for (let count = 0; count < 10; count++) await client.delete(configMaps, { namespace: 'default', name: 'none' });
    expect(network.connections()).toBeLessThanOrEqual(2);
  });

  test('go through the proxy that the kubeconfig names', async () => {
    const proxy = await startTunnel(cluster.server);
    cluster.closeLater(proxy.stop);
    const client = cluster.open({ kubeconfig: await cluster.writeKubeconfig({ proxy: proxy.url }) });
    expect(await client.get(namespaces, { name: 'default' })).toMatchObject({ metadata: { name: 'default' } });
    expect(proxy.asked).toEqual([new URL(cluster.server).host]);
  });

  test('open watches do not starve other calls, and close() ends them', async () => {
    const { client } = await cluster.behindNetwork();
    const namespace = await cluster.newNamespace();
    const { resourceVersion } = await client.list(configMaps, { namespace });
    const watches = Array.from({ length: 33 }, () =>
      client
        .watch(configMaps, { namespace, resourceVersion, timeoutSeconds: 600 }, () => {})
        .catch((error) => error.reason),
    );
    expect(await client.get(namespaces, { name: namespace })).toBeDefined();
    await client.close();
    expect(new Set(await Promise.all(watches))).toEqual(new Set(['Aborted']));
  });
});

describe.concurrent('credentials', () => {
  const read = async (user: object) => {
    const client = cluster.open({ kubeconfig: await cluster.writeKubeconfig({ user }) });
    return () => client.get(namespaces, { name: 'default' });
  };

  test('a rotated token file is picked up at the first refusal', async () => {
    const tokenFile = join(cluster.folder, uniqueName('token'));
    await writeFile(tokenFile, 'expired\n');
    const call = await read({ tokenFile });
    await expect(call()).rejects.toMatchObject({ status: 401, reason: 'Unauthorized' });
    await writeFile(tokenFile, `${cluster.adminToken}\n`);
    expect(await call()).toBeDefined();
  });

  test('an exec plugin runs once for all callers', async () => {
    const runs = join(cluster.folder, uniqueName('runs'));
    const credential = JSON.stringify({ status: { token: cluster.adminToken } });
    const call = await read({ exec: { command: 'sh', args: ['-c', 'echo run >> "$0"; echo "$1"', runs, credential] } });
    await Promise.all([call(), call(), call()]);
    await call();
    expect(await readFile(runs, 'utf8')).toBe('run\n');
  });

  test('a failing exec plugin is quoted', async () => {
    const call = await read({ exec: { command: 'sh', args: ['-c', 'echo log in first >&2; exit 1'] } });
    await expect(call()).rejects.toMatchObject({
      reason: 'BadCredentials',
      message: expect.stringMatching(/log in first$/),
    });
  });
});
