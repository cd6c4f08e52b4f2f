interface Waiter {
  /** Absent once the call has begun or has left the queue. */
  begin: (() => void) | undefined;
  isRunning: boolean;
  next?: Waiter;
}

/** Lets a bounded number of calls run, in the order in which they came. */
export class Semaphore {
  #free: number;
  #first: Waiter | undefined;
  #last: Waiter | undefined;

  constructor(concurrency: number) {
    this.#free = concurrency;
  }

  /** Calls `begin` when a slot is free, which may be at once. Call the result to leave the queue or free the slot. */
  acquire(begin: () => void): () => void {
    const waiter: Waiter = { begin, isRunning: false };
    if (this.#last) this.#last.next = waiter;
    else this.#first = waiter;
    this.#last = waiter;
    this.#advance();
    return () => {
      if (waiter.isRunning) this.#free += 1;
      waiter.isRunning = false;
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
      waiter.isRunning = true;
      this.#free -= 1;
      begin();
    }
  }
}
