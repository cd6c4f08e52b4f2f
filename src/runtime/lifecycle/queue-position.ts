import type { Ticket } from '../http/gate.ts';

/** Where one object's work is waiting: in the work queue, at a provider's gate, or for a call to the API server. */
export class QueuePosition {
  /** Its calls that are at a gate. */
  tickets: Set<Ticket> | undefined;
  /** Starts its resync at once. Present while that waits in the work queue. */
  startResync: (() => void) | undefined;
  #waits = 0;
  #waitingSince = 0;
  #waitedMs = 0;

  /** A monotonic clock in milliseconds that stands still while the object waits. */
  get unqueuedTime(): number {
    return (this.#waits > 0 ? this.#waitingSince : performance.now()) - this.#waitedMs;
  }

  noteWait(turn: Promise<unknown>): void {
    const ended = (): void => {
      this.#waits -= 1;
      if (this.#waits === 0) this.#waitedMs += performance.now() - this.#waitingSince;
    };
    if (this.#waits === 0) this.#waitingSince = performance.now();
    this.#waits += 1;
    turn.then(ended, ended);
  }

  /** Moves its work ahead of resyncs, because the object was edited. */
  promote(): void {
    this.startResync?.();
    for (const ticket of this.tickets ?? []) ticket.promote();
  }
}
