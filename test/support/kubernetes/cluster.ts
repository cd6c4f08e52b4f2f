import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pino } from 'pino';
import { afterAll } from 'vitest';
import { parse } from 'yaml';
import { connect } from '../../../src/kubernetes/client.ts';
import { customResourceDefinitions, namespaces } from '../../../src/kubernetes/resources.ts';
import type { KubeClient, ResourceType } from '../../../src/kubernetes/types.ts';
import { createScratchFolder } from '../../../src/local-servers/index.ts';
import { sharedServers } from '../shared-servers.ts';
import { eventually } from './eventually.ts';
import { startNetwork } from './network.ts';

export const configMaps = { group: '', version: 'v1', kind: 'ConfigMap', plural: 'configmaps' };
export const serviceAccounts = { group: '', version: 'v1', kind: 'ServiceAccount', plural: 'serviceaccounts' };

export const uniqueName = (prefix: string) => `${prefix}-${randomBytes(4).toString('hex')}`;

/** A logger whose lines a test can read. */
export function recordingLog() {
  const lines: { msg: string; level: number }[] = [];
  return { lines, log: pino({}, { write: (line) => lines.push(JSON.parse(line)) }) };
}

/** A type in a group of its own, whose CRD is not installed. */
export function newType(): ResourceType {
  return { group: `${uniqueName('g')}.example.com`, version: 'v1', kind: 'Widget', plural: 'widgets' };
}

export async function installCrd(client: KubeClient, type: ResourceType) {
  const { group, kind, plural } = type;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema, subresources: { status: {} } }];
  await client.create(customResourceDefinitions, undefined, {
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
  });
  await eventually(() => client.list(type));
}

/** The shared control plane, for one test file. Everything opened through it is closed after the file's last test. */
export async function sharedCluster() {
  const { kubeconfig } = sharedServers();
  const original = parse(readFileSync(kubeconfig, 'utf8'));
  const folder = await createScratchFolder('kubeconfigs');
  const closers: (() => unknown)[] = [() => folder.remove()];
  afterAll(async () => {
    for (const close of closers.toReversed()) await close();
  });

  const open = (options: Parameters<typeof connect>[0]) => {
    const client = connect(options);
    closers.push(client.close);
    return client;
  };
  const admin = open({ kubeconfig });

  async function writeKubeconfig({ user, server, proxy }: { user?: object; server?: string; proxy?: string }) {
    const config = structuredClone(original);
    if (user) config.users[0].user = user;
    if (server) config.clusters[0].cluster.server = server;
    if (proxy) config.clusters[0].cluster['proxy-url'] = proxy;
    const path = join(folder.path, uniqueName('kubeconfig'));
    await writeFile(path, JSON.stringify(config));
    return path;
  }

  return {
    admin,
    server: original.clusters[0].cluster.server as string,
    adminToken: original.users[0].user.token as string,
    folder: folder.path,
    open,
    writeKubeconfig,
    closeLater: (close: () => unknown) => closers.push(close),
    async newNamespace() {
      const name = uniqueName('kube');
      await admin.create(namespaces, undefined, { metadata: { name } });
      return name;
    },
    /** A client whose connections a test can cut or silence. */
    async behindNetwork(options: { deadlineMs?: number } = {}) {
      const network = await startNetwork(original.clusters[0].cluster.server);
      closers.push(() => network.stop());
      return { network, client: open({ ...options, kubeconfig: await writeKubeconfig({ server: network.url }) }) };
    },
  };
}
