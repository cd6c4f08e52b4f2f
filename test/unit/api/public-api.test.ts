import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { referenceOf } from '../../../scripts/reference/kinds.ts';
import { packageFile } from '../../../src/package-files.ts';
import { builtInKinds } from '../../../src/providers/index.ts';
import { runChild } from '../../../src/local-servers/index.ts';

test('spec, target, status, session, client, state and references are inferred', async () => {
  const flags =
    '--ignoreConfig --noEmit --strict --skipLibCheck --allowImportingTsExtensions --module nodenext --types node';
  const args = [...flags.split(' '), packageFile('test/unit/api/inference.ts')];
  expect(await runChild(packageFile('node_modules/.bin/tsc'), args)).toBe('');
});

test('docs/kinds.md is current (npm run generate:reference)', async () => {
  expect(await readFile(packageFile('docs/kinds.md'), 'utf8')).toBe(referenceOf(builtInKinds));
});
