import { type IssuedToken, SharedLogin } from '../../../kit/index.ts';
import type { Grant, Login } from './login.ts';

/** The one token that all objects share. However many ask at once, there is one login. */
export interface Tokens {
  readonly current: () => Promise<string>;
  /** The token to try after Vault answered 403 to `token`: the same one, if another would not help. */
  readonly afterRefusal: (token: string, verdict: { readonly invalid: boolean }) => Promise<string>;
}

/** The part of its lifetime after which a token is renewed. */
const RENEW_AT = 2 / 3;
/** A 403 that does not call the token invalid is mostly a missing right, for which logging in again rarely helps. */
const DOUBT_AFTER_MS = 30_000;

interface Kept extends Grant, IssuedToken {
  readonly since: number;
  readonly loggedInAt: number;
}

export function keepTokens(
  login: Login,
  conceal: (credential: string) => void,
  now: () => number = () => performance.now(),
): Tokens {
  const kept = (grant: Grant, since: number, loggedInAt: number): Kept => {
    return { ...grant, since, loggedInAt, renewAfterMs: grant.lifetimeMs * RENEW_AT };
  };

  async function renewed(old: Kept): Promise<Kept | undefined> {
    const since = now();
    if (!old.renewable || since - old.since >= old.lifetimeMs) return undefined;
    // Whatever made the renewal fail either yields to a login or fails that too.
    const grant = await login.renew?.(old.token).catch(() => undefined);
    // Near its maximum lifetime a token is renewed for ever shorter times.
    if (grant === undefined || grant.lifetimeMs < old.lifetimeMs * RENEW_AT) return undefined;
    return kept(grant, since, old.loggedInAt);
  }

  async function logIn(due: Kept | undefined): Promise<Kept> {
    const since = now();
    return (due && (await renewed(due))) ?? kept(await login.obtain(), since, since);
  }

  const shared = new SharedLogin({ logIn, conceal, now, remembers: () => true });
  const current = async (): Promise<string> => (await shared.current()).token;
  return {
    current,
    afterRefusal(token, { invalid }) {
      if (invalid || now() - (shared.kept?.loggedInAt ?? Infinity) >= DOUBT_AFTER_MS) shared.discard(token);
      return current();
    },
  };
}
