interface Waiter {
  /** Absent once it has begun, or has given up its place. */
  begin: (() => void) | undefined;
  hasTurn: boolean;
  next?: Waiter;
}

/** Lets a bounded number of calls run, in the order in which they came. */
export class Turns {
  #free: number;
  #first: Waiter | undefined;
  #last: Waiter | undefined;

  constructor(concurrency: number) {
    this.#free = concurrency;
  }

  /** Calls `begin` when it is its turn, which may be at once. The result gives up the place or the turn. */
  take(begin: () => void): () => void {
    const waiter: Waiter = { begin, hasTurn: false };
    if (this.#last) this.#last.next = waiter;
    else this.#first = waiter;
    this.#last = waiter;
    this.#advance();
    return () => {
      if (waiter.hasTurn) this.#free += 1;
      waiter.hasTurn = false;
      waiter.begin = undefined;
      this.#advance();
    };
  }

  #advance(): void {
    while (this.#first && (this.#free > 0 || !this.#first.begin)) {
      const waiter = this.#first;
      const { begin } = waiter;
      this.#first = waiter.next;
      if (!this.#first) this.#last = undefined;
      waiter.begin = waiter.next = undefined;
      if (!begin) continue;
      waiter.hasTurn = true;
      this.#free -= 1;
      begin();
    }
  }
}
