import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { crc32, deflateRawSync } from 'node:zlib';
import type { TestContext } from 'vitest';

export const digest = (content: string | Buffer, algorithm = 'sha256') =>
  createHash(algorithm).update(content).digest('hex');

/** A program that prints `text`. */
export const printing = (text: string) => `#!/bin/sh\necho '${text}'\n`;

export function tarball(files: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), 'stateward-test-'));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  const archive = execFileSync('tar', ['-czf', '-', '-C', folder, ...Object.keys(files)]);
  rmSync(folder, { recursive: true });
  return archive;
}

const u16 = (value: number) => Buffer.from([value & 0xff, value >>> 8]);
const u32 = (value: number) => Buffer.concat([u16(value & 0xffff), u16(value >>> 16)]);

export function zip(files: Record<string, string>) {
  let body = Buffer.alloc(0);
  let index = Buffer.alloc(0);
  for (const [path, content] of Object.entries(files)) {
    const [name, packed] = [Buffer.from(path), deflateRawSync(content)];
    const sizes = [u32(crc32(content)), u32(packed.length), u32(content.length), u16(name.length), u16(0)];
    const header = [u16(20), u16(0), u16(8), u32(0), ...sizes];
    index = Buffer.concat([index, u32(0x02014b50), u16(20), ...header, Buffer.alloc(10), u32(body.length), name]);
    body = Buffer.concat([body, u32(0x04034b50), ...header, name, packed]);
  }
  const count = u16(Object.keys(files).length);
  const end = [u32(0x06054b50), u32(0), count, count, u32(index.length), u32(body.length), u16(0)];
  return Buffer.concat([body, index, ...end]);
}

export type Published = Record<string, string | Buffer | ((response: ServerResponse) => void)>;

/** A mirror that serves `files`, keyed by host and path. */
export async function startMirror({ onTestFinished }: Pick<TestContext, 'onTestFinished'>, files: Published) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    const path = request.url!.slice(1);
    requests.push(path);
    const file = files[path];
    if (typeof file === 'function') file(response);
    else response.writeHead(file === undefined ? 404 : 200).end(file);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}
