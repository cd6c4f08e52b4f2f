import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** The user's own settings could outrank ours, and lead a command to a real provider. `unset` needs one name. */
const FORGET_SETTINGS = `unset KUBECONFIG $(env | sed -nE 's/^((STATEWARD|VAULT)_[A-Z0-9_]+)=.*/\\1/p')\n`;

/** Text as one word of a POSIX shell. */
export function shellWord(text: string): string {
  return /^[\w@%+:,./-][\w@%+:,./=-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/**
 * Writes a script for a user's shell to source. It exports `env` and puts `commands` on PATH, since a program that we
 * installed is in the cache alone. Returns its path.
 */
export async function writeEnvFile(
  folder: string,
  env: Readonly<Record<string, string>>,
  commands: Readonly<Record<string, readonly string[]>>,
): Promise<string> {
  const bin = join(folder, 'bin');
  await mkdir(bin);
  for (const [name, words] of Object.entries(commands)) {
    await writeFile(join(bin, name), `#!/bin/sh\nexec ${words.map(shellWord).join(' ')} "$@"\n`, { mode: 0o755 });
  }
  const exports = Object.entries(env).map(([name, value]) => `export ${name}=${shellWord(value)}\n`);
  const path = join(folder, 'env');
  await writeFile(path, `${FORGET_SETTINGS}${exports.join('')}export PATH=${shellWord(bin)}:"$PATH"\n`, {
    mode: 0o600,
  });
  return path;
}
