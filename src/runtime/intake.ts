import { MAX_CONCURRENT_CALLS } from '../kubernetes/connections.ts';

/** A pass reads its provider before it writes, so the backlog answers late, and passes are let in at a pace. */
const PASSES_PER_MS = 1;
const BURST = 32;
const TICK_MS = 10;

interface Waiter {
  readonly admit: () => void;
  next?: Waiter;
}

/**
 * Holds back the passes over new and deleted objects while our writes take every connection to the API server. A pass
 * under way takes several times the memory of one that has not begun. No provider's delay counts, so none holds up
 * another.
 */
export class Intake {
  #writes = 0;
  #allowance = BURST;
  #refilledAt = performance.now();
  #first: Waiter | undefined;
  #last: Waiter | undefined;
  #timer: NodeJS.Timeout | undefined;

  /** Resolves when a pass may begin, in the order of asking. Absent when it may begin at once. */
  turn(): Promise<void> | undefined {
    if (!this.#first && this.#take()) return undefined;
    this.#timer ??= setInterval(() => this.#advance(), TICK_MS);
    return new Promise((admit) => {
      const waiter = { admit };
      if (this.#last) this.#last.next = waiter;
      else this.#first = waiter;
      this.#last = waiter;
    });
  }

  /** Counts a write to the API server until it has ended. */
  counted<Result>(write: Promise<Result>): Promise<Result> {
    this.#writes += 1;
    return write.finally(() => (this.#writes -= 1));
  }

  /** Whoever still waits is never let in. */
  stop(): void {
    clearInterval(this.#timer);
    this.#timer = this.#first = this.#last = undefined;
  }

  #take(): boolean {
    const now = performance.now();
    this.#allowance = Math.min(BURST, this.#allowance + (now - this.#refilledAt) * PASSES_PER_MS);
    this.#refilledAt = now;
    if (this.#allowance < 1 || this.#writes >= MAX_CONCURRENT_CALLS) return false;
    this.#allowance -= 1;
    return true;
  }

  #advance(): void {
    for (; this.#first && this.#take(); this.#first = this.#first.next) this.#first.admit();
    if (!this.#first) this.stop();
  }
}
