interface Transition {
  subject: string;
  dueAt: number;
  finish: () => void;
}

/** The simulator's clock and its work in progress. There are no timers: `catchUp` finishes whatever is due. */
export class Timeline {
  readonly #pending = new Map<object, Transition>();
  readonly #holds = new Set<{ subject: string }>();
  #skew = 0;

  now(): number {
    return Date.now() + this.#skew;
  }

  skip(milliseconds: number): void {
    this.#skew += milliseconds;
  }

  /** Replaces the transition that `resource` is in, if any. `subject` is the name by which it can be held. */
  begin(resource: object, subject: string, milliseconds: number, finish: () => void): void {
    this.#pending.set(resource, { subject, dueAt: this.now() + milliseconds, finish });
  }

  hold(subject: string): () => void {
    const hold = { subject };
    this.#holds.add(hold);
    return () => void this.#holds.delete(hold);
  }

  catchUp(until: number = this.now()): void {
    this.#finishWhere(({ dueAt }) => dueAt <= until);
  }

  /** Runs `change`, then finishes the transitions that it began and no others. */
  atOnce<T>(change: () => T): T {
    const earlier = new Set(this.#pending.values());
    const result = change();
    this.#finishWhere((transition) => !earlier.has(transition));
    return result;
  }

  #finishWhere(isReady: (transition: Transition) => boolean): void {
    const held = new Set([...this.#holds].map(({ subject }) => subject));
    for (const [resource, transition] of this.#pending) {
      if (held.has(transition.subject) || !isReady(transition)) continue;
      this.#pending.delete(resource);
      transition.finish();
    }
  }
}
