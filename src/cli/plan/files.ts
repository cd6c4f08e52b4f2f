import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { decode } from '../../text-encoding.ts';
import { MAX_FILE_BYTES } from './limits.ts';
import { type Manifest, parseManifests, type Wanted } from './manifests.ts';

const explanations: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file or folder',
  EACCES: 'it may not be read',
};

async function readBounded(stream: AsyncIterable<Buffer | string>, file: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_FILE_BYTES) throw new Error(`${file} is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB. Split it.`);
    chunks.push(Buffer.from(chunk));
  }
  return Buffer.concat(chunks);
}

async function filesAt(path: string, recursive: boolean): Promise<string[]> {
  if (path === '-' || !(await stat(path)).isDirectory()) return [path];
  const names = (await readdir(path, { recursive })).filter((name) => /\.(ya?ml|json)$/.test(name)).toSorted();
  if (names.length > 0) return names.map((name) => join(path, name));
  throw new Error(`${path} holds no .yaml, .yml or .json file.${recursive ? '' : ' Add -R to look in its folders.'}`);
}

export interface ReadOptions {
  readonly recursive: boolean;
  readonly wanted: Wanted;
  readonly stdin: () => AsyncIterable<Buffer | string>;
}

/** Reads the manifests in files and folders. The path `-` stands for standard input. */
export async function readManifests(paths: readonly string[], options: ReadOptions): Promise<Manifest[]> {
  const found: Manifest[][] = [];
  for (const path of paths) {
    try {
      for (const file of await filesAt(path, options.recursive)) {
        const name = file === '-' ? 'standard input' : file;
        const bytes = await readBounded(file === '-' ? options.stdin() : createReadStream(file), name);
        found.push(parseManifests(decode(bytes, name), name, options.wanted));
      }
    } catch (error) {
      const explanation = error instanceof Error && 'code' in error ? explanations[String(error.code)] : undefined;
      throw explanation === undefined ? error : new Error(`Cannot read ${path}: ${explanation}.`);
    }
  }
  return found.flat();
}
