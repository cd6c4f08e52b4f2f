import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Child } from './child.ts';
import { launch, serverEnvironment } from './launch.ts';
import { freePort, LOOPBACK, retryOnTakenPort } from './ports.ts';
import { probe } from './probe.ts';

export interface Etcd {
  readonly url: string;
  readonly child: Child;
}

/** A single member whose data is thrown away, so it never syncs to disk. */
export function startEtcd(program: string, folder: string, signal?: AbortSignal): Promise<Etcd> {
  return retryOnTakenPort(async () => {
    const name = `etcd-${randomUUID()}`;
    const url = `http://${LOOPBACK}:${await freePort()}`;
    const peerUrl = `http://${LOOPBACK}:${await freePort()}`;
    const args = [
      `--name=${name}`,
      `--data-dir=${join(folder, name)}`,
      `--listen-client-urls=${url}`,
      `--advertise-client-urls=${url}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=${name}=${peerUrl}`,
      '--unsafe-no-fsync',
    ];
    const child = await launch(program, args, {
      // Before 3.5, etcd refuses to start on arm64 without this variable.
      env: { ...serverEnvironment(folder), ...(process.arch === 'arm64' && { ETCD_UNSUPPORTED_ARCH: 'arm64' }) },
      signal,
      async isReady() {
        const members = await probe(`${url}/v3/cluster/member/list`, { method: 'POST', body: '{}' });
        return members.body.includes(name);
      },
    });
    return { url, child };
  });
}
