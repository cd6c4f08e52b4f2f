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
 * When the API server is slow, start one new reconcile for every four calls that finish. A reconcile makes fewer than
 * four, so the backlog cannot grow.
 */
const CALLS_PER_RECONCILE = 4;
/** So many deletions may wait for the lists that they share, or a tenth of all objects if that is more. */
const DELETIONS_PER_LIST = 1000;
const LISTS_PER_MASS_DELETION = 10;

/**
 * Decides when reconciles begin. First reconciles and resyncs each have a FIFO queue. Provider calls are not counted,
 * so a slow provider delays no other.
 */
export class WorkQueue {
  readonly #firstReconciles = new Fifo<() => void>();
  readonly #resyncs = new Fifo<() => void>();
  #pending = 0;
  #ended = 0;
  #awaitingLists = 0;
  readonly #objectCount: () => number;
  #allowance = BURST;
  #refilledAt = performance.now();
  #tick: NodeJS.Timeout | undefined;
  #turn: NodeJS.Immediate | undefined;

  constructor(objectCount: () => number) {
    this.#objectCount = objectCount;
  }

  /**
   * Admits the first reconcile of a new or deleted object. While our calls use every connection to the API server, or
   * too many deletions wait for lists, reconciles begin only as calls end, because a running reconcile needs several
   * times the memory of a queued one. Returns nothing if the reconcile may begin at once.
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

  /** Counts a call to the API server until it has ended. */
  counted<Result>(call: Promise<Result>): Promise<Result> {
    this.#pending += 1;
    return call.finally(() => {
      this.#pending -= 1;
      this.#ended += 1;
      if (this.#ended === CALLS_PER_RECONCILE) this.#admitNextFirstReconcile();
    });
  }

  /** Counts a deletion until the lists that it shares with others have been read. */
  countedDeletion<Result>(lists: Promise<Result>): Promise<Result> {
    this.#awaitingLists += 1;
    return lists.finally(() => (this.#awaitingLists -= 1));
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
    if (this.#awaitingLists >= Math.max(DELETIONS_PER_LIST, this.#objectCount() / LISTS_PER_MASS_DELETION))
      return false;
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
