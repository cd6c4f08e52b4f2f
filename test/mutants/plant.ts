import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import type { Mutant } from './mutants.ts';

const inRepository = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Matches the same tokens, however the formatter has laid them out. */
function patternOf(code: string) {
  const tokens = (code.match(/\w+|\S/g) ?? []).map((token) => {
    const literal = token.replace(/\W/, '\\$&');
    return ')]}'.includes(token) ? `,?\\s*${literal}` : literal;
  });
  return new RegExp(tokens.join('\\s*'), 'g');
}

export function mutate(source: string, { file, edits }: Pick<Mutant, 'file' | 'edits'>) {
  return edits.reduce((text, { find, put }) => {
    const count = text.match(patternOf(find))?.length ?? 0;
    if (count !== 1) throw new Error(`The mutant no longer fits ${file}, which has this ${count} times: ${find}`);
    return text.replace(patternOf(find), () => put);
  }, source);
}

export async function mutatedSource(mutant: Mutant) {
  return mutate(await readFile(inRepository(mutant.file), 'utf8'), mutant);
}

/** Bundles the hunter with the project's code, and with the defect if one is given. The source stays as it is. */
export async function bundleHunter(name: string, mutant?: Mutant) {
  const outfile = inRepository(`node_modules/.cache/stateward-mutants/${process.pid}-${name}.mjs`);
  const contents = mutant && (await mutatedSource(mutant));
  let isPlanted = false;
  const plant = (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      if (!mutant || path !== inRepository(mutant.file)) return undefined;
      isPlanted = true;
      return { contents, loader: 'ts' };
    });
  await build({
    entryPoints: [inRepository('test/mutants/hunter.ts')],
    outfile,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    logLevel: 'silent',
    plugins: [{ name: 'plant', setup: plant }],
  });
  if (mutant && !isPlanted) throw new Error(`${mutant.file} is not part of what the hunter runs`);
  return outfile;
}
