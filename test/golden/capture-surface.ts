// Usage: npx tsx test/golden/capture-surface.ts CHECKOUT FOLDER
// Writes the exports, flags and other public names of the release in CHECKOUT into FOLDER/surface.json.
import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { compile, entryPointsOf, type Exports } from './exports.ts';
import { surfaceOf } from './surface.ts';

const [checkout, folder] = process.argv.slice(2);

function exportedNames(file: string): string[] {
  const text = readFileSync(file, 'utf8');
  const declared = text.match(/(?<=^export (async )?(interface|type|class|function|const) )\w+/gm) ?? [];
  const lists = text.match(/(?<=^export (type )?\{)[^}]*/gm) ?? [];
  return [...declared, ...lists.flatMap((list) => list.match(/\b(?!type\b)\w+/g)!)].toSorted();
}

/** The compiler's errors tell which names are types, how many arguments they need, and what their members are. */
async function exportsOf(file: string): Promise<Exports> {
  const names = exportedNames(file);
  const header = `import type * as entry from ${JSON.stringify(file)};`;
  const misused = await compile([header, ...names.map((name) => `type ${name}_ = entry.${name};`)]);
  const types = names.flatMap((name) => {
    const { message = '' } = misused.find(({ line }) => line.endsWith(`.${name};`)) ?? {};
    const needed = /requires (?:between )?(\d+)/.exec(message)?.[1];
    if (needed) return `${name}<${Array(Number(needed)).fill('any').join(', ')}>`;
    return message === '' ? name : [];
  });
  // The + makes a new union, which the compiler prints in full where it would print an alias by its name.
  const lines = types.map(
    (type, index) => `const v${index}: never = null! as \`+\${Members<entry.${type}> & string}\`;`,
  );
  const refused = await compile([header, ...lines]);
  const membersAt = (index: number) =>
    refused.find(({ line }) => line === lines[index])?.message.match(/(?<="\+)[^"]*/g);
  return {
    values: Object.keys(await import(file)).toSorted(),
    types: Object.fromEntries(types.map((type, index) => [type, membersAt(index) ?? []])),
  };
}

const exports = {};
for (const [name, file] of Object.entries(entryPointsOf(checkout))) exports[name] = await exportsOf(file);

const { builtInKinds } = await import(resolve(checkout, 'src/providers/index.ts'));
const { openCluster } = await import(resolve(checkout, 'src/testing/index.ts'));
const cluster = await openCluster({ kinds: builtInKinds, own: true });
try {
  const surface = await surfaceOf(checkout, await cluster.namespace(), cluster.kubeconfig);
  await writeFile(join(folder, 'surface.json'), `${JSON.stringify({ ...surface, exports }, null, 2)}\n`);
} finally {
  await cluster.close();
}
