import { z } from 'zod';
import { Failure, type Host, type Http, type HttpReply, type HttpRequest } from '../../../api/index.ts';
import { createTokenCache, type IssuedToken, type TokenCache, withToken } from '../../../kit/index.ts';
import { type Credentials, NOT_CONFIGURED } from './credentials.ts';
import { answerChallenge, type Challenge, parseChallenge } from './digest.ts';
import { errorCodeOf, MISSING_ROLE, OUT_OF_REACH } from './errors.ts';

type Lent = Pick<Host<unknown>, 'http' | 'conceal'>;

const tokenReply = z.object({ access_token: z.string().min(1), expires_in: z.number().positive().default(3600) });

const oauthError = z.object({ error: z.string() });

/** Atlas also answers 401 to a good token that lacks a right. A new token would lack it too. */
const TOKEN_IS_GOOD = [MISSING_ROLE, ...OUT_OF_REACH];

/**
 * Atlas locks a service account out once it has 100 tokens, each of which lasts an hour. So a 401 that a new token
 * does not cure, such as a proxy's, may cost only this many tokens in this time.
 */
const MAX_REPLACED_TOKENS = 3;
const REPLACEMENT_WINDOW_MS = 10 * 60_000;

/** Signs requests, and keeps nonces and tokens in memory so that most calls take one round trip. */
export class Authenticator {
  readonly #endpoint: string;
  readonly #host: Lent;
  readonly #challenges = new Map<string, Challenge>();
  readonly #tokens: TokenCache;
  /** For each set of credentials, the tokens that were recently given up after a 401. */
  readonly #replaced = new Map<string, Set<string>>();

  constructor(endpoint: string, host: Lent) {
    this.#endpoint = endpoint;
    this.#host = host;
    this.#tokens = createTokenCache(host);
  }

  /** A 401 has no effect, so the request is sent once more with a fresh nonce or token. */
  send(http: Http, credentials: Credentials, request: HttpRequest): Promise<HttpReply> {
    const inAccount: Http = (signed) => http({ ...signed, account: credentials.account });
    if (credentials.scheme === 'apiKey') return this.#withDigest(inAccount, credentials, request);
    return withToken(inAccount, {
      token: (rejected) => this.#tokens(credentials.fingerprint, () => this.#logIn(credentials), rejected),
      isRejected: (reply, token) =>
        reply.status === 401 &&
        !TOKEN_IS_GOOD.includes(errorCodeOf(reply) ?? '') &&
        this.#mayReplace(credentials, token),
    })(request);
  }

  async #withDigest(http: Http, { id, secret, account }: Credentials, unsigned: HttpRequest): Promise<HttpReply> {
    const { method, url, headers } = unsigned;
    const attempt = (authorization: string | undefined): Promise<HttpReply> =>
      http({ ...unsigned, headers: { ...headers, ...(authorization !== undefined && { authorization }) } });
    const { pathname, search } = new URL(url);
    const request = { user: id, password: secret, method, uri: pathname + search };
    const known = this.#challenges.get(account);
    const reply = await attempt(known && answerChallenge(known, request));
    const fresh = reply.status === 401 ? parseChallenge(reply.headers.get('www-authenticate')) : undefined;
    if (fresh === undefined) return reply;
    // Shared only afterwards: if a nonce is good for one use, another request must not spend this one.
    const answered = await attempt(answerChallenge(fresh, request));
    this.#challenges.set(account, fresh);
    return answered;
  }

  /** Counts the token as replaced, if the limit allows. Callers that were refused with one token count once. */
  #mayReplace({ fingerprint }: Credentials, token: string): boolean {
    const replaced = this.#replaced.get(fingerprint) ?? new Set<string>();
    if (replaced.has(token)) return true;
    if (replaced.size >= MAX_REPLACED_TOKENS) return false;
    this.#replaced.set(fingerprint, replaced.add(token));
    setTimeout(() => {
      replaced.delete(token);
      if (replaced.size === 0) this.#replaced.delete(fingerprint);
    }, REPLACEMENT_WINDOW_MS).unref();
    return true;
  }

  async #logIn({ id, secret, account, source }: Credentials): Promise<IssuedToken> {
    const basic = Buffer.from(`${id}:${secret}`).toString('base64');
    this.#host.conceal(basic);
    const reply = await this.#host.http({
      method: 'POST',
      url: `${this.#endpoint}/api/oauth/token`,
      headers: {
        accept: 'application/json',
        authorization: `Basic ${basic}`,
        'content-type': 'application/x-www-form-urlencoded',
      },
      body: 'grant_type=client_credentials',
      readOnly: true,
      account,
    });
    const parsed = tokenReply.safeParse(reply.json);
    if (!reply.ok || !parsed.success) {
      // A gateway's 404 or 408 says nothing about the credentials.
      const refused = reply.status === 401 || (reply.status === 400 && oauthError.safeParse(reply.json).success);
      const advice = refused ? 'Check its clientId and clientSecret, and that the secret has not expired.' : '';
      throw Failure.retry(
        `Atlas gave no token for the service account in ${source} (HTTP ${reply.status}). ${advice}`.trim(),
        {
          reason: refused ? NOT_CONFIGURED : undefined,
          retryAfterMs: reply.retryAfterMs,
        },
      );
    }
    return { token: parsed.data.access_token, renewAfterMs: parsed.data.expires_in * 900 };
  }
}
