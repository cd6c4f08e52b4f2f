import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { type CacheEntry, cachedPath, cacheFolder, type InstallContext, installIntoCache } from './cache.ts';
import { findInstallers, installWithConda } from './conda.ts';
import { findExecutable, isExecutable } from './executables.ts';
import { type Platform, type Program, type ProgramName, PROGRAMS, type Release } from './programs.ts';
import { type Progress, progressToStderr } from './progress.ts';

export interface FindOptions {
  /** Where PATH, KUBEBUILDER_ASSETS, STATEWARD_CACHE_DIR and the like are read. `process.env` when absent. */
  readonly env?: NodeJS.ProcessEnv | undefined;
  /** Told about long steps. Standard error when absent. */
  readonly progress?: Progress | undefined;
  /** Abandons the install or the start, leaving nothing behind. */
  readonly signal?: AbortSignal | undefined;
}

/** One way to get a program. */
interface Source {
  readonly label: string;
  readonly entry: CacheEntry;
  readonly fill: (folder: string) => Promise<void>;
}

/**
 * The path of a program. It is taken from KUBEBUILDER_ASSETS, PATH or the cache; failing that it is installed into the
 * cache from conda-forge, or else from its makers' release.
 */
export function findProgram(name: ProgramName, options: FindOptions = {}): Promise<string> {
  if (!Object.hasOwn(PROGRAMS, name)) {
    return Promise.reject(new Error(`Unknown program "${name}". Known: ${Object.keys(PROGRAMS).join(', ')}`));
  }
  return provideProgram(PROGRAMS[name], currentPlatform(), options);
}

export async function provideProgram(
  program: Program,
  platform: Platform | undefined,
  { env = process.env, progress = progressToStderr, signal }: FindOptions,
): Promise<string> {
  const { executable, conda } = program;
  const present = findExecutable(executable, env.KUBEBUILDER_ASSETS) ?? findExecutable(executable, env.PATH);
  if (present && !program.pinnedOnly) return present;

  const context: InstallContext = { env, progress, signal };
  const cache = cacheFolder(env);
  const condaEntry = { cache, executable, name: `${conda.name}-${conda.version}-${process.platform}-${process.arch}` };
  const release = platform && program.release?.(platform);
  const sources: Source[] = findInstallers(env).map((installer) => ({
    label: basename(installer),
    entry: condaEntry,
    fill: (folder) => installWithConda(installer, conda, folder, context),
  }));
  const failures = sources.length === 0 ? ['conda-forge: none of micromamba, mamba and conda is on PATH'] : [];
  if (release) sources.push(releaseSource(release, executable, cache, context));

  const cached = [condaEntry, ...sources.map(({ entry }) => entry)].map(cachedPath).find(isExecutable);
  if (cached) return cached;

  for (const { label, entry, fill } of sources) {
    try {
      return await installIntoCache(entry, fill, context);
    } catch (error) {
      signal?.throwIfAborted();
      failures.push(`${label}: ${error instanceof Error ? error.message : String(error)}`);
    }
  }
  if (!release) failures.push('release: its makers publish none for this system');
  throw new Error(explainFailure(program, cache, failures));
}

function releaseSource(release: Release, executable: string, cache: string, context: InstallContext): Source {
  const id = createHash('sha256').update(release.url).digest('hex').slice(0, 12);
  return {
    label: 'release',
    entry: { cache, executable, name: `${executable}-release-${id}` },
    async fill(folder) {
      // Loaded on demand: nearly every start finds its programs without it.
      const { installRelease } = await import('./download.ts');
      await installRelease(release, executable, folder, context);
    },
  };
}

function explainFailure({ executable, conda, pinnedOnly }: Program, cache: string, failures: string[]): string {
  const byHand = pinnedOnly ? '' : `, or put ${executable} on PATH or in the folder that KUBEBUILDER_ASSETS names`;
  return [
    `${executable} is missing, and could not be installed into ${cache} (set by STATEWARD_CACHE_DIR).`,
    ...failures.map((failure) => `  ${failure}`),
    `Install micromamba, which can fetch ${conda.name} ${conda.version} from conda-forge${byHand}. Then run this again.`,
  ].join('\n');
}

function currentPlatform(): Platform | undefined {
  const os = process.platform;
  const arch = process.arch === 'x64' ? 'amd64' : process.arch;
  return (os === 'linux' || os === 'darwin') && (arch === 'amd64' || arch === 'arm64') ? { os, arch } : undefined;
}
