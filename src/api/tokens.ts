import { createHash } from 'node:crypto';
import type { Host } from './provider.ts';

/** What a login gives. */
export interface IssuedToken {
  readonly token: string;
  /** How long it serves, from the start of the login. Leave a margin before it expires. */
  readonly renewAfterMs: number;
}

/**
 * The token for `key`, from `logIn` if none is kept. The key must cover the secret, so that knowing an account's name
 * gets nobody its token. After a refusal, pass the token as `rejected`: all who do so share one new login.
 */
export type TokenCache = (key: string, logIn: () => Promise<IssuedToken>, rejected?: string) => Promise<string>;

interface Login {
  readonly pending: Promise<string>;
  token?: string;
  renewAt: number;
}

/**
 * Lets objects with the same credentials share one login. Make it in a provider's `open`. Each token is concealed.
 * A failed login fails those who waited for it, and is not remembered.
 */
export function createTokenCache({ conceal }: Pick<Host<unknown>, 'conceal'>): TokenCache {
  const logins = new Map<string, Login>();
  return (key, logIn, rejected) => {
    const id = createHash('sha256').update(key).digest('base64');
    const now = performance.now();
    const known = logins.get(id);
    if (known && now < known.renewAt && (rejected === undefined || known.token !== rejected)) return known.pending;

    for (const [other, { renewAt }] of logins) if (renewAt <= now) logins.delete(other);
    const login: Login = {
      renewAt: Infinity,
      pending: logIn().then(
        ({ token, renewAfterMs }) => {
          conceal(token);
          login.renewAt = now + renewAfterMs;
          login.token = token;
          return token;
        },
        (error: unknown) => {
          logins.delete(id);
          throw error;
        },
      ),
    };
    logins.set(id, login);
    return login.pending;
  };
}
