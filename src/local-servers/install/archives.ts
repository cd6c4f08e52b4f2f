import { createWriteStream } from 'node:fs';
import { mkdtemp, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import yauzl from 'yauzl';
import { runChild } from '../child.ts';
import type { InstallContext } from './cache.ts';

/** Writes one member of a `.zip` or `.tar.gz` to `target`, which must be on the archive's file system. */
export async function extractMember(
  archive: string,
  member: string,
  target: string,
  { signal }: InstallContext,
): Promise<void> {
  if (archive.endsWith('.zip')) {
    await pipeline(await openZipMember(archive, member), createWriteStream(target), { signal });
    return;
  }
  const unpacked = await mkdtemp(`${archive}-`);
  await runChild('tar', ['-xzf', archive, '-C', unpacked, member], { signal });
  await rename(join(unpacked, member), target);
  await rm(unpacked, { recursive: true });
}

/** By a library, because `tar` is everywhere and `unzip` is not. */
function openZipMember(archive: string, member: string): Promise<Readable> {
  return new Promise((resolve, reject) => {
    yauzl.open(archive, { lazyEntries: true }, (openError, zip) => {
      if (openError) return reject(openError);
      zip.on('error', reject);
      zip.on('end', () => reject(new Error(`${basename(archive)} has no ${member}`)));
      zip.on('entry', (entry: yauzl.Entry) => {
        if (entry.fileName !== member) return zip.readEntry();
        zip.openReadStream(entry, (error, stream) => {
          zip.close();
          if (error) reject(error);
          else resolve(stream);
        });
      });
      zip.readEntry();
    });
  });
}
