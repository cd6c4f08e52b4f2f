import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { certificateFile, launchApiServer, writeCredentials } from '../../../src/local-servers/api-server.ts';
import { startEtcd } from '../../../src/local-servers/etcd.ts';
import { createScratchFolder, findProgram, freePort } from '../../../src/local-servers/index.ts';
import { writeKubeconfig } from '../../../src/local-servers/kubeconfig.ts';
import { launch, serverEnvironment } from '../../../src/local-servers/launch.ts';
import { probe } from '../../../src/local-servers/probe.ts';
import { retryOnTakenPort } from '../../../src/local-servers/ports.ts';

/** A real etcd and API server that one test file has to itself, so that it can restore a snapshot or choose the certificate. */
export async function startRestorableCluster(serving?: { cert: string; key: string }) {
  const scratch = await createScratchFolder('restorable');
  const folder = scratch.path;
  const [etcdProgram, program] = [await findProgram('etcd'), await findProgram('kube-apiserver')];
  const env = serverEnvironment(folder);
  const etcdctl = (...args: string[]) => promisify(execFile)(join(dirname(etcdProgram), 'etcdctl'), args, { env });
  const token = randomUUID();
  await writeCredentials(folder, token);
  if (serving) {
    await writeFile(certificateFile(folder), serving.cert);
    await writeFile(join(folder, 'apiserver.key'), serving.key);
  }

  const startApiServer = (etcdUrl: string) =>
    retryOnTakenPort(async () => {
      const port = await freePort();
      const child = await launchApiServer({ program, folder, etcdUrl, port, adminToken: token, extraArgs: [] });
      return { child, url: `https://127.0.0.1:${port}` };
    });

  const startFrom = (snapshot: string) =>
    retryOnTakenPort(async () => {
      const [url, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
      const member = [
        '--name=restored',
        `--data-dir=${join(folder, randomUUID())}`,
        `--initial-advertise-peer-urls=${peer}`,
        `--initial-cluster=restored=${peer}`,
      ];
      await etcdctl('snapshot', 'restore', snapshot, ...member);
      const listening = [`--listen-client-urls=${url}`, `--advertise-client-urls=${url}`, `--listen-peer-urls=${peer}`];
      const isReady = async () => (await probe(`${url}/health`, {})).body.includes('true');
      return {
        url,
        child: await launch(etcdProgram, [...member, ...listening, '--unsafe-no-fsync'], { env, isReady }),
      };
    });

  let etcd = await startEtcd(etcdProgram, folder);
  let apiServer = await startApiServer(etcd.url);
  const ca = await readFile(certificateFile(folder), 'utf8');
  const kill = () => Promise.all([apiServer.child.kill(), etcd.child.kill()]);

  return {
    /** The API server has another address after each restore. */
    url: () => apiServer.url,
    async kubeconfigFor(url: string, trusted = ca) {
      const path = join(folder, `kubeconfig-${randomUUID()}`);
      await writeKubeconfig(path, { url, ca: trusted, token });
      return path;
    },
    async snapshot() {
      const path = join(folder, `${randomUUID()}.db`);
      await etcdctl(`--endpoints=${etcd.url}`, 'snapshot', 'save', path);
      return path;
    },
    /** Ends both servers, and starts new ones from the snapshot. */
    async restore(snapshot: string) {
      await kill();
      etcd = await startFrom(snapshot);
      apiServer = await startApiServer(etcd.url);
    },
    stop: () => kill().then(() => scratch.remove()),
  };
}
