import { generateKeyPairSync } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Child } from './child.ts';
import { launch, serverEnvironment } from './launch.ts';
import { LOOPBACK } from './ports.ts';
import { probe } from './probe.ts';

/** All that stays the same when the API server restarts. */
export interface ApiServerSettings {
  readonly program: string;
  readonly folder: string;
  readonly etcdUrl: string;
  readonly port: number;
  readonly adminToken: string;
  readonly extraArgs: readonly string[];
}

/** The API server writes its own certificate here on first start, followed by the authority that signed it. */
export const certificateFile = (folder: string): string => join(folder, 'apiserver.crt');

export async function writeCredentials(folder: string, adminToken: string): Promise<void> {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  await writeFile(join(folder, 'service-accounts.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
  await writeFile(join(folder, 'tokens.csv'), `${adminToken},admin,admin,system:masters\n`);
}

export function launchApiServer(settings: ApiServerSettings, signal?: AbortSignal): Promise<Child> {
  const { folder, port } = settings;
  const args = [
    `--etcd-servers=${settings.etcdUrl}`,
    `--bind-address=${LOOPBACK}`,
    `--advertise-address=${LOOPBACK}`,
    `--secure-port=${port}`,
    `--cert-dir=${folder}`,
    `--token-auth-file=${join(folder, 'tokens.csv')}`,
    '--authorization-mode=RBAC',
    '--service-account-issuer=https://kubernetes.default.svc.cluster.local',
    `--service-account-key-file=${join(folder, 'service-accounts.key')}`,
    `--service-account-signing-key-file=${join(folder, 'service-accounts.key')}`,
    '--service-cluster-ip-range=10.96.0.0/16',
    // Endpoints may not hold a loopback address.
    '--endpoint-reconciler-type=none',
    // It refuses Pods until a controller has made the namespace's default account.
    '--disable-admission-plugins=ServiceAccount',
    // Open watches would hold a graceful stop for a minute.
    '--shutdown-watch-termination-grace-period=1s',
    ...settings.extraArgs,
  ];
  return launch(settings.program, args, {
    env: serverEnvironment(folder),
    signal,
    async isReady() {
      const options = {
        ca: await readFile(certificateFile(folder), 'utf8'),
        headers: { authorization: `Bearer ${settings.adminToken}` },
      };
      // The built-in namespaces are made in the background, and /readyz does not wait for them.
      for (const path of ['/readyz', '/api/v1/namespaces/default', '/api/v1/namespaces/kube-system']) {
        const { status } = await probe(`https://${LOOPBACK}:${port}${path}`, options);
        if (status !== 200) throw new Error(`${path} answers ${status}`);
      }
      return true;
    },
  });
}
