import { writeFile } from 'node:fs/promises';
import { stringify } from 'yaml';

export interface ClusterAccess {
  readonly url: string;
  /** PEM. */
  readonly ca: string;
  readonly token: string;
}

export async function writeKubeconfig(path: string, { url, ca, token }: ClusterAccess): Promise<void> {
  const name = 'stateward-local';
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server: url, 'certificate-authority-data': Buffer.from(ca).toString('base64') } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name, namespace: 'default' } }],
    'current-context': name,
  };
  await writeFile(path, stringify(config, { lineWidth: 0 }), { mode: 0o600 });
}
