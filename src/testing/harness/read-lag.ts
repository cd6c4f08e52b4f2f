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
  /** Replies by URL: those since the last write, and those from before the writes that are still hidden. */
  #recent = new Map<string, StoredReply | StoredResult>();
  #past = new Map<string, StoredReply | StoredResult>();
  #lagMs = 0;
  #staleUntil = 0;
  /** How many reads were answered from the past. */
  served = 0;

  /** From now on, reads lag by up to this long. 0 ends it. A URL not read since the last write is passed on. */
  set(lagMs: number): void {
    this.#lagMs = lagMs;
    if (lagMs === 0) this.#staleUntil = 0;
  }

  /** Whether a write is still hidden. */
  get isBehind(): boolean {
    return performance.now() < this.#staleUntil;
  }

  /** For the transport. Further writes do not prolong a lag, which would hide the first for longer than promised. */
  noteWrite(): void {
    if (!this.isBehind) {
      this.#staleUntil = performance.now() + this.#lagMs;
      this.#past = this.#recent;
    }
    this.#recent = new Map();
  }

  /**
   * For the transport. Returns whether the reply was stored: challenges, throttling and server errors are not, since
   * they say nothing about the resource.
   */
  remember(url: string, reply: StoredReply): boolean {
    // Some providers answer 401 or 403 for what does not exist.
    const isAboutResource = reply.status < 500 && reply.status !== 429 && !reply.headers.has('www-authenticate');
    if (isAboutResource) this.#recent.set(url, reply);
    return isAboutResource;
  }

  /** For the transport. */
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
