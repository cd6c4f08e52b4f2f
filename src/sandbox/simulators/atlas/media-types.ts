import type { SimulatorRequest } from '../server.ts';
import { refuse } from './errors.ts';

const VERSIONED = /application\/vnd\.atlas\.(\d{4}-\d{2}-\d{2})\+json/;

/** The newest of `versions` that is not later than the date in the `Accept` header. */
export function selectVersion({ headers }: SimulatorRequest, versions: string[]): string {
  const date = VERSIONED.exec(headers.accept ?? '')?.[1] ?? '';
  const version = versions.findLast((candidate) => candidate <= date);
  if (version === undefined) {
    refuse(406, 'INVALID_VERSION_DATE', `Invalid accept header or version date. Versions: ${versions.join(', ')}.`);
  }
  return version;
}

export function readJson({ headers, text }: SimulatorRequest): unknown {
  if (text === '') return undefined;
  const type = headers['content-type'] ?? '';
  if (!VERSIONED.test(type) && !type.startsWith('application/json')) {
    refuse(415, 'UNSUPPORTED_MEDIA_TYPE', `The content type "${type}" is not supported.`, [type]);
  }
  try {
    return JSON.parse(text);
  } catch {
    return refuse(400, 'MALFORMED_JSON', 'Received JSON is malformed.');
  }
}

export function mediaType(version: string): string {
  return `application/vnd.atlas.${version}+json;charset=utf-8`;
}
