import { createHash, randomBytes } from 'node:crypto';

/** HTTP Digest as Atlas asks for it: MD5 and `qop=auth`. Digest libraries own the transport, which is the gate's here. */
export interface Challenge {
  readonly realm: string;
  readonly nonce: string;
  readonly opaque: string | undefined;
  /** How many requests have used the nonce. */
  uses: number;
}

export interface DigestRequest {
  readonly user: string;
  readonly password: string;
  readonly method: string;
  /** The path and the query. */
  readonly uri: string;
}

const md5 = (...parts: string[]): string => createHash('md5').update(parts.join(':')).digest('hex');
const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&')}"`;

export function parseChallenge(header: string | null): Challenge | undefined {
  const parameters = /(?:^|,\s*)Digest\s+(.*)/i.exec(header ?? '')?.[1] ?? '';
  const fields = new Map<string, string>();
  for (const [, name = '', inQuotes, bare = ''] of parameters.matchAll(/\b(\w+)=(?:"((?:[^"\\]|\\.)*)"|([^\s,]*))/g)) {
    if (!fields.has(name.toLowerCase())) fields.set(name.toLowerCase(), inQuotes?.replace(/\\(.)/g, '$1') ?? bare);
  }
  const realm = fields.get('realm');
  const nonce = fields.get('nonce');
  return realm === undefined || nonce === undefined
    ? undefined
    : { realm, nonce, opaque: fields.get('opaque'), uses: 0 };
}

/** The `Authorization` header for the next use of a challenge. */
export function answerChallenge(
  challenge: Challenge,
  { user, password, method, uri }: DigestRequest,
  cnonce: string = randomBytes(12).toString('hex'),
): string {
  const { realm, nonce, opaque } = challenge;
  challenge.uses += 1;
  const count = challenge.uses.toString(16).padStart(8, '0');
  const response = md5(md5(user, realm, password), nonce, count, cnonce, 'auth', md5(method, uri));
  const fields = Object.entries({ username: user, realm, nonce, uri, cnonce, response, opaque }).flatMap(
    ([name, value]) => (value === undefined ? [] : [`${name}=${quoted(value)}`]),
  );
  return `Digest ${fields.join(', ')}, algorithm=MD5, qop=auth, nc=${count}`;
}
