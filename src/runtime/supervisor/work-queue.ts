import { MAX_CONCURRENT_CALLS } from '../../kubernetes/connections.ts';
import { Fifo } from '../fifo.ts';

/**
 * Limits how fast reconciles begin. A reconcile reads the provider before it writes, so the number of pending writes
 * shows an overload too late.
 */
const RECONCILES_PER_MS = 1;
const BURST = 32;
const TICK_MS = 10;
/**
 * When the API server is slow, start one new reconcile for every four writes that finish. A reconcile makes fewer than
 * four, so the backlog cannot grow.
 */
const WRITES_PER_RECONCILE = 4;

/**
 * Decides when reconciles begin. First reconciles and resyncs each have a FIFO queue. Provider calls are not counted,
 * so a slow provider delays no other.
 */
export class WorkQueue {
  readonly #firstReconciles = new Fifo<() => void>();
  readonly #resyncs = new Fifo<() => void>();
  #pending = 0;
  #ended = 0;
  #allowance = BURST;
  #refilledAt = performance.now();
  #tick: NodeJS.Timeout | undefined;
  #turn: NodeJS.Immediate | undefined;

  /**
   * Admits the first reconcile of a new or deleted object. It waits while our writes use every connection to the API
   * server, because a running reconcile needs several times the memory of a queued one. Returns nothing if the
   * reconcile may begin at once.
   */
  admitFirstReconcile(): Promise<void> | undefined {
    if (this.#firstReconciles.isEmpty && this.#take()) return undefined;
    this.#tick ??= setTimeout(() => this.#admitFirstReconciles(), TICK_MS);
    return new Promise((admit) => this.#firstReconciles.push(admit));
  }

  /** Starts one resync in each turn of the event loop, so that resyncs do not delay an edited object. */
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
      if (this.#ended === WRITES_PER_RECONCILE) this.#admitNextFirstReconcile();
    });
  }

  /** Reconciles that are still queued never begin. */
  stop(): void {
    clearTimeout(this.#tick);
    clearImmediate(this.#turn);
    this.#firstReconciles.clear();
  }

  #take(): boolean {
    const now = performance.now();
    this.#allowance = Math.min(BURST, this.#allowance + (now - this.#refilledAt) * RECONCILES_PER_MS);
    this.#refilledAt = now;
    if (this.#allowance < 1 || this.#pending >= MAX_CONCURRENT_CALLS) return false;
    this.#allowance -= 1;
    return true;
  }

  #admitNextFirstReconcile(): void {
    this.#ended = 0;
    this.#firstReconciles.shift()?.();
  }

  #admitFirstReconciles(): void {
    while (!this.#firstReconciles.isEmpty && this.#take()) this.#admitNextFirstReconcile();
    this.#tick = this.#firstReconciles.isEmpty ? undefined : setTimeout(() => this.#admitFirstReconciles(), TICK_MS);
  }

  #admitNextResync(): void {
    this.#resyncs.shift()?.();
    this.#turn = this.#resyncs.isEmpty ? undefined : setImmediate(() => this.#admitNextResync());
  }
}
