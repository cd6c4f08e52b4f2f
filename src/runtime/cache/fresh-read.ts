import { setTimeout as sleep } from 'node:timers/promises';

/**
 * A read that many callers share, although each needs a read that started after it asked. Callers that
 * arrive during one read share the next, so deleting thousands of objects costs few reads.
 */
export class FreshRead<Result> {
  readonly #read: () => Promise<Result>;
  #latest: { readonly startedAt: number; readonly result: Promise<Result> } | undefined;
  #next: Promise<Result> | undefined;
  /** Resolves when the next read may start. */
  #pause: Promise<void> = Promise.resolve();

  constructor(read: () => Promise<Result>) {
    this.#read = read;
  }

  /** The result of a read that started after `since`, on the monotonic clock. */
  after(since: number): Promise<Result> {
    if (this.#latest && this.#latest.startedAt >= since) return this.#latest.result;
    return (this.#next ??= this.#pause.then(() => this.#start()));
  }

  #start(): Promise<Result> {
    const startedAt = performance.now();
    const result = this.#read();
    this.#next = undefined;
    this.#latest = { startedAt, result };
    this.#pause = result.then(
      // Pausing for as long as the read took keeps long lists from taking more than half of the time.
      () => sleep(performance.now() - startedAt),
      () => (this.#latest = undefined),
    );
    return result;
  }
}
