import { randomUUID } from 'node:crypto';
import { realpath, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { runChild } from './child.ts';
import { findProgram, type FindOptions } from './install/find-program.ts';
import { launch, serverEnvironment } from './launch.ts';
import { freePort, LOOPBACK, retryOnTakenPort } from './ports.ts';
import { createScratchFolder } from './scratch-folder.ts';
import { ServerGroup } from './server-group.ts';

/** How long open connections may delay a stop. A server that is killed leaves a segment of shared memory behind. */
const STOP_GRACE_MS = 3000;

/** A real PostgreSQL on loopback, whose data is removed when it stops. */
export interface LocalPostgres {
  /** Connects as the superuser `postgres`, with its password. */
  readonly url: string;
  readonly password: string;
  /** Resolves, with the cause, if PostgreSQL ends without having been asked to. */
  readonly crashed: Promise<Error>;
  /** May be called more than once. */
  readonly stop: () => Promise<void>;
}

/** PostgreSQL refuses to run as root, as tests in a container do. In a user namespace it has another id. */
function unprivileged(program: string, args: readonly string[]): [string, readonly string[]] {
  if (process.getuid?.() !== 0) return [program, args];
  return ['unshare', ['--user', '--map-user=65534', '--map-group=65534', program, ...args]];
}

/** Starts PostgreSQL, first installing it if it is missing. Every login needs its password. */
export async function startPostgres(options: FindOptions = {}): Promise<LocalPostgres> {
  const program = await realpath(await findProgram('postgres', options));
  const group = new ServerGroup(await createScratchFolder('postgres'), options.signal);
  const [data, passwordFile] = [join(group.folder, 'data'), join(group.folder, 'password')];
  const env = { ...serverEnvironment(group.folder), LC_ALL: 'C' };
  const password = randomUUID();
  try {
    await writeFile(passwordFile, password);
    const setup = [
      '-D',
      data,
      '--username=postgres',
      `--pwfile=${passwordFile}`,
      '--auth=scram-sha-256',
      '--encoding=UTF8',
      '--no-sync',
    ];
    await runChild(...unprivileged(join(dirname(program), 'initdb'), setup), {
      name: 'initdb',
      env,
      signal: options.signal,
    });
    return await retryOnTakenPort(async () => {
      const port = await freePort();
      const settings = [
        `listen_addresses=${LOOPBACK}`,
        `port=${port}`,
        'unix_socket_directories=',
        'fsync=off',
        'max_connections=300',
      ];
      const command = unprivileged(program, ['-D', data, ...settings.flatMap((setting) => ['-c', setting])]);
      const child = await group.launch((signal) =>
        launch(...command, {
          name: 'postgres',
          env,
          signal,
          isReady: (it) => it.output().includes('ready to accept connections'),
        }),
      );
      return {
        url: `postgres://postgres:${password}@${LOOPBACK}:${port}/postgres`,
        password,
        crashed: group.crashed,
        async stop() {
          await group.release(child).terminate(STOP_GRACE_MS);
          await group.stop();
        },
      };
    });
  } catch (error) {
    await group.stop();
    throw error;
  }
}
