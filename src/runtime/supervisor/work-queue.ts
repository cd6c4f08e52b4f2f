import { MAX_CONCURRENT_CALLS } from '../../kubernetes/connections.ts';
import { Fifo } from '../fifo.ts';

/** A pass reads its provider before it writes, so the backlog answers late, and passes are let in at a pace. */
const PASSES_PER_MS = 1;
const BURST = 32;
const TICK_MS = 10;
/** Others' writes may keep the backlog up for good. A pass makes fewer than this, so its share adds none. */
const WRITES_PER_PASS = 4;

/** Decides when passes begin, each sort in the order of asking. No provider's delay counts, so none holds up another. */
export class WorkQueue {
  readonly #writers = new Fifo<() => void>();
  readonly #resyncs = new Fifo<() => void>();
  #pending = 0;
  #ended = 0;
  #allowance = BURST;
  #refilledAt = performance.now();
  #tick: NodeJS.Timeout | undefined;
  #turn: NodeJS.Immediate | undefined;

  /**
   * For a new or deleted object: waits while our writes take every connection to the API server, since a pass under
   * way takes several times the memory of one that has not begun. Absent when it may begin at once.
   */
  admitWriter(): Promise<void> | undefined {
    if (this.#writers.isEmpty && this.#take()) return undefined;
    this.#tick ??= setTimeout(() => this.#admitWriters(), TICK_MS);
    return new Promise((admit) => this.#writers.push(admit));
  }

  /** For an object at rest: one begins in each turn of the event loop, so that an edit's turns stay short. */
  admitResync(admit: () => void): void {
    this.#resyncs.push(admit);
    this.#turn ??= setImmediate(() => this.#admitNextResync());
  }

  /** Counts a write to the API server until it has ended. */
  counted<Result>(write: Promise<Result>): Promise<Result> {
    this.#pending += 1;
    return write.finally(() => {
      this.#pending -= 1;
      this.#ended += 1;
      if (this.#ended === WRITES_PER_PASS) this.#admitNextWriter();
    });
  }

  /** Whoever still waits is never let in. */
  stop(): void {
    clearTimeout(this.#tick);
    clearImmediate(this.#turn);
    this.#writers.clear();
  }

  #take(): boolean {
    const now = performance.now();
    this.#allowance = Math.min(BURST, this.#allowance + (now - this.#refilledAt) * PASSES_PER_MS);
    this.#refilledAt = now;
    if (this.#allowance < 1 || this.#pending >= MAX_CONCURRENT_CALLS) return false;
    this.#allowance -= 1;
    return true;
  }

  #admitNextWriter(): void {
    this.#ended = 0;
    this.#writers.shift()?.();
  }

  #admitWriters(): void {
    while (!this.#writers.isEmpty && this.#take()) this.#admitNextWriter();
    this.#tick = this.#writers.isEmpty ? undefined : setTimeout(() => this.#admitWriters(), TICK_MS);
  }

  #admitNextResync(): void {
    this.#resyncs.shift()?.();
    this.#turn = this.#resyncs.isEmpty ? undefined : setImmediate(() => this.#admitNextResync());
  }
}
