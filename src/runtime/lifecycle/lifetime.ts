import { setMaxListeners } from 'node:events';
import { Superseded } from '../record/metadata-patch.ts';

const stopped = new Error('The actor stopped');

/** Tells an actor's steps that the actor is stopping. XState's own signal does not abort when an actor crashes. */
export class Lifetime {
  #controller: AbortController | undefined;
  #isStopping = false;

  get signal(): AbortSignal {
    if (!this.#controller) setMaxListeners(0, (this.#controller = new AbortController()).signal);
    return this.#controller.signal;
  }

  /** Lets the call that is under way finish, and lets no other begin. */
  beginStopping(): void {
    this.#isStopping = true;
  }

  assertNotStopping(): void {
    if (this.#isStopping) throw new Superseded('Its actor is stopping.');
  }

  end(): void {
    this.#isStopping = true;
    (this.#controller ??= new AbortController()).abort(stopped);
  }

  /** Frees the memory of the signal. No call may be under way. The next call gets a new signal. */
  dropSignal(): void {
    if (!this.#controller?.signal.aborted) this.#controller = undefined;
  }
}
