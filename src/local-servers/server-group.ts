import { type Child, describeExit, lastLines } from './child.ts';
import type { ScratchFolder } from './scratch-folder.ts';

/** Processes that share a scratch folder and end together. */
export class ServerGroup {
  readonly folder: string;
  /** Resolves, with the cause, when a member ends by itself. */
  readonly crashed: Promise<Error>;
  readonly #scratch: ScratchFolder;
  readonly #members = new Set<Child>();
  readonly #launches: Promise<unknown>[] = [];
  readonly #stopping = new AbortController();
  readonly #signal: AbortSignal;
  #reportCrash: (cause: Error) => void = () => {};
  #stopped: Promise<void> | undefined;

  /** `signal` abandons launches. It does not stop members that are running. */
  constructor(scratch: ScratchFolder, signal?: AbortSignal) {
    this.#scratch = scratch;
    this.#signal = signal ? AbortSignal.any([signal, this.#stopping.signal]) : this.#stopping.signal;
    this.folder = scratch.path;
    this.crashed = new Promise((resolve) => {
      this.#reportCrash = resolve;
    });
  }

  add(child: Child): Child {
    this.#members.add(child);
    void child.exited.then((exit) => {
      if (!this.#members.delete(child)) return;
      this.#reportCrash(new Error(`${child.name} ${describeExit(exit)}:\n${lastLines(child)}`));
    });
    return child;
  }

  /** Adds a server once it is ready. Stopping the group abandons the launch. */
  launch(start: (signal: AbortSignal) => Promise<Child>): Promise<Child> {
    const launching = start(this.#signal).then((child) => this.add(child));
    this.#launches.push(launching);
    return launching;
  }

  /** Hands a member to the caller, who means to end it. */
  release(child: Child): Child {
    this.#members.delete(child);
    return child;
  }

  pids(): Record<string, number> {
    return Object.fromEntries([...this.#members].map(({ name, pid }) => [name, pid]));
  }

  stop(): Promise<void> {
    this.#stopped ??= this.#stop();
    return this.#stopped;
  }

  async #stop(): Promise<void> {
    this.#stopping.abort(new Error('The servers have been stopped'));
    await Promise.allSettled(this.#launches);
    await Promise.all([...this.#members].map((child) => this.release(child).kill()));
    await this.#scratch.remove();
  }
}
