import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../../src/package-files.ts';
import { builtInKinds } from '../../../src/providers/index.ts';
import { suiteNameOf } from '../../../src/testing/lifecycle/describe-lifecycle.ts';
import { createScratchFolder, runChild } from '../../../src/local-servers/index.ts';

test('every built-in kind has the lifecycle suite, among the tests that `npm test` runs', async () => {
  const root = packageFile('test/cluster');
  const files = readdirSync(root, { recursive: true, encoding: 'utf8' })
    .map((file) => join(root, file))
    .filter((file) => file.endsWith('.test.ts') && /\bdescribeLifecycle\(/.test(readFileSync(file, 'utf8')));
  const folder = await createScratchFolder('listing');
  onTestFinished(() => folder.remove());
  const listing = join(folder.path, 'tests.json');
  // Vitest lists only what it would run, so a suite that is skipped or commented out does not count.
  const list = ['list', ...files, '--project', 'cluster', '--maxWorkers', '1', '--no-isolate', `--json=${listing}`];
  await runChild(process.execPath, [packageFile('node_modules/vitest/vitest.mjs'), ...list]);

  const suites = JSON.parse(await readFile(listing, 'utf8')).flatMap(({ name }) => name.split(' > '));
  expect(builtInKinds.length).toBeGreaterThan(0);
  expect(builtInKinds.map(suiteNameOf).filter((suite) => !suites.includes(suite))).toEqual([]);
});
