import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Metafile } from 'esbuild';
import { z } from 'zod';
import { packageFile } from '../../src/package-files.ts';

const manifestSchema = z.object({ name: z.string(), version: z.string(), license: z.string().default('see below') });

/** The licences of the packages whose code is in these bundles. */
export function noticesFor(bundles: readonly Metafile[]): string {
  const inputs = bundles.flatMap((bundle) => Object.keys(bundle.inputs));
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const notices = [...folders].toSorted().map((relative) => {
    const folder = packageFile(relative);
    const read = (file: string): string => readFileSync(join(folder, file), 'utf8');
    const { name, version, license } = manifestSchema.parse(JSON.parse(read('package.json')));
    const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)([.-]|$)/i.test(file));
    return [`${name} ${version} (${license})`, ...texts.map(read)].join('\n\n');
  });
  return notices.join(`\n\n${'-'.repeat(80)}\n`);
}
