import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type ApiServerSettings, certificateFile, launchApiServer, writeCredentials } from './api-server.ts';
import type { Child } from './child.ts';
import { DEFAULT_CONTROLLERS, launchControllerManager } from './controller-manager.ts';
import { startEtcd } from './etcd.ts';
import { findProgram, type FindOptions } from './install/find-program.ts';
import { type ClusterAccess, writeKubeconfig } from './kubeconfig.ts';
import { freePort, LOOPBACK, retryOnTakenPort } from './ports.ts';
import { createScratchFolder } from './scratch-folder.ts';
import { ServerGroup } from './server-group.ts';

/** What `startControlPlane` runs, and where it finds the programs. */
export interface ControlPlaneOptions extends FindOptions {
  /** Also run kube-controller-manager: `true` for namespace deletion and garbage collection, or controllers' names. */
  readonly controllerManager?: boolean | readonly string[] | undefined;
  /** Appended to kube-apiserver's flags. */
  readonly apiServerArgs?: readonly string[] | undefined;
}

/** A real etcd and kube-apiserver on loopback. `token` and `kubeconfig` are the administrator's. */
export interface ControlPlane extends ClusterAccess {
  /** Path of the kubeconfig file. */
  readonly kubeconfig: string;
  readonly etcdUrl: string;
  /** A private folder that is removed with the control plane. */
  readonly folder: string;
  /** Resolves, with the cause, if a server ends without having been asked to. */
  readonly crashed: Promise<Error>;
  /** The process id of each running server, by program name. */
  pids(): Record<string, number>;
  /** Writes a kubeconfig with another token (a service account's) or URL (a proxy's), and returns its path. */
  writeKubeconfig(access: Partial<ClusterAccess>): Promise<string>;
  /** SIGTERM. etcd keeps the data. */
  stopApiServer(): Promise<void>;
  /** SIGKILL. etcd keeps the data. */
  killApiServer(): Promise<void>;
  /** Starts a stopped API server with the same port, certificate and data, and waits until it is ready. */
  startApiServer(): Promise<void>;
  /** `killApiServer`, then `startApiServer`. */
  restartApiServer(): Promise<void>;
  /** Ends every process and removes the data. May be called more than once. */
  stop(): Promise<void>;
}

/** Starts a control plane with RBAC and service-account tokens, first installing the servers if they are missing. */
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  const group = new ServerGroup(await createScratchFolder('kubernetes'), options.signal);
  try {
    return await assemble(group, options);
  } catch (error) {
    await group.stop();
    throw error;
  }
}

async function assemble(group: ServerGroup, options: ControlPlaneOptions): Promise<ControlPlane> {
  const { folder } = group;
  const program = await findProgram('kube-apiserver', options);
  const etcd = await startEtcd(await findProgram('etcd', options), folder, options.signal);
  group.add(etcd.child);

  const token = randomUUID();
  await writeCredentials(folder, token);
  const first = await retryOnTakenPort(async () => {
    const settings: ApiServerSettings = {
      program,
      folder,
      etcdUrl: etcd.url,
      port: await freePort(),
      adminToken: token,
      extraArgs: options.apiServerArgs ?? [],
    };
    return { settings, child: await group.launch((signal) => launchApiServer(settings, signal)) };
  });
  let apiServer = first.child;

  const url = `https://${LOOPBACK}:${first.settings.port}`;
  const access = { url, token, ca: await readFile(certificateFile(folder), 'utf8') };
  const kubeconfig = join(folder, 'kubeconfig');
  await writeKubeconfig(kubeconfig, access);

  if (options.controllerManager) {
    const controllers = options.controllerManager === true ? DEFAULT_CONTROLLERS : options.controllerManager;
    const settings = {
      program: await findProgram('kube-controller-manager', options),
      folder,
      kubeconfig,
      controllers,
    };
    await group.launch((signal) => launchControllerManager(settings, signal));
  }

  let starting: Promise<void> | undefined;
  const endApiServer = async (end: (child: Child) => Promise<unknown>): Promise<void> => {
    await Promise.allSettled([starting]);
    await end(group.release(apiServer));
  };
  const killApiServer = (): Promise<void> => endApiServer((child) => child.kill());
  const startApiServer = async (): Promise<void> => {
    if (apiServer.isRunning()) return;
    starting ??= group
      .launch((signal) => launchApiServer(first.settings, signal))
      .then((child) => {
        apiServer = child;
      })
      .finally(() => {
        starting = undefined;
      });
    await starting;
  };

  return {
    ...access,
    kubeconfig,
    etcdUrl: etcd.url,
    folder,
    crashed: group.crashed,
    pids: () => group.pids(),
    async writeKubeconfig(changes) {
      const path = join(folder, `kubeconfig-${randomUUID()}`);
      await writeKubeconfig(path, { ...access, ...changes });
      return path;
    },
    stopApiServer: () => endApiServer((child) => child.terminate()),
    killApiServer,
    startApiServer,
    restartApiServer: () => killApiServer().then(startApiServer),
    stop: () => group.stop(),
  };
}
