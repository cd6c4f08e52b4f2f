import { z } from 'zod';
import {
  createTokenCache,
  Failure,
  type Host,
  type Http,
  type HttpReply,
  type HttpRequest,
  type IssuedToken,
  type TokenCache,
} from '../../../index.ts';
import { type Credentials, NOT_CONFIGURED } from './credentials.ts';
import { answerChallenge, type Challenge, parseChallenge } from './digest.ts';
import { errorCodeOf, OUT_OF_REACH } from './errors.ts';

type Lent = Pick<Host<unknown>, 'http' | 'conceal'>;

const tokenReply = z.object({ access_token: z.string().min(1), expires_in: z.number().positive().default(3600) });

/** Signs requests, and keeps nonces and tokens in memory so that most calls take one round trip. */
export class Authenticator {
  readonly #endpoint: string;
  readonly #host: Lent;
  readonly #challenges = new Map<string, Challenge>();
  readonly #tokens: TokenCache;

  constructor(endpoint: string, host: Lent) {
    this.#endpoint = endpoint;
    this.#host = host;
    this.#tokens = createTokenCache(host);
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
    const obtain = (rejected?: string): Promise<string> =>
      this.#tokens(credentials.fingerprint, () => this.#logIn(credentials), rejected);
    const token = await obtain();
    const reply = await attempt(`Bearer ${token}`);
    // Atlas also answers 401 to a good token that asks for a project out of its reach.
    if (reply.status !== 401 || OUT_OF_REACH.includes(errorCodeOf(reply) ?? '')) return reply;
    return attempt(`Bearer ${await obtain(token)}`);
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
    return { token: parsed.data.access_token, renewAfterMs: parsed.data.expires_in * 900 };
  }
}
