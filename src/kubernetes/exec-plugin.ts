/** Runs a kubeconfig's credential plugin, by the protocol `client.authentication.k8s.io`. */
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import type { Cluster, ExecPlugin } from './kubeconfig-schema.ts';

export const PLUGIN_DEADLINE_MS = 60_000;
const MAX_OUTPUT_BYTES = 2 ** 20;
const MAX_QUOTED_LENGTH = 1000;

const outputSchema = z.object({
  status: z.object({
    token: z.string().nullish(),
    clientCertificateData: z.string().nullish(),
    clientKeyData: z.string().nullish(),
    expirationTimestamp: z.string().nullish(),
  }),
});

export type ExecCredential = z.output<typeof outputSchema>['status'];

function clusterInfo(cluster: Cluster): object {
  const caFile = cluster['certificate-authority'];
  return {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'],
    'certificate-authority-data': caFile ? readFileSync(caFile, 'base64') : cluster['certificate-authority-data'],
    'proxy-url': cluster['proxy-url'],
    config: cluster.extensions?.find((entry) => entry?.name === 'client.authentication.k8s.io/exec')?.['extension'],
  };
}

function run(plugin: ExecPlugin, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<string> {
  const { command, args = [], installHint = '' } = plugin;
  const options = { env, signal, timeout: PLUGIN_DEADLINE_MS, maxBuffer: MAX_OUTPUT_BYTES };
  return new Promise((resolve, reject) => {
    const child = execFile(command, args, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      // Node's own message repeats the arguments, which may hold a client secret.
      const cause =
        error.code === 'ENOENT'
          ? `was not found. ${installHint}`
          : `failed (${error.signal ?? error.code}): ${stderr.trim().slice(-MAX_QUOTED_LENGTH)}`;
      reject(new Error(`the credential plugin ${command} ${cause}`));
    });
    child.stdin?.end();
  });
}

/** The plugin gets no terminal, and is told so. Its output is never quoted, since it may hold a token. */
export async function runExecPlugin(
  plugin: ExecPlugin,
  cluster: Cluster,
  signal: AbortSignal,
): Promise<ExecCredential> {
  const info = {
    kind: 'ExecCredential',
    apiVersion: plugin.apiVersion ?? 'client.authentication.k8s.io/v1',
    spec: { cluster: plugin.provideClusterInfo && clusterInfo(cluster), interactive: false },
  };
  const variables = Object.fromEntries(plugin.env?.map(({ name, value = '' }) => [name, value]) ?? []);
  const output = await run(
    plugin,
    { ...process.env, ...variables, KUBERNETES_EXEC_INFO: JSON.stringify(info) },
    signal,
  );
  try {
    return outputSchema.parse(JSON.parse(output)).status;
  } catch {
    throw new Error(`the credential plugin ${plugin.command} did not print an ExecCredential in JSON`);
  }
}
