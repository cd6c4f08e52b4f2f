import { randomUUID } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { findProgram, type FindOptions } from './install/find-program.ts';
import { launch, serverEnvironment } from './launch.ts';
import { freePort, LOOPBACK, retryOnTakenPort } from './ports.ts';
import { probe } from './probe.ts';
import { createScratchFolder } from './scratch-folder.ts';
import { ServerGroup } from './server-group.ts';

const UNSEAL_KEY = /^Unseal Key: (\S+)\n/m;

/** How `startVault` runs Vault, and where it finds the program. */
export interface VaultOptions extends FindOptions {
  /** Serve HTTPS, with a certificate from a private authority. */
  readonly tls?: boolean | undefined;
  /** Random when absent. Vault refuses a token that contains a dot. */
  readonly rootToken?: string | undefined;
  /** Appended to `vault server`'s flags. */
  readonly args?: readonly string[] | undefined;
}

/** A real, unsealed `vault server -dev` on loopback, which keeps its data in memory. */
export interface LocalVault {
  /** The value for `VAULT_ADDR`. */
  readonly address: string;
  readonly rootToken: string;
  /** The one share that unseals it after `sys/seal`. */
  readonly unsealKey: string;
  /** With `tls`: the authority's certificate, as PEM. */
  readonly ca: string | undefined;
  /** With `tls`: the value for `VAULT_CACERT`. */
  readonly caFile: string | undefined;
  readonly pid: number;
  /** Resolves, with the cause, if Vault ends without having been asked to. */
  readonly crashed: Promise<Error>;
  /** May be called more than once. */
  stop(): Promise<void>;
}

/** Starts Vault, first installing it if it is missing. */
export async function startVault(options: VaultOptions = {}): Promise<LocalVault> {
  const program = await findProgram('vault', options);
  const group = new ServerGroup(await createScratchFolder('vault'), options.signal);
  try {
    return await retryOnTakenPort(() => launchVault(program, group, options));
  } catch (error) {
    await group.stop();
    throw error;
  }
}

async function launchVault(program: string, group: ServerGroup, options: VaultOptions): Promise<LocalVault> {
  const { folder } = group;
  const { tls = false, rootToken = `root-${randomUUID()}` } = options;
  const listenAddress = `${LOOPBACK}:${await freePort()}`;
  const address = `${tls ? 'https' : 'http'}://${listenAddress}`;
  const caFile = tls ? join(folder, 'vault-ca.pem') : undefined;
  const readCa = async (): Promise<string | undefined> => caFile && readFile(caFile, 'utf8');

  // Clustering would also take the next port, which nobody checked.
  const config = join(folder, 'vault.hcl');
  await writeFile(config, 'disable_clustering = true\n');
  const args = [
    'server',
    ...(tls ? ['-dev-tls', `-dev-tls-cert-dir=${folder}`] : ['-dev']),
    '-dev-no-store-token',
    `-dev-listen-address=${listenAddress}`,
    `-config=${config}`,
    '-log-level=warn',
    ...(options.args ?? []),
  ];
  let unsealKey = '';
  const child = await group.launch((signal) =>
    launch(program, args, {
      env: { ...serverEnvironment(folder), VAULT_DEV_ROOT_TOKEN_ID: rootToken },
      signal,
      async isReady(vault) {
        unsealKey ||= UNSEAL_KEY.exec(vault.output())?.[1] ?? '';
        return unsealKey !== '' && (await probe(`${address}/v1/sys/health`, { ca: await readCa() })).status === 200;
      },
    }),
  );
  const ca = await readCa();
  return {
    address,
    rootToken,
    unsealKey,
    ca,
    caFile,
    pid: child.pid,
    crashed: group.crashed,
    stop: () => group.stop(),
  };
}
