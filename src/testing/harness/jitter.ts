import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { numberFromEnvironment } from './until.ts';

/**
 * Adds random delays of up to `STATEWARD_TEST_JITTER_MS`, like those of a busy machine: most are short, and a few are
 * long.
 */
export class Jitter {
  readonly #longestMs = numberFromEnvironment('STATEWARD_TEST_JITTER_MS', 0);
  readonly #seed = numberFromEnvironment('STATEWARD_TEST_SEED', 1);
  static #drawn = 0;

  /** Delays both the start of `work` and its result. */
  around<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#longestMs <= 0) return work();
    return this.#pause()
      .then(work)
      .finally(() => this.#pause());
  }

  /** Delays each item on its way from `listen` to `deliver`, and keeps their order. Settles after the last one. */
  async stream<Item>(
    listen: (listener: (item: Item) => void) => Promise<void>,
    deliver: (item: Item) => void,
  ): Promise<void> {
    if (this.#longestMs <= 0) return listen(deliver);
    let last: Promise<void> = Promise.resolve();
    await listen((item) => {
      last = Promise.all([last, this.#pause()]).then(() => deliver(item));
    }).finally(() => last);
  }

  #pause(): Promise<void> {
    const digest = createHash('sha256')
      .update(`${this.#seed} ${Jitter.#drawn++}`)
      .digest();
    return sleep(this.#longestMs * (digest.readUInt16BE() / 0xffff) ** 8);
  }
}
