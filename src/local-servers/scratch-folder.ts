import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, rm } from 'node:fs/promises';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';

/** A line means that the owner tidied up. Otherwise remove twice: a dying server may write after the first time. */
const JANITOR = 'read -r _ || { rm -rf -- "$1"; sleep 1; rm -rf -- "$1"; }';

/** A private temporary folder that goes when this process does, however it ends. */
export interface ScratchFolder {
  readonly path: string;
  remove(): Promise<void>;
}

export async function createScratchFolder(purpose: string): Promise<ScratchFolder> {
  const path = resolve(tmpdir(), `stateward-${purpose}-${randomBytes(6).toString('hex')}`);
  const janitor = spawn('/bin/sh', ['-c', JANITOR, 'stateward-janitor', path], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  await once(janitor, 'spawn');
  const exited = once(janitor, 'exit');
  janitor.unref();
  if (janitor.stdin instanceof Socket) janitor.stdin.unref();
  // A janitor that someone killed needs no dismissal.
  janitor.stdin.on('error', () => {});

  const dismiss = async (): Promise<void> => {
    janitor.ref();
    if (janitor.stdin.writable) janitor.stdin.end('\n');
    await exited;
  };
  try {
    await mkdir(path, { mode: 0o700 });
  } catch (error) {
    await dismiss();
    throw new Error(`Cannot create a folder in ${tmpdir()}. Point TMPDIR at a writable folder.`, { cause: error });
  }
  return {
    path,
    async remove() {
      await rm(path, { recursive: true, force: true, maxRetries: 3 });
      await dismiss();
    },
  };
}
