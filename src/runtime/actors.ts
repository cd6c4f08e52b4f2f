import { type ActorListener, ObjectActor } from './actor.ts';
import type { Entry } from './cache/entry.ts';
import { backoffMs } from './object/delays.ts';
import type { World } from './world.ts';

/** Actors are started for this long at a time. An edit needs several turns of the event loop to reach its provider. */
const STARTING_MS = 1;
/** Objects that are Ready would only wait for their turn, so they leave most of the time to others. */
const PAUSE_MS = 4;

interface Crash {
  readonly count: number;
  /** Present until the restart is due. */
  timer?: NodeJS.Timeout | undefined;
}

/** The supervisor's hands: the lifecycle actors by uid. Its chart says when each of these is called. */
export class Actors {
  readonly #world: World;
  readonly #listener: ActorListener & { readonly restartDue: (uid: string) => void };
  readonly #running = new Map<string, ObjectActor>();
  /** By `Kind/namespace/name`, so that an object made anew under a name waits for its predecessor's actor. */
  readonly #uidAt = new Map<string, string>();
  readonly #crashes = new Map<string, Crash>();
  #starting: NodeJS.Timeout | undefined;

  constructor(world: World, listener: ActorListener & { readonly restartDue: (uid: string) => void }) {
    this.#world = world;
    this.#listener = listener;
  }

  get(uid: string): ObjectActor | undefined {
    return this.#running.get(uid);
  }

  all(): IterableIterator<ObjectActor> {
    return this.#running.values();
  }

  /** Starts whatever is not running yet, new work first. */
  startAll(): void {
    const idle = [...this.#world.cache.all()].filter(({ uid, managed }) => managed && !this.#running.has(uid));
    const queue = [
      ...idle.filter(({ looksSettled }) => !looksSettled),
      ...idle.filter(({ looksSettled }) => looksSettled),
    ];
    const remaining = queue.values();
    const startSome = (): void => {
      const until = performance.now() + STARTING_MS;
      for (const entry of remaining) {
        this.#start(entry);
        if (performance.now() < until) continue;
        this.#starting = setTimeout(startSome, entry.looksSettled ? PAUSE_MS : 0);
        return;
      }
    };
    clearTimeout(this.#starting);
    startSome();
  }

  startOrTell(uid: string): void {
    const entry = this.#world.cache.withUid(uid);
    const actor = this.#running.get(uid);
    if (!entry) return;
    if (!actor) return this.#start(entry);
    if (!entry.managed)
      return void actor.finish().then(() => this.#running.get(uid) === actor && this.#listener.done(uid));
    actor.reporter.noteEdit();
    actor.subject.hurry();
    actor.send('CHANGED');
  }

  tellGone(uid: string): void {
    clearTimeout(this.#crashes.get(uid)?.timer);
    this.#crashes.delete(uid);
    this.#running.get(uid)?.send('GONE');
  }

  wake(uids: readonly string[]): void {
    for (const actor of uids.map((uid) => this.#running.get(uid))) {
      if (actor) actor.subject.wakePending = true;
      actor?.send('CHANGED');
    }
  }

  /** Drops an actor that has finished, and starts the one that waited for it. */
  forget(uid: string): void {
    const key = this.#drop(uid);
    const next = key === undefined ? undefined : this.#world.cache.withKey(key);
    if (next) this.#start(next);
  }

  scheduleRestart(uid: string): void {
    const kind = this.#running.get(uid)?.subject.kind.type.kind;
    if (kind === undefined) return;
    this.#world.tell({ type: 'actorRestart', kind });
    if (!this.#world.cache.withUid(uid)) return this.forget(uid);
    this.#drop(uid);
    const crash: Crash = { count: (this.#crashes.get(uid)?.count ?? 0) + 1 };
    const due = (): void => {
      crash.timer = undefined;
      this.#listener.restartDue(uid);
    };
    crash.timer = setTimeout(due, backoffMs(this.#world.timing, crash.count));
    this.#crashes.set(uid, crash);
  }

  /** Resolves when every call in flight has ended and been recorded. */
  async drain(): Promise<void> {
    this.#world.draining = true;
    clearTimeout(this.#starting);
    await Promise.all([...this.#running.values()].map((actor) => actor.finish()));
    await this.#world.events.flush();
  }

  stopAll(): void {
    clearTimeout(this.#starting);
    for (const { timer } of this.#crashes.values()) clearTimeout(timer);
    this.#crashes.clear();
    for (const uid of this.#running.keys()) this.#drop(uid);
  }

  #drop(uid: string): string | undefined {
    const actor = this.#running.get(uid);
    if (!actor) return undefined;
    const { key } = actor.subject.entry;
    this.#running.delete(uid);
    this.#uidAt.delete(key);
    actor.stop();
    return key;
  }

  #start(entry: Entry): void {
    const { uid, key, kind } = entry;
    const isFinalized = entry.deleting && !entry.hasFinalizer && !entry.record;
    if (
      this.#world.draining ||
      !entry.managed ||
      entry.gone ||
      isFinalized ||
      this.#uidAt.has(key) ||
      this.#crashes.get(uid)?.timer
    )
      return;
    // A kind whose CRD has just been installed is still being listed, and its rivals are not all known.
    if (!this.#world.servedOf(kind).coverage.covers(entry.metadata.namespace)) return;
    const actor = new ObjectActor(this.#world, entry, this.#listener);
    this.#running.set(uid, actor);
    this.#uidAt.set(key, uid);
    actor.start();
  }
}
