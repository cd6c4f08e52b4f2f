import { basename } from 'node:path';
import { runChild } from '../child.ts';
import type { InstallContext } from './cache.ts';
import { findExecutable, isExecutable } from './executables.ts';
import type { Program } from './programs.ts';
import { withProgress } from './progress.ts';

/** The installers on this machine, fastest first. Where one is a shell function, a variable has its path. */
export function findInstallers(env: NodeJS.ProcessEnv): string[] {
  const onPath = ['micromamba', 'mamba', 'conda'].map((name) => findExecutable(name, env.PATH));
  const found = [...onPath, env.MAMBA_EXE, env.CONDA_EXE].filter((path) => path !== undefined).filter(isExecutable);
  return found.filter((path, index) => found.findIndex((other) => basename(other) === basename(path)) === index);
}

export async function installWithConda(
  installer: string,
  { name, version }: Program['conda'],
  folder: string,
  { env, progress, signal }: InstallContext,
): Promise<void> {
  const args = [
    'create',
    '--yes',
    '--prefix',
    folder,
    '--override-channels',
    '-c',
    'conda-forge',
    `${name}=${version}`,
  ];
  const title = `Installing ${name} ${version} from conda-forge with ${basename(installer)}`;
  await withProgress(progress, title, () => runChild(installer, args, { env, signal }));
}
