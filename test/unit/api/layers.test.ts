import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { packageFile } from '../../../src/package-files.ts';
import { createScratchFolder } from '../../../src/local-servers/index.ts';

const foldersIn = (folder: string) =>
  readdirSync(packageFile(folder), { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && entry.name !== 'providers')
    .map(({ name }) => `${folder}/${name}`);

const providers = foldersIn('src/providers');
const places = ['src', 'machines', ...foldersIn('src'), ...providers, 'src/sandbox/simulators'];
const fileIn = (place: string) => (place === 'src' ? 'src/index.ts' : `${place}/any.ts`);

const scratch = await createScratchFolder('layers');
afterAll(() => scratch.remove());
copyFileSync(packageFile('.oxlintrc.json'), join(scratch.path, '.oxlintrc.json'));
for (const from of places) {
  const lines = places.map((place, index) => `export * as at${index} from '${relative(from, fileIn(place))}';`);
  mkdirSync(join(scratch.path, from), { recursive: true });
  writeFileSync(join(scratch.path, from, 'probe.ts'), lines.join('\n'));
}
const linted = spawnSync(packageFile('node_modules/.bin/oxlint'), ['--format', 'json'], { cwd: scratch.path });
const refused = JSON.parse(linted.stdout.toString())
  .diagnostics.filter(({ code }) => code.includes('no-restricted-imports'))
  .map(({ filename, labels }) => `${dirname(filename)} ${places[labels[0].span.line - 1]}`);

/** The places that the project's linter lets a file in `from` import. `src` stands for the public API. */
const allowedIn = (from: string) => places.filter((place) => place !== from && !refused.includes(`${from} ${place}`));

test.for([
  ...providers.map((provider) => [provider, ['src', 'src/api']]),
  ['machines', []],
  ['src/network', []],
  ['src/kubernetes', ['machines', 'src/network']],
  ['src/api', ['machines', 'src/kubernetes']],
  ['src/runtime', ['machines', 'src/api', 'src/kubernetes', 'src/network']],
  ['src/sandbox/simulators', ['src/sandbox']],
])('the linter lets %s import only %j', ([from, allowed]) => {
  expect(allowedIn(from)).toEqual(allowed);
});

test.for(foldersIn('src').filter((folder) => folder !== 'src/cli'))('%s may not import the commands', (from) => {
  expect(allowedIn(from)).not.toContain('src/cli');
});
