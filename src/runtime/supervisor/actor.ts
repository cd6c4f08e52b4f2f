import { type ActorRefFrom, createActor, type SnapshotFrom } from 'xstate';
import type { Phase } from '../../../machines/lifecycle.types.ts';
import { messageOf } from '../../kubernetes/errors.ts';
import type { ObjectView } from '../activity.ts';
import { conditionsOf, type CachedObject, isReady } from '../cache/cached-object.ts';
import { type Binding, bindings, boundLifecycle } from '../lifecycle/bound-chart.ts';
import { stateName } from '../lifecycle/kind-context.ts';
import { turnMs } from '../lifecycle/delays.ts';
import { Reporter } from '../status/reporter.ts';
import { Subject } from '../lifecycle/subject.ts';
import type { Manager } from '../manager.ts';

type Snapshot = SnapshotFrom<typeof boundLifecycle>;

export interface ActorListener {
  readonly done: (uid: string) => void;
  readonly crashed: (uid: string) => void;
}

function phaseOf({ value }: Snapshot): Phase {
  if (typeof value === 'string') return value === 'Failed' ? 'Retrying' : value;
  if ('Pending' in value) return 'Pending';
  if ('Observing' in value) return 'Observing';
  if ('Creating' in value) return 'Creating';
  return 'Updating' in value ? 'Updating' : 'Deleting';
}

/** One object's lifecycle actor, with what stands behind it. */
export class ObjectActor implements Binding {
  readonly subject: Subject;
  readonly reporter: Reporter;
  nextLookAt: number | undefined;
  readonly #actor: ActorRefFrom<typeof boundLifecycle>;
  #state: string | undefined;
  #onQuiet: (() => void) | undefined;

  constructor(manager: Manager, cached: CachedObject, listener: ActorListener) {
    const subject = (this.subject = new Subject(manager, cached));
    this.reporter = new Reporter(subject);
    const input = { turnMs: turnMs(subject) };
    subject.urgent = input.turnMs === 0;
    this.nextLookAt = Date.now() + input.turnMs;
    this.#actor = createActor(boundLifecycle, { input, inspect: manager.options.inspect?.(cached.object) });
    bindings.set(this.#actor.system, this);
    this.#actor.subscribe({
      next: (snapshot) => this.#follow(snapshot, listener),
      error: (error) => {
        subject.say('error', `Its actor crashed, and will be restarted: ${messageOf(error)}`, 'ActorCrashed');
        this.#onQuiet?.();
        listener.crashed(cached.uid);
      },
    });
  }

  get view(): ObjectView {
    const { subject } = this;
    const snapshot = this.#actor.getSnapshot();
    const { references, changes, procedure, state } = subject;
    // On Node 20, a spread here would make each view many times slower to build.
    const { kind, namespace, name, uid } = subject.name;
    return {
      kind,
      namespace,
      name,
      uid,
      phase: phaseOf(snapshot),
      state,
      ready: isReady(subject.kind, subject.cached.object),
      cause: snapshot.context.cause,
      conditions: conditionsOf(subject.cached.object),
      references,
      changes,
      procedure,
      nextLookAt: this.nextLookAt !== undefined && this.nextLookAt > Date.now() ? this.nextLookAt : undefined,
    };
  }

  start(): void {
    this.#actor.start();
  }

  send(type: 'CHANGED' | 'GONE'): void {
    if (this.#actor.getSnapshot().status === 'active') this.#actor.send({ type });
  }

  /** Resolves once no write is under way and the chart has stopped. A call is never abandoned. */
  async finish(): Promise<void> {
    this.subject.leaving = true;
    const snapshot = this.#actor.getSnapshot();
    if (snapshot.status === 'active' && snapshot.hasTag('writing')) {
      await new Promise<void>((resolve) => {
        const earlier = this.#onQuiet;
        this.#onQuiet = () => {
          earlier?.();
          resolve();
        };
      });
    }
    this.#actor.stop();
    await this.reporter.written;
  }

  stop(): void {
    const { subject } = this;
    this.#actor.stop();
    this.reporter.stop();
    subject.stop();
    this.#onQuiet?.();
    subject.manager.tell({
      type: 'transition',
      object: subject.name,
      from: this.#state,
      to: undefined,
      cause: undefined,
    });
  }

  async #rest(): Promise<void> {
    const { subject, reporter } = this;
    subject.rest();
    await reporter.written;
    if (this.#state === 'Idle' && !reporter.written) subject.dropSignal();
  }

  #follow(snapshot: Snapshot, listener: ActorListener): void {
    const { subject } = this;
    const [from, to] = [this.#state, stateName(snapshot.value)];
    if (from !== to) {
      this.#state = subject.state = to;
      const { cause } = snapshot.context;
      if (subject.manager.listeners.size > 0)
        subject.manager.tell({ type: 'transition', object: subject.name, from, to, cause });
      subject.say('debug', cause?.message ?? 'Entered a state', cause?.reason);
      if (to === 'Deleting.Releasing') this.reporter.stop();
      if (to === 'Idle') void this.#rest();
    }
    if (!snapshot.hasTag('writing')) this.#onQuiet?.();
    if (snapshot.status === 'done') listener.done(subject.cached.uid);
  }
}
