import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import manifest from '../../../package.json' with { type: 'json' };
import { initCommand } from '../../../src/cli/init/command.ts';
import { execute } from '../../../src/cli/program.ts';
import { createScratchFolder } from '../../../src/local-servers/index.ts';

const scratch = await createScratchFolder('init');
afterAll(() => scratch.remove());

const SOURCE = 'file:../a "$&" example.com.tgz';

async function init(folder: string, ...flags: string[]) {
  let output = '';
  const stream = { write: (text) => (output += text) };
  const dir = join(scratch.path, folder);
  const program = { name: 'stateward', version: '0', kinds: [], extraCommands: [initCommand] };
  const code = await execute(program, ['init', dir, '--stateward', SOURCE, ...flags], {
    env: {},
    stdout: stream,
    stderr: stream,
  });
  return { code, output, dir, read: (file) => readFile(join(dir, file), 'utf8') };
}

test('it names the operator after its folder, and pins the zod and Vitest that Stateward uses', async () => {
  const { code, read } = await init('a parent/shop-operator', '--group', 'shop.example.org');
  expect(code).toBe(0);
  expect(JSON.parse(await read('package.json'))).toMatchObject({
    name: 'shop-operator',
    dependencies: { stateward: SOURCE, zod: manifest.dependencies.zod },
    devDependencies: { vitest: manifest.devDependencies.vitest },
  });
  expect(await read('src/main.ts')).toContain("name: 'shop-operator'");
  expect(await read('src/entity.ts')).toContain("group: 'shop.example.org'");
  expect(await read('entity.yaml')).toContain('apiVersion: shop.example.org/v1');
});

test('it writes nothing into a folder that has one of its files', async () => {
  await mkdir(join(scratch.path, 'taken'));
  await writeFile(join(scratch.path, 'taken/tsconfig.json'), 'mine');
  const { code, output, dir, read } = await init('taken');
  expect([code, await readdir(dir), await read('tsconfig.json')]).toEqual([1, ['tsconfig.json'], 'mine']);
  expect(output).toContain('already has tsconfig.json');
});

test.for([
  ['My Operator', [], '"My Operator" cannot be the name of an operator'],
  ['quoted', ['--name', "x'); exit('"], 'cannot be the name of an operator'],
  ['no-dot', ['--group', 'example'], 'Give a domain'],
])('it refuses %s %j', async ([folder, flags, message]) => {
  const { code, output, dir } = await init(folder, ...[flags].flat());
  expect([code, existsSync(dir)]).toEqual([2, false]);
  expect(output).toContain(message);
});
