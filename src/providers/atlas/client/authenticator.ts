import { z } from 'zod';
import { Failure, type Host, type Http, type HttpReply, type HttpRequest } from '../../../index.ts';
import { type Credentials, NOT_CONFIGURED } from './credentials.ts';
import { answerChallenge, type Challenge, parseChallenge } from './digest.ts';
import { errorCodeOf, OUT_OF_REACH } from './errors.ts';

type Lent = Pick<Host<unknown>, 'http' | 'conceal'>;

interface Token {
  readonly value: string;
  readonly renewAt: number;
}

const tokenReply = z.object({ access_token: z.string().min(1), expires_in: z.number().positive().default(3600) });

/** Signs requests, and keeps nonces and tokens in memory so that most calls take one round trip. */
export class Authenticator {
  readonly #endpoint: string;
  readonly #host: Lent;
  readonly #challenges = new Map<string, Challenge>();
  readonly #tokens = new Map<string, Promise<Token>>();

  constructor(endpoint: string, host: Lent) {
    this.#endpoint = endpoint;
    this.#host = host;
  }

  /** A 401 has no effect, so the request is sent once more with a fresh nonce or token. */
  send(http: Http, credentials: Credentials, request: HttpRequest): Promise<HttpReply> {
    const attempt = (authorization: string | undefined): Promise<HttpReply> =>
      http({
        ...request,
        account: credentials.account,
        headers: { ...request.headers, ...(authorization !== undefined && { authorization }) },
      });
    return credentials.scheme === 'apiKey'
      ? this.#withDigest(credentials, request, attempt)
      : this.#withBearer(credentials, attempt);
  }

  async #withDigest(
    { id, secret, account }: Credentials,
    { method, url }: HttpRequest,
    attempt: (authorization: string | undefined) => Promise<HttpReply>,
  ): Promise<HttpReply> {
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

  async #withBearer(
    credentials: Credentials,
    attempt: (authorization: string) => Promise<HttpReply>,
  ): Promise<HttpReply> {
    const token = await this.#token(credentials, (known) => performance.now() < known.renewAt);
    const reply = await attempt(`Bearer ${token.value}`);
    // Atlas also answers 401 to a good token that asks for a project out of its reach.
    if (reply.status !== 401 || OUT_OF_REACH.includes(errorCodeOf(reply) ?? '')) return reply;
    const renewed = await this.#token(credentials, (known) => known !== token);
    return attempt(`Bearer ${renewed.value}`);
  }

  /** Callers that find the same token unusable share one login. */
  async #token(credentials: Credentials, isUsable: (known: Token) => boolean): Promise<Token> {
    const { fingerprint } = credentials;
    const cached = this.#tokens.get(fingerprint);
    if (cached !== undefined) {
      const known = await cached;
      if (isUsable(known)) return known;
      const newer = this.#tokens.get(fingerprint);
      if (newer !== undefined && newer !== cached) return newer;
    }
    const login = this.#logIn(credentials);
    this.#tokens.set(fingerprint, login);
    login.catch(() => this.#tokens.delete(fingerprint));
    return login;
  }

  async #logIn({ id, secret, account, source }: Credentials): Promise<Token> {
    const startedAt = performance.now();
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
      const refused = reply.status >= 400 && reply.status < 500;
      const advice = refused ? 'Check its clientId and clientSecret, and that the secret has not expired.' : '';
      throw Failure.retry(
        `Atlas gave no token for the service account in ${source} (HTTP ${reply.status}). ${advice}`.trim(),
        {
          reason: refused ? NOT_CONFIGURED : undefined,
          retryAfterMs: reply.retryAfterMs,
        },
      );
    }
    this.#host.conceal(parsed.data.access_token);
    return { value: parsed.data.access_token, renewAt: startedAt + parsed.data.expires_in * 900 };
  }
}
