import { Fifo } from '../fifo.ts';

export interface GateLimits {
  readonly concurrency: number;
  readonly perSecond: number;
}

/** A place in a gate's queue. */
export interface Ticket {
  /** Resolves when the call may start. The holder must then `leave`. */
  readonly admitted: Promise<void>;
  /** Moves it ahead of routine work. */
  readonly promote: () => void;
  /** Gives up the place, or the slot. */
  readonly leave: () => void;
}

interface Waiter {
  state: 'waiting' | 'inside' | 'left';
  readonly admit: () => void;
}

/** Skips those that have left, or were admitted from the other line. */
function nextIn(line: Fifo<Waiter>): Waiter | undefined {
  let waiter;
  do waiter = line.shift();
  while (waiter && waiter.state !== 'waiting');
  return waiter;
}

/** Every so many admissions go to routine work, so that a stream of urgent calls cannot stop drift repair. */
const ROUTINE_SHARE = 16;

/** Bounds the calls to one endpoint under one credential, and lets users' changes pass ahead of resyncs. */
export class Gate {
  readonly #limits: GateLimits;
  readonly #urgent = new Fifo<Waiter>();
  readonly #routine = new Fifo<Waiter>();
  #inside = 0;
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

  /** It holds nothing that a new gate would not. */
  get idle(): boolean {
    const now = performance.now();
    return this.#inside + this.#waiting === 0 && now >= this.#pausedUntil && now - this.#refilledAt > 1000;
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
        if (waiter.state === 'inside') this.#inside -= 1;
        waiter.state = 'left';
        admit();
        this.#advance();
      },
    };
  }

  /** Admits nothing for a while, as the provider asked. */
  pause(ms: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, performance.now() + ms);
  }

  #advance(): void {
    const { concurrency, perSecond } = this.#limits;
    clearTimeout(this.#timer);
    while (this.#waiting > 0 && this.#inside < concurrency) {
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
        (routineFirst ? nextIn(this.#routine) : undefined) ?? nextIn(this.#urgent) ?? nextIn(this.#routine);
      if (!waiter) return;
      waiter.state = 'inside';
      this.#waiting -= 1;
      this.#inside += 1;
      this.#tokens -= 1;
      waiter.admit();
    }
  }
}
