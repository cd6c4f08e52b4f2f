/**
 * The cache holds one link per installed entry. An install fills a folder that nobody else uses and makes the link
 * last, so a reader sees a whole install or none. (It is a link because conda's folders cannot be moved.)
 * One lock lets installs take turns, which spares a second download and keeps two of them out of conda's own cache.
 * The links stay right even if two processes break an abandoned lock at once.
 */
import { randomBytes } from 'node:crypto';
import { mkdir, readdir, readlink, rename, rm, stat, symlink, utimes } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isExecutable } from './executables.ts';
import { type Progress, withProgress } from './progress.ts';

const HEARTBEAT_MS = 1_000;
const ABANDONED_AFTER_MS = 15_000;

export function cacheFolder(env: NodeJS.ProcessEnv): string {
  if (env.STATEWARD_CACHE_DIR) return resolve(env.STATEWARD_CACHE_DIR);
  return resolve(env.XDG_CACHE_HOME || join(env.HOME || homedir(), '.cache'), 'stateward');
}

export interface CacheEntry {
  readonly cache: string;
  readonly name: string;
  /** The name of the file in the entry's `bin/`. */
  readonly executable: string;
}

export interface InstallContext {
  readonly env: NodeJS.ProcessEnv;
  readonly progress: Progress;
  readonly signal: AbortSignal | undefined;
}

export const cachedPath = ({ cache, name, executable }: CacheEntry): string => join(cache, name, 'bin', executable);

/** Has `fill` create a folder with `bin/<executable>` in it, unless another process gets there first. */
export async function installIntoCache(
  entry: CacheEntry,
  fill: (folder: string) => Promise<void>,
  context: InstallContext,
): Promise<string> {
  await mkdir(entry.cache, { recursive: true });
  const unlock = await lock(entry.cache, context);
  try {
    if (!isExecutable(cachedPath(entry))) await install(entry, fill);
    return cachedPath(entry);
  } finally {
    await unlock();
  }
}

async function install(entry: CacheEntry, fill: (folder: string) => Promise<void>): Promise<void> {
  await removeLeftovers(entry);
  const target = `${entry.name}@${randomBytes(4).toString('hex')}`;
  const folder = join(entry.cache, target);
  const stopHeartbeat = keepFresh(folder);
  try {
    await fill(folder);
    if (!isExecutable(join(folder, 'bin', entry.executable))) throw new Error(`it has no bin/${entry.executable}`);
    await symlink(target, `${folder}.link`);
    await rename(`${folder}.link`, join(entry.cache, entry.name));
  } catch (error) {
    await rm(folder, { recursive: true, force: true });
    throw error;
  } finally {
    stopHeartbeat();
  }
}

async function removeLeftovers({ cache, name }: CacheEntry): Promise<void> {
  for (const file of await readdir(cache)) {
    if (!file.startsWith(`${name}@`) || !(await isAbandoned(join(cache, file)))) continue;
    const linked = await readlink(join(cache, name)).catch(() => undefined);
    if (file !== linked) await rm(join(cache, file), { recursive: true, force: true });
  }
}

async function lock(cache: string, { progress, signal }: InstallContext): Promise<() => Promise<void>> {
  const path = join(cache, 'install.lock');
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true });
  const take = async (): Promise<boolean> => {
    if (await isAbandoned(path)) await remove();
    try {
      // Not recursive: that form looks again at a folder that exists, and fails if it is gone by then.
      await mkdir(path);
      return true;
    } catch (error) {
      if (error instanceof Error && 'code' in error && error.code === 'EEXIST') return false;
      throw error;
    }
  };
  if (!(await take())) {
    await withProgress(progress, `Queued: servers are installed into ${cache} one at a time`, async () => {
      while (!(await take())) await sleep(200, undefined, { signal });
    });
  }
  const stopHeartbeat = keepFresh(path);
  return () => {
    stopHeartbeat();
    return remove();
  };
}

/** A modification time shows life where a process id cannot: across containers that share the cache. */
function keepFresh(path: string): () => void {
  const timer = setInterval(() => void utimes(path, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS);
  return () => clearInterval(timer);
}

async function isAbandoned(path: string): Promise<boolean> {
  const stats = await stat(path).catch(() => undefined);
  return stats !== undefined && Math.abs(Date.now() - stats.mtimeMs) > ABANDONED_AFTER_MS;
}
