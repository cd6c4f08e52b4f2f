/** What a login gives. */
export interface IssuedToken {
  readonly token: string;
  /** How long it serves, from the start of the login. Leave a margin before it expires. */
  readonly renewAfterMs: number;
}

/** How a `SharedLogin` gets its token. */
export interface LoginOptions<Issued extends IssuedToken> {
  /** `due` is the token whose time is up, for a provider that can renew one. It is absent after `discard`. */
  readonly logIn: (due: Issued | undefined) => Promise<Issued>;
  /** The host's `conceal`. It is called with each token. */
  readonly conceal: (credential: string) => void;
  /** Whether this failure also answers those who ask in the next second, so that they do not get the account locked. */
  readonly remembers?: (error: unknown) => boolean;
  /** The clock, in milliseconds. `performance.now` by default. */
  readonly now?: () => number;
}

const FAILURE_LASTS_MS = 1000;

/** One account's token, shared by all objects. However many ask at once, there is one login. */
export class SharedLogin<Issued extends IssuedToken = IssuedToken> {
  readonly #options: Required<LoginOptions<Issued>>;
  #kept: { readonly issued: Issued; readonly renewAt: number } | undefined;
  #pending: Promise<Issued> | undefined;
  #failed: { readonly error: unknown; readonly until: number } | undefined;

  constructor({ remembers = () => false, now = () => performance.now(), ...options }: LoginOptions<Issued>) {
    this.#options = { ...options, remembers, now };
  }

  /** The token that was last issued and not discarded, whether or not its time is up. */
  get kept(): Issued | undefined {
    return this.#kept?.issued;
  }

  /** A token whose time is not up. A failed login fails all who waited for it. */
  current(): Promise<Issued> {
    const now = this.#options.now();
    if (this.#kept && now < this.#kept.renewAt) return Promise.resolve(this.#kept.issued);
    if (this.#failed && now < this.#failed.until) return Promise.reject(this.#failed.error);
    this.#pending ??= this.#logIn(now).finally(() => {
      this.#pending = undefined;
    });
    return this.#pending;
  }

  /** Gives up a token that the provider rejected. It does nothing once that token has been replaced. */
  discard(token: string | undefined): void {
    if (this.#kept?.issued.token === token) this.#kept = undefined;
  }

  async #logIn(startedAt: number): Promise<Issued> {
    const { logIn, conceal, remembers, now } = this.#options;
    const due = this.kept;
    this.#kept = undefined;
    try {
      const issued = await logIn(due);
      conceal(issued.token);
      this.#kept = { issued, renewAt: startedAt + issued.renewAfterMs };
      return issued;
    } catch (error) {
      if (remembers(error)) this.#failed = { error, until: now() + FAILURE_LASTS_MS };
      throw error;
    }
  }
}
