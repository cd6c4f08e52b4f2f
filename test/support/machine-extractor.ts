// Stately's importer is built on xstate 4, so it is loaded with that in place of the xstate that the charts use.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { compileFunction } from 'node:vm';

function load(filename: string) {
  const require = createRequire(filename);
  const redirected = (name: string) =>
    name.startsWith('.') ? load(require.resolve(name)) : require(name.replace(/^xstate\b/, 'xstate-4'));
  const exported: Record<string, any> = {};
  compileFunction(readFileSync(filename, 'utf8'), ['exports', 'require'], { filename })(exported, redirected);
  return exported;
}

export const { extractMachinesFromFile } = load(createRequire(import.meta.url).resolve('@xstate/machine-extractor'));
