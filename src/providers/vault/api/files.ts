import { readFile } from 'node:fs/promises';
import { Failure } from '../../../api/index.ts';

/** A mounted file can appear or change while the operator runs, so a bad one is a retry. */
export function badFile(flag: string, file: string, problem: string): Failure {
  return Failure.retry(`The file ${file}, given as ${flag}, ${problem}.`, { reason: 'NotConfigured' });
}

/** The text of a file that a flag names. */
export async function readSettingFile(flag: string, file: string): Promise<string> {
  const text = await readFile(file, 'utf8').catch((error: NodeJS.ErrnoException) => {
    throw badFile(flag, file, `cannot be read (${error.code})`);
  });
  if (text.trim() === '') throw badFile(flag, file, 'is empty');
  return text.trim();
}
