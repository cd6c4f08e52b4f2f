/** A reply that can be given more than once. */
export interface StoredReply {
  readonly status: number;
  readonly headers: Headers;
  readonly body: ArrayBuffer;
}

interface StoredResult {
  readonly result: unknown;
}

/** Makes a provider eventually consistent: for a while after a write, a read gets the reply that it got before. */
export class ReadLag {
  /** Replies are stored by URL. Those since the last write are kept apart from those before a hidden write. */
  #recent = new Map<string, StoredReply | StoredResult>();
  #past = new Map<string, StoredReply | StoredResult>();
  #lagMs = 0;
  #staleUntil = 0;
  /** How many reads were answered with an earlier reply. */
  served = 0;

  /** From now on, reads lag by up to this long. 0 ends the lag. A URL with no stored reply does not lag. */
  set(lagMs: number): void {
    this.#lagMs = lagMs;
    if (lagMs === 0) this.#staleUntil = 0;
  }

  /** Whether a write is still hidden. */
  get isBehind(): boolean {
    return performance.now() < this.#staleUntil;
  }

  /** The intercepted `fetch` calls this at a write. Further writes do not prolong a lag that has begun. */
  noteWrite(): void {
    if (!this.isBehind) {
      this.#staleUntil = performance.now() + this.#lagMs;
      this.#past = this.#recent;
    }
    this.#recent = new Map();
  }

  /**
   * The intercepted `fetch` calls this with a reply. Returns whether the reply was stored. Challenges, throttling and
   * server errors are not stored, since they say nothing about the resource.
   */
  remember(url: string, reply: StoredReply): boolean {
    // Some providers answer 401 or 403 for what does not exist.
    const isAboutResource = reply.status < 500 && reply.status !== 429 && !reply.headers.has('www-authenticate');
    if (isAboutResource) this.#recent.set(url, reply);
    return isAboutResource;
  }

  /** Returns the earlier reply that the intercepted `fetch` must give for this URL, if there is one. */
  recall(url: string): StoredReply | undefined {
    const stored = this.#recall(url);
    return stored && 'body' in stored ? stored : undefined;
  }

  /** Like `remember`, for a read through `context.call`. */
  rememberResult(key: string, result: unknown): void {
    this.#recent.set(key, { result });
  }

  /** Like `recall`, for a read through `context.call`. */
  recallResult(key: string): StoredResult | undefined {
    const stored = this.#recall(key);
    return stored && 'result' in stored ? stored : undefined;
  }

  #recall(key: string): StoredReply | StoredResult | undefined {
    const stored = this.isBehind ? this.#past.get(key) : undefined;
    if (stored) this.served += 1;
    return stored;
  }
}
