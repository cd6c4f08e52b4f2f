import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Host } from '../../api/index.ts';
import { type IssuedToken, SharedLogin } from './shared-login.ts';

/**
 * The token for `key`, from `logIn` if none is kept. The key must cover the secret, so that knowing an account's name
 * gets nobody its token. After a refusal, pass the token as `rejected`: all who do so share one new login.
 */
export type TokenCache = (key: string, logIn: () => Promise<IssuedToken>, rejected?: string) => Promise<string>;

/** Beyond this, the account that was used longest ago has to log in again. */
const MAX_ACCOUNTS = 10_000;

interface Account {
  readonly login: SharedLogin;
  /** The latest caller's, because an earlier caller's may belong to an object that has stopped. */
  logIn: () => Promise<IssuedToken>;
}

/**
 * Lets objects with the same credentials share one login. Make it in a provider's `open`. Each token is concealed.
 * A failed login fails those who waited for it, and is not remembered.
 */
export function createTokenCache({ conceal }: Pick<Host<unknown>, 'conceal'>): TokenCache {
  const accounts = new LRUCache<string, Account>({ maxSize: MAX_ACCOUNTS, sizeCalculation: () => 1 });
  return async (key, logIn, rejected) => {
    const id = createHash('sha256').update(key).digest('base64');
    const account: Account = accounts.get(id) ?? {
      logIn,
      login: new SharedLogin({ conceal, logIn: () => account.logIn() }),
    };
    account.logIn = logIn;
    accounts.set(id, account);
    account.login.discard(rejected);
    return (await account.login.current()).token;
  };
}
