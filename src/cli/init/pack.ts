import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import manifest from '../../../package.json' with { type: 'json' };
import { messageOf } from '../../kubernetes/errors.ts';
import { packageFile } from '../../package-files.ts';
import type { Environment } from '../command.ts';

export const TARBALL = `${manifest.name}-${manifest.version}.tgz`;

/** This copy of Stateward as an npm tarball. */
export async function packSelf(env: Environment): Promise<Buffer> {
  if (!existsSync(packageFile('dist/lib'))) {
    throw new Error('This copy of Stateward has no library. Run `npm run build` in its clone, or give --stateward.');
  }
  const cwd = await mkdtemp(join(tmpdir(), 'stateward-init-'));
  try {
    // It packs a copy without scripts, because npm 10 runs `prepare` even with --ignore-scripts.
    await writeFile(join(cwd, 'package.json'), JSON.stringify({ ...manifest, scripts: undefined }, undefined, 2));
    for (const path of ['LICENSE', 'README.md', ...manifest.files.filter((entry) => !entry.startsWith('!'))]) {
      const filter = (source: string): boolean => basename(source) !== 'node_modules';
      await cp(packageFile(path), join(cwd, path), { recursive: true, filter });
    }
    await promisify(execFile)('npm', ['pack', '--offline', '--loglevel=error'], { cwd, env }).catch(
      (error: unknown) => {
        throw new Error(`Cannot pack Stateward with npm. Install npm, or give --stateward. ${messageOf(error)}`);
      },
    );
    return await readFile(join(cwd, TARBALL));
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
