import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { chmod, mkdir, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { extractMember } from './archives.ts';
import type { InstallContext } from './cache.ts';
import type { Release } from './programs.ts';
import { withProgress } from './progress.ts';

const SILENCE_TIMEOUT_MS = 60_000;
const ALGORITHM_BY_LENGTH: Readonly<Record<number, string>> = { 64: 'sha256', 128: 'sha512' };

export interface Checksum {
  readonly algorithm: string;
  readonly digest: string;
}

/** Finds a file's digest in the output of `sha256sum` or `sha512sum`, or takes a digest that stands alone. */
export function parseChecksum(listing: string, file: string): Checksum | undefined {
  const lines = listing.trim().split('\n');
  for (const line of lines) {
    const [digest = '', name] = line.trim().split(/\s+\*?/);
    const algorithm = ALGORITHM_BY_LENGTH[digest.length];
    const isOurs = name === undefined ? lines.length === 1 : basename(name) === file;
    if (isOurs && algorithm && /^[\da-f]+$/i.test(digest)) return { algorithm, digest: digest.toLowerCase() };
  }
  return undefined;
}

/** A mirror serves `https://HOST/PATH` at `MIRROR/HOST/PATH`. */
function mirrored(url: string, { STATEWARD_DOWNLOAD_MIRROR: mirror }: NodeJS.ProcessEnv): string {
  return mirror ? `${mirror.replace(/\/+$/, '')}/${url.replace('https://', '')}` : url;
}

/** Puts a release's executable in `folder/bin`. Nothing is unpacked before its checksum has matched. */
export async function installRelease(
  release: Release,
  executable: string,
  folder: string,
  context: InstallContext,
): Promise<void> {
  const { env, signal } = context;
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? '',
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? '',
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
    headersTimeout: SILENCE_TIMEOUT_MS,
    bodyTimeout: SILENCE_TIMEOUT_MS,
  });
  const get = async <T>(url: string, read: (response: Response) => Promise<T>): Promise<T> => {
    try {
      const response = await fetch(url, { dispatcher, signal });
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
      return await read(response);
    } catch (error) {
      throw new Error(`cannot download ${url}: ${rootCause(error)}`, { cause: error });
    }
  };

  const file = basename(release.url);
  const download = join(folder, file);
  const url = mirrored(release.url, env);
  const checksumUrl = mirrored(release.checksumUrl, env);
  await mkdir(join(folder, 'bin'), { recursive: true });
  let received = '';
  const transfer = async (): Promise<void> => {
    const checksum = parseChecksum(await get(checksumUrl, (response) => response.text()), file);
    if (!checksum) throw new Error(`${checksumUrl} has no checksum for ${file}`);
    const digest = await get(url, (response) => save(response, download, checksum, (size) => (received = size)));
    if (digest !== checksum.digest) {
      throw new Error(`${url} has ${checksum.algorithm} ${digest}, but its makers publish ${checksum.digest}`);
    }
  };
  try {
    await withProgress(context.progress, `Downloading ${url}`, transfer, () => received);
  } finally {
    await dispatcher.destroy();
  }

  const target = join(folder, 'bin', executable);
  if (release.member === undefined) await rename(download, target);
  else await extractMember(download, release.member, target, context);
  await rm(download, { force: true });
  await chmod(target, 0o755);
}

/** Writes a reply to a file and returns its digest. */
async function save(
  response: Response,
  path: string,
  { algorithm }: Checksum,
  report: (size: string) => void,
): Promise<string> {
  const hash = createHash(algorithm);
  const megabytes = (bytes: number): number => Math.round(bytes / 1e6);
  const total = Number(response.headers.get('content-length'));
  let received = 0;
  async function* measured(): AsyncGenerator<Uint8Array> {
    const chunks: AsyncIterable<Uint8Array> | Uint8Array[] = response.body ?? [];
    for await (const chunk of chunks) {
      hash.update(chunk);
      received += chunk.length;
      report(`(${megabytes(received)}${total ? ` of ${megabytes(total)}` : ''} MB)`);
      yield chunk;
    }
  }
  await pipeline(measured, createWriteStream(path));
  return hash.digest('hex');
}

/** `fetch` says only "fetch failed", and keeps the reason in `cause`. */
function rootCause(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return (error.cause instanceof Error && rootCause(error.cause)) || error.message;
}
