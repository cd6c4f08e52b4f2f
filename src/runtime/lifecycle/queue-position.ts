import type { Ticket } from '../http/gate.ts';

/** Where one object's work is waiting: in the work queue, at a provider's gate, or for a call to the API server. */
export class QueuePosition {
  /** Its calls that are at a gate. */
  tickets: Set<Ticket> | undefined;
  /** Starts its resync at once. Present while that waits in the work queue. */
  startResync: (() => void) | undefined;
  #waits = 0;
  #waitEndedAt = -Infinity;

  /** When its latest wait ended. Infinite while it waits. */
  get waitedUntil(): number {
    return this.#waits > 0 ? Infinity : this.#waitEndedAt;
  }

  noteWait(turn: Promise<unknown>): void {
    const ended = (): void => {
      this.#waits -= 1;
      this.#waitEndedAt = performance.now();
    };
    this.#waits += 1;
    turn.then(ended, ended);
  }

  /** Moves its work ahead of resyncs, because the object was edited. */
  promote(): void {
    this.startResync?.();
    for (const ticket of this.tickets ?? []) ticket.promote();
  }
}
