/** Writes a new operator: `examples/starter`, under another name. */
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { packageFile } from '../../package-files.ts';
import type { Environment } from '../command.ts';
import { packSelf, TARBALL } from './pack.ts';

const STARTER_FILES = [
  'README.md',
  'entity.yaml',
  'package.json',
  'src/entity.ts',
  'src/main.ts',
  'src/provider.ts',
  'test/entity.test.ts',
  'tsconfig.json',
  'vitest.config.js',
];

interface Project {
  readonly name: string;
  readonly group: string;
  /** What `package.json` gives as the source of Stateward. */
  readonly stateward: string | undefined;
  readonly env: Environment;
}

/** Throws before it writes anything if one of its files exists. */
export async function writeProject(folder: string, { name, group, stateward, env }: Project): Promise<void> {
  const vendored = `vendor/${TARBALL}`;
  const replacements = new Map([
    ['starter-operator', name],
    ['example.com', group],
    ['"file:../.."', JSON.stringify(stateward ?? `file:${vendored}`)],
  ]);
  const files = new Map<string, string | Buffer>();
  for (const file of STARTER_FILES) {
    const text = await readFile(packageFile(`examples/starter/${file}`), 'utf8');
    files.set(
      file,
      text.replaceAll(/starter-operator|example\.com|"file:\.\.\/\.\."/g, (it) => replacements.get(it) ?? it),
    );
  }
  if (!existsSync(join(folder, '.gitignore'))) files.set('.gitignore', 'node_modules/\ndist/\n');
  const taken = [...files.keys(), vendored].filter((file) => existsSync(join(folder, file)));
  if (taken.length > 0)
    throw new Error(`${folder} already has ${taken.join(', ')}. Nothing was written. Choose another folder.`);
  // Stateward is not on the npm registry, so a version number would find nothing there, or somebody else's package.
  if (stateward === undefined) files.set(vendored, await packSelf(env));

  for (const [file, content] of files) {
    await mkdir(dirname(join(folder, file)), { recursive: true });
    await writeFile(join(folder, file), content, { flag: 'wx' });
  }
}
