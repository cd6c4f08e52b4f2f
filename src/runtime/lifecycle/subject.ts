import { setMaxListeners } from 'node:events';
import type { Logger } from 'pino';
import type { ObjectName } from '../activity.ts';
import type { Connection } from '../../api/context.ts';
import type { Moment, Report, StatusPart } from '../../api/conventions.ts';
import type { Http } from '../../api/http.ts';
import type { Change, Receipt } from '../../api/observation.ts';
import type { CachedObject } from '../cache/cached-object.ts';
import type { Ticket } from '../http/gate.ts';
import type { Caller } from '../http/provider-client.ts';
import { redact } from '../redact.ts';
import type { Kind } from '../../api/kind.ts';
import type { KindRuntime, Manager } from '../manager.ts';
import type { Pass } from './pass.ts';
import {
  assertLeading,
  type MetadataUpdate,
  metadataPatch,
  patchObject,
  Superseded,
} from '../record/metadata-patch.ts';

const DEFAULT_SETTLE_MS = 10_000;
const MAX_MESSAGE_LENGTH = 2000;
const MAX_CREDENTIAL_SOURCES = 64;

const usualEvents: Partial<Record<Moment, string>> = {
  created: 'Created',
  adopted: 'Adopted',
  updated: 'Updated',
  drifted: 'DriftDetected',
  vanished: 'ResourceVanished',
  deleted: 'Deleted',
  kept: 'ResourceKept',
};

/** The mutating requests of the step that is running. */
export interface Mutations {
  /** Those that the provider may have acted on, or is acting on. */
  effective?: number;
  lastWasEffective?: boolean;
  /** Throws to call the step off, until it has had an effect. */
  readonly stillWanted?: () => void;
}

/** An update that the provider accepted, and that has not been seen to take effect. */
export interface SentUpdate {
  readonly digests: readonly string[];
  readonly generation: number | undefined;
  readonly partial: boolean;
  /** Absent once the provider has been seen working on it. */
  at: number | undefined;
  /** How often in a row these same changes were sent. */
  readonly times: number;
}

/**
 * What one actor knows beyond its chart. Specs, clients and credentials live here and never in the actor's context,
 * which inspectors can see. All of it may be lost at any moment: the object and the provider say where we are.
 */
export class Subject implements Caller {
  readonly manager: Manager;
  readonly cached: CachedObject;
  readonly kind: Kind;
  readonly served: KindRuntime;
  readonly startedAt = performance.now();
  readonly http: Http;
  /** The chart's state, such as `Creating.Calling`. */
  state = 'Pending';
  urgent = true;
  tickets: Set<Ticket> | undefined;
  /** Present while a routine pass waits at the workQueue. */
  skipLine: (() => void) | undefined;
  /** When it last got through a gate's queue or a write of its record. Infinite while it waits for either. */
  queuedUntil = -Infinity;
  pass: Pass | undefined;
  /** The revision and generation that the latest pass read. */
  revision = 0;
  generation: number | undefined;
  /** Present only while the chart is in a state that may mutate. */
  mutations: Mutations | undefined;
  /** Whether the kind calls through `http`, so that the runtime sees what it sends. */
  usesHttp = false;
  /** Another operator had the object last, and its outputs have not been looked through yet. */
  takesOver: boolean;
  /** Its actor is about to be stopped. */
  leaving = false;
  /** For deletion only: a namespace that is being deleted may lose its Secrets first. */
  lastClient: Connection | undefined;
  /** When it last asked for our finalizer to be added. */
  finalizerAskedAt: number | undefined;
  /** When the latest create that may have had an effect ended. */
  createEndedAt: number | undefined;
  /** The provider confirmed that create, and the resource has not been seen to equal the spec since. */
  justCreated = false;
  /** The resource has been seen, or its create confirmed. */
  confirmed = false;
  /** What the provider answered and the record does not hold yet. */
  receipt: Receipt | undefined;
  /** Creates that the provider confirmed since the resource was last seen, or the object edited. */
  unseenCreates = 0;
  /** Updates since the resource last equalled the spec, or the object backed off. */
  updates = 0;
  /** The generation that the resource was last seen to equal. */
  converged: number | undefined;
  /** Something that it depends on has changed since then, so a difference need not be drift. */
  woken = false;
  wakePending = false;
  sentUpdate: SentUpdate | undefined;
  deleteEndedAt: number | undefined;
  /** When the latest pass read that its object is being deleted. */
  deletionSeenAt: number | undefined;
  /** When deletion first found something of the resource that a read with the spec did not. */
  remainsSeenAt: number | undefined;
  published: StatusPart | undefined;
  recheckMs: number | undefined;
  changes: readonly Change[] = [];
  references: readonly string[] = [];
  procedure: { readonly chart: string; readonly state: string } | undefined;
  #life: AbortController | undefined;
  #credentials: Map<string, readonly string[]> | undefined;
  #log: Logger | undefined;

  constructor(manager: Manager, cached: CachedObject) {
    this.manager = manager;
    this.cached = cached;
    this.kind = cached.kind;
    this.takesOver = cached.inherited;
    this.served = manager.runtimeOf(cached.kind);
    this.http = (request) => {
      this.usesHttp = true;
      this.tickets ??= new Set();
      return this.served.session.client.call(this, request);
    };
  }

  /** Aborts when the actor stops or crashes. XState's own signal does not abort on a crash. */
  get signal(): AbortSignal {
    if (!this.#life) setMaxListeners(0, (this.#life = new AbortController()).signal);
    return this.#life.signal;
  }

  get name(): ObjectName {
    const { namespace, name, uid } = this.cached.metadata;
    return { kind: this.kind.type.kind, namespace, name, uid };
  }

  /** For the kind's own lines. The runtime's go through `say`. */
  get log(): Logger {
    return (this.#log ??= this.manager.log.child(this.name));
  }

  get settleMs(): number {
    return this.manager.timing.settleMs ?? this.kind.settleMs ?? DEFAULT_SETTLE_MS;
  }

  stop(): void {
    this.leaving = true;
    this.cached.admittedAt = -Infinity;
    (this.#life ??= new AbortController()).abort(stopped);
    this.manager.dependencies.forget(this.cached.uid);
  }

  /** Lets go of what only a pass needs. */
  rest(): void {
    this.urgent = false;
    this.pass = this.procedure = this.tickets = this.#log = undefined;
  }

  /** Only while no call is under way. The next one gets a new signal. */
  dropSignal(): void {
    if (!this.#life?.signal.aborted) this.#life = undefined;
  }

  /** Moves its calls ahead of routine work. */
  hurry(): void {
    this.urgent = true;
    this.skipLine?.();
    for (const ticket of this.tickets ?? []) ticket.promote();
  }

  assertCurrent(): void {
    if (this.cached.revision !== this.revision) throw new Superseded('The object changed during the pass.');
    this.assertStaying();
  }

  assertStaying(): void {
    if (this.manager.draining || this.leaving) throw new Superseded('Its actor is stopping.');
  }

  queued(turn: Promise<void>): void {
    const through = (): void => void (this.queuedUntil = performance.now());
    this.queuedUntil = Infinity;
    turn.then(through, through);
  }

  permit(mutating: boolean): void {
    if (!mutating) return;
    if (!this.mutations) throw new TypeError(`${this.kind.type.kind} made a mutating call while ${this.state}.`);
    assertLeading(this.manager);
    // The call may have waited at the gate. Once a step has had an effect, though, it is never abandoned.
    const { effective = 0, stillWanted } = this.mutations;
    if (effective === 0) {
      this.assertCurrent();
      stillWanted?.();
    }
    this.mutations.effective = effective + 1;
  }

  mutated(mayHaveActed: boolean): void {
    if (!this.mutations) return;
    if (!mayHaveActed) this.mutations.effective = (this.mutations.effective ?? 1) - 1;
    this.mutations.lastWasEffective = mayHaveActed;
  }

  /** Writes the record and the finalizer. `books` is asked again after a conflict, and may throw to give up. */
  save(books: () => MetadataUpdate): Promise<void> {
    const saved: Promise<void> = patchObject(this.manager, this.cached, this.signal, () => {
      const wanted = books();
      if (wanted.finalizer && !this.cached.hasFinalizer && !this.cached.deleting)
        this.finalizerAskedAt = performance.now();
      const patch = metadataPatch(this.cached, wanted);
      if (patch) this.queued(saved);
      return patch;
    });
    return saved;
  }

  /** Keeps credentials out of this object's messages. `source` names one version of what holds them. */
  hide(source: string, credentials: readonly string[]): void {
    if (credentials.length === 0) return;
    const sources = (this.#credentials ??= new Map());
    sources.delete(source);
    sources.set(source, credentials);
    const [oldest = ''] = sources.keys();
    if (sources.size > MAX_CREDENTIAL_SOURCES) sources.delete(oldest);
  }

  /** Makes a text fit to show: without credentials, and bounded. */
  clean(text: string): string {
    const read = [...(this.#credentials?.values() ?? [])].flat();
    const safe = redact(text, [...this.served.session.credentials, ...this.cached.survey.credentials, ...read]);
    return safe.length > MAX_MESSAGE_LENGTH ? `${safe.slice(0, MAX_MESSAGE_LENGTH - 3)}...` : safe;
  }

  say(level: 'debug' | 'info' | 'warn' | 'error', message: string, reason?: string): void {
    const { log } = this.manager;
    if (log.isLevelEnabled(level)) log[level]({ ...this.name, state: this.state, reason }, this.clean(message));
  }

  event(type: 'Normal' | 'Warning', reason: string, message: string): void {
    if (this.signal.aborted) return;
    const source = this.kind.conventions?.eventSource ?? 'stateward';
    this.manager.events.record(this.cached.object, { type, reason, message: this.clean(message), source });
  }

  /** Records the Event that the kind's conventions give a moment, if any. */
  announce(moment: Moment, message: string, report?: Report): void {
    const usual = moment === 'failed' ? (report?.ownReason ?? report?.reason) : usualEvents[moment];
    const reason = this.kind.conventions?.event?.(moment, report) ?? usual;
    const isWarning =
      ['failed', 'drifted', 'vanished'].includes(moment) ||
      (report?.failed !== undefined && report.reason !== 'DependencyNotReady');
    if (!report && usual) this.say(isWarning ? 'warn' : 'info', message, usual);
    if (reason) this.event(isWarning ? 'Warning' : 'Normal', reason, message);
  }
}

const stopped = new Error('The actor stopped');
