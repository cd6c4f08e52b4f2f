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
/** A failed login answers for this long, so that a thousand retrying objects do not make a thousand attempts. */
const FAILURE_STANDS_MS = 1000;

interface Kept extends Grant {
  readonly since: number;
  readonly loggedInAt: number;
}

export function keepTokens(
  login: Login,
  conceal: (credential: string) => void,
  now: () => number = () => performance.now(),
): Tokens {
  let kept: Kept | undefined;
  let pending: Promise<string> | undefined;
  let failed: { readonly error: unknown; readonly at: number } | undefined;

  async function renewed(old: Kept): Promise<Kept | undefined> {
    const since = now();
    if (!old.renewable || since - old.since >= old.lifetimeMs) return undefined;
    // Whatever made the renewal fail either yields to a login or fails that too.
    const grant = await login.renew?.(old.token).catch(() => undefined);
    // Near its maximum lifetime a token is renewed for ever shorter times.
    if (grant === undefined || grant.lifetimeMs < old.lifetimeMs * RENEW_AT) return undefined;
    return { ...grant, since, loggedInAt: old.loggedInAt };
  }

  async function loggedIn(): Promise<Kept> {
    if (failed !== undefined && now() - failed.at < FAILURE_STANDS_MS) throw failed.error;
    const since = now();
    try {
      return { ...(await login.obtain()), since, loggedInAt: since };
    } catch (error) {
      failed = { error, at: now() };
      throw error;
    }
  }

  async function refresh(): Promise<string> {
    const old = kept;
    kept = undefined;
    kept = (old && (await renewed(old))) ?? (await loggedIn());
    conceal(kept.token);
    return kept.token;
  }

  function current(): Promise<string> {
    if (kept !== undefined && now() - kept.since < kept.lifetimeMs * RENEW_AT) return Promise.resolve(kept.token);
    pending ??= refresh().finally(() => {
      pending = undefined;
    });
    return pending;
  }

  return {
    current,
    afterRefusal(token, { invalid }) {
      if (kept?.token === token && (invalid || now() - kept.loggedInAt >= DOUBT_AFTER_MS)) kept = undefined;
      return current();
    },
  };
}
