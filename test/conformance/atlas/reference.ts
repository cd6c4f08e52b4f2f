import { readdirSync, readFileSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import type { Exchange } from '../../../src/sandbox/simulators/server.ts';

const ROOT = new URL('../../../../shared/upstream/atlas/', import.meta.url);

export const referenceFiles = (folder: string) => readdirSync(new URL(`${folder}/`, ROOT)).sort();
export const referenceJson = (path: string) => JSON.parse(readFileSync(new URL(path, ROOT), 'utf8'));
export const referenceYaml = (path: string) =>
  parseAllDocuments(readFileSync(new URL(path, ROOT), 'utf8')).flatMap((document) => document.toJS() ?? []);

export interface Recording {
  /** The number that its file name starts with. */
  id: number;
  name: string;
  request: { method: string; path: string; version?: string; body?: any };
  response: { status: number; headers?: Record<string, string>; body: any };
}

export const recordings: Recording[] = referenceFiles('recordings').map((file) => ({
  ...referenceJson(`recordings/${file}`),
  id: Number.parseInt(file, 10),
  name: file.replace('.json', ''),
}));

/** A recording as the simulator would have logged it. Those without headers name their version instead. */
export function asExchange({ request, response }: Recording): Exchange {
  const type = `application/vnd.atlas.${request.version}+json`;
  return {
    method: request.method,
    path: request.path,
    query: {},
    headers: { accept: type, 'content-type': type },
    body: request.body ?? undefined,
    status: response.status,
    replyHeaders: response.headers ?? { 'content-type': type },
    replyBody: response.body ?? undefined,
  };
}

/** A copy, which a test may change. */
export function recording(id: number): Recording {
  return structuredClone(recordings.find((candidate) => candidate.id === id)!);
}
