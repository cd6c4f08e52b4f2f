import { Fifo } from '../fifo.ts';

export interface GateLimits {
  readonly concurrency: number;
  readonly perSecond: number;
}

/** One call's place in the queue of a gate. */
export interface Ticket {
  /** Resolves when the call may start. The caller must call `leave` when the call has ended. */
  readonly admitted: Promise<void>;
  /** Moves a waiting call ahead of the routine calls, such as resyncs. */
  readonly promote: () => void;
  /** Leaves the queue or, if the call was admitted, frees its slot. */
  readonly leave: () => void;
}

interface Waiter {
  state: 'waiting' | 'running' | 'left';
  readonly admit: () => void;
}

/** Returns the next call that still waits. A promoted call is in both queues, so it may have been admitted already. */
function nextWaiting(queue: Fifo<Waiter>): Waiter | undefined {
  let waiter;
  do waiter = queue.shift();
  while (waiter && waiter.state !== 'waiting');
  return waiter;
}

/** One admission in this many goes to a routine call, so that a stream of urgent calls cannot stop drift repair. */
const ROUTINE_SHARE = 16;

/**
 * Limits the concurrency and the rate of calls to one endpoint with one credential.
 * Urgent calls, which follow from a user's change, are admitted before routine calls.
 */
export class Gate {
  readonly #limits: GateLimits;
  readonly #urgent = new Fifo<Waiter>();
  readonly #routine = new Fifo<Waiter>();
  #running = 0;
  #waiting = 0;
  #admissions = 0;
  #tokens: number;
  #refilledAt = performance.now();
  #pausedUntil = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(limits: GateLimits) {
    this.#limits = limits;
    this.#tokens = Math.max(1, limits.perSecond);
  }

  get depth(): number {
    return this.#waiting;
  }

  /** Whether the gate has no calls, no pause and a full token bucket, so that it can be dropped and made again later. */
  get idle(): boolean {
    const now = performance.now();
    return this.#running + this.#waiting === 0 && now >= this.#pausedUntil && now - this.#refilledAt > 1000;
  }

  enter(urgent: boolean): Ticket {
    let admit = (): void => {};
    const admitted = new Promise<void>((resolve) => (admit = resolve));
    const waiter: Waiter = { state: 'waiting', admit };
    this.#waiting += 1;
    (urgent ? this.#urgent : this.#routine).push(waiter);
    this.#advance();
    return {
      admitted,
      promote: () => {
        if (!urgent && waiter.state === 'waiting') this.#urgent.push(waiter);
      },
      leave: () => {
        if (waiter.state === 'waiting') this.#waiting -= 1;
        if (waiter.state === 'running') this.#running -= 1;
        waiter.state = 'left';
        admit();
        this.#advance();
      },
    };
  }

  /** Admits no call for `ms`. This is how a provider's `Retry-After` is honoured. */
  pause(ms: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, performance.now() + ms);
  }

  #advance(): void {
    const { concurrency, perSecond } = this.#limits;
    clearTimeout(this.#timer);
    while (this.#waiting > 0 && this.#running < concurrency) {
      const now = performance.now();
      if (perSecond !== Infinity) {
        this.#tokens = Math.min(Math.max(1, perSecond), this.#tokens + ((now - this.#refilledAt) * perSecond) / 1000);
      }
      this.#refilledAt = now;
      const delay = Math.max(this.#pausedUntil - now, this.#tokens < 1 ? ((1 - this.#tokens) * 1000) / perSecond : 0);
      if (delay > 0) {
        this.#timer = setTimeout(() => this.#advance(), delay);
        return;
      }
      const routineFirst = ++this.#admissions % ROUTINE_SHARE === 0;
      const waiter =
        (routineFirst ? nextWaiting(this.#routine) : undefined) ??
        nextWaiting(this.#urgent) ??
        nextWaiting(this.#routine);
      if (!waiter) return;
      waiter.state = 'running';
      this.#waiting -= 1;
      this.#running += 1;
      this.#tokens -= 1;
      waiter.admit();
    }
  }
}
