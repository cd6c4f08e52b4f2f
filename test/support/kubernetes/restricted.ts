import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import type { TestCluster, TestNamespace } from '../../../src/testing/index.ts';
import { rbacType, serviceAccountToken } from '../vault/service-account.ts';

/** Writes a kubeconfig into the folder, for an account that has these rights and no others. */
export async function kubeconfigWith(cluster: TestCluster, ns: TestNamespace, rules: object[], folder: string) {
  await cluster.kube.create(rbacType('ClusterRole'), undefined, { metadata: { name: ns.name }, rules });
  const config = parse(await readFile(cluster.kubeconfig, 'utf8'));
  config.users[0].user = { token: await serviceAccountToken(cluster, ns.name, 'restricted', ns.name) };
  const file = join(folder, `${ns.name}.kubeconfig`);
  await writeFile(file, stringify(config));
  return file;
}
