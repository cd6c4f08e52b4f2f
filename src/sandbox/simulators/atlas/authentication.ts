import { createHash, randomBytes } from 'node:crypto';
import { Refusal, type SimulatorReply, type SimulatorRequest } from '../server.ts';
import { errorReply } from './errors.ts';
import { newId } from './fields.ts';
import type { Atlas } from './state.ts';

const REALM = 'MMS Public API';
/** Nonces and tokens remembered at a time. An older one is simply asked to authenticate again. */
const REMEMBERED = 10_000;

/** The unexpired tokens that one service account may have. */
const MAX_TOKENS = 100;

/** Type aliases, so that either can be used as the `stringData` of a credentials Secret. */
export type ApiKey = { orgId: string; publicApiKey: string; privateApiKey: string };
export type ServiceAccount = { orgId: string; clientId: string; clientSecret: string };

export interface Organization {
  orgId: string;
  apiKey: ApiKey;
  serviceAccount: ServiceAccount;
}

export interface Caller {
  orgId: string;
  roles: readonly string[];
}

const idOf = (credential: ApiKey | ServiceAccount) =>
  'publicApiKey' in credential ? credential.publicApiKey : credential.clientId;

/** HTTP digest for API keys, and OAuth client credentials for service accounts. */
export class Authenticator {
  readonly #atlas: Atlas;
  readonly #keys = new Map<string, ApiKey>();
  readonly #accounts = new Map<string, ServiceAccount>();
  readonly #roles = new Map<string, readonly string[]>();
  readonly #nonces = new Map<string, { issuedAt: number; counts: Set<string> }>();
  readonly #tokens = new Map<string, { clientId: string; expiresAt: number }>();

  constructor(atlas: Atlas) {
    this.#atlas = atlas;
  }

  issueCredentials(orgId: string = newId()): Organization {
    const apiKey = { orgId, publicApiKey: randomBytes(4).toString('hex'), privateApiKey: crypto.randomUUID() };
    const serviceAccount = { orgId, clientId: `mdb_sa_id_${newId()}`, clientSecret: `mdb_sa_sk_${newId()}` };
    this.#keys.set(apiKey.publicApiKey, { ...apiKey });
    this.#accounts.set(serviceAccount.clientId, { ...serviceAccount });
    return { orgId, apiKey, serviceAccount };
  }

  revoke(credential: ApiKey | ServiceAccount): void {
    if ('publicApiKey' in credential) this.#keys.delete(credential.publicApiKey);
    else this.#accounts.delete(credential.clientId);
  }

  setRoles(credential: ApiKey | ServiceAccount, roles: readonly string[]): void {
    this.#roles.set(idOf(credential), roles);
  }

  revokeTokens(): void {
    this.#tokens.clear();
  }

  /** Anyone who is not known is refused with a digest challenge. */
  callerOf(request: SimulatorRequest): Caller {
    const credential = this.#credentialOf(request);
    return { orgId: credential.orgId, roles: this.#roles.get(idOf(credential)) ?? ['Organization Owner'] };
  }

  #credentialOf(request: SimulatorRequest): ApiKey | ServiceAccount {
    const [, scheme = '', rest = ''] = /^(\w+) (.*)$/.exec(request.headers.authorization ?? '') ?? [];
    if (scheme.toLowerCase() === 'digest') return this.#checkDigest(request, rest);
    const token = scheme.toLowerCase() === 'bearer' ? this.#tokens.get(rest) : undefined;
    const account = token && token.expiresAt > this.#atlas.timeline.now() && this.#accounts.get(token.clientId);
    if (!account) throw this.#challenge(false);
    return account;
  }

  exchangeToken({ headers, text }: SimulatorRequest): SimulatorReply {
    const basic = /^Basic (.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
    const [clientId = '', ...secret] = Buffer.from(basic, 'base64').toString('utf8').split(':');
    if (this.#accounts.get(clientId)?.clientSecret !== secret.join(':')) {
      return { status: 401, body: { error: 'invalid_client', error_description: 'Invalid credentials provided' } };
    }
    if (!headers['content-type']?.startsWith('application/x-www-form-urlencoded')) {
      return { status: 400, body: { error: 'invalid_request', error_description: 'The body must be a form' } };
    }
    if (new URLSearchParams(text).get('grant_type') !== 'client_credentials') {
      return { status: 400, body: { error: 'unsupported_grant_type', error_description: 'Use client_credentials' } };
    }
    const now = this.#atlas.timeline.now();
    const active = [...this.#tokens.values()].filter((each) => each.clientId === clientId && each.expiresAt > now);
    if (active.length >= MAX_TOKENS) {
      return { status: 400, body: { error: 'invalid_request', error_description: 'The token limit was reached' } };
    }
    const token = randomBytes(32).toString('base64url');
    const lifetime = this.#atlas.settings.tokenLifetimeSeconds;
    remember(this.#tokens, token, { clientId, expiresAt: now + lifetime * 1000 });
    return { status: 200, body: { access_token: token, expires_in: lifetime, token_type: 'Bearer' } };
  }

  #checkDigest({ method, target }: SimulatorRequest, header: string): ApiKey {
    const fields = [...header.matchAll(/(\w+)=(?:"([^"]*)"|([^\s,]*))/g)];
    const field = (name: string): string => {
      const found = fields.find((match) => match[1] === name);
      return found?.[2] ?? found?.[3] ?? '';
    };
    const key = this.#keys.get(field('username'));
    const wellFormed =
      field('realm') === REALM &&
      field('uri') === target &&
      field('qop') === 'auth' &&
      /^[\da-f]{8}$/i.test(field('nc'));
    if (!key || !wellFormed) throw this.#challenge(false);

    const secret = md5(key.publicApiKey, REALM, key.privateApiKey);
    const expected = md5(secret, field('nonce'), field('nc'), field('cnonce'), 'auth', md5(method, target));
    if (field('response') !== expected) throw this.#challenge(false);

    const nonce = this.#nonces.get(field('nonce'));
    const { timeline, settings } = this.#atlas;
    if (!nonce || timeline.now() - nonce.issuedAt > settings.nonceLifetimeMs) throw this.#challenge(true);
    if (nonce.counts.has(field('nc'))) throw this.#challenge(false);
    nonce.counts.add(field('nc'));
    return key;
  }

  #challenge(stale: boolean): Refusal {
    // Atlas's nonces are base64. These always hold the two characters that a careless parser trips on.
    const nonce = `${randomBytes(21).toString('base64')}+/${randomBytes(1).toString('hex')}`;
    remember(this.#nonces, nonce, { issuedAt: this.#atlas.timeline.now(), counts: new Set<string>() });
    return new Refusal({
      ...errorReply(401, 'UNEXPECTED_ERROR', 'You are not authorized for this resource.'),
      headers: {
        'www-authenticate': `Digest realm="${REALM}", domain="", nonce="${nonce}", algorithm=MD5, qop="auth", stale=${stale}`,
      },
    });
  }
}

function md5(...parts: string[]): string {
  return createHash('md5').update(parts.join(':')).digest('hex');
}

function remember<T>(memory: Map<string, T>, key: string, value: T): void {
  memory.set(key, value);
  const [oldest] = memory.keys();
  if (memory.size > REMEMBERED && oldest !== undefined) memory.delete(oldest);
}
