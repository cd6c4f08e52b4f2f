import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { createScratchFolder, startChild } from '../../src/local-servers/index.ts';
import { packageFile } from '../../src/package-files.ts';

export interface Exports {
  readonly values: string[];
  /** By the type's name, with `any` for each of its parameters: its properties, or the strings that it allows. */
  readonly types: Record<string, string[]>;
}

/** The source file of each entry point in package.json. */
export function entryPointsOf(checkout: string): Record<string, string> {
  const { exports } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
  return Object.fromEntries(
    Object.entries<any>(exports).flatMap(([name, { types }]) =>
      types ? [[name, resolve(checkout, types.replace('dist/types/', '').replace('.d.ts', '.ts'))]] : [],
    ),
  );
}

const MEMBERS = 'type Members<T> = T extends string ? T : keyof { [K in keyof T as string extends K ? never : K]: 0 };';
const FLAGS = `--ignoreConfig --noEmit --strict --skipLibCheck --allowImportingTsExtensions --resolveJsonModule
  --module nodenext --types node --noErrorTruncation --pretty false`;

/** Compiles the lines, which may use `Members<T>`. Returns each error with the line that has it. */
export async function compile(lines: readonly string[]): Promise<{ line: string; message: string }[]> {
  const folder = await createScratchFolder('exports');
  try {
    const file = join(folder.path, 'program.mts');
    await writeFile(file, [...lines, MEMBERS].join('\n'));
    const tsc = startChild(packageFile('node_modules/.bin/tsc'), [...FLAGS.split(/\s+/), file]);
    const { code } = await tsc.exited;
    const errors = [...tsc.output().matchAll(/program\.mts\((\d+),\d+\): error (.*)/g)];
    if (code !== 0 && errors.length === 0) throw new Error(tsc.output());
    return errors.map(([, number, message]) => ({ line: lines[Number(number) - 1], message }));
  } finally {
    await folder.remove();
  }
}
