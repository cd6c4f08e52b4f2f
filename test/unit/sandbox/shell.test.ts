import { execFileSync } from 'node:child_process';
import { mkdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellWord, writeEnvFile } from '../../../src/sandbox/shell.ts';
import { temporaryFolder } from '../../support/servers/processes.ts';

const sh = (script: string, ...args: string[]) =>
  execFileSync('/bin/sh', ['-c', script, 'sh', ...args], { encoding: 'utf8' });

test('a shell reads any text back as the one word it was', () => {
  const unit = fc.constantFrom(...'a1 \t\n\'"`$\\*?~#=;&|(){}[]<>!-/é'.split(''));
  const words = fc.sample(fc.string({ unit, maxLength: 6 }), { seed: 1, numRuns: 500 });
  expect(sh(`printf '%s\\0' ${words.map(shellWord).join(' ')}`).split('\0')).toEqual([...words, '']);
});

test("the env file drops the user's own provider settings, and no others", async (context) => {
  const file = await writeEnvFile(await temporaryFolder(context), { VAULT_ADDR: 'sandbox' }, {});
  const mine = 'export VAULT_ADDR=real STATEWARD_VAULT_ADDRESS=real VAULT_NAMESPACE=real EDITOR=mine';
  const echo = 'echo $VAULT_ADDR $STATEWARD_VAULT_ADDRESS $VAULT_NAMESPACE $EDITOR';
  expect(sh(`${mine}; . "$1"; ${echo}`, file)).toBe('sandbox mine\n');
});

test('the env file is private, and works from a folder with an awkward name', async (context) => {
  const folder = join(await temporaryFolder(context), "it's $HOME");
  await mkdir(folder);
  const file = await writeEnvFile(folder, { TOKEN: "a'b $c" }, { greet: ['printf', '[%s]', 'two words'] });
  expect(sh('. "$1"; greet "$TOKEN"', file)).toBe("[two words][a'b $c]");
  expect((await stat(file)).mode & 0o777).toBe(0o600);
});
