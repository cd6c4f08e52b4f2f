import { setMaxListeners } from 'node:events';
import { type Logger, pino } from 'pino';
import { isKubeError, messageOf } from '../kubernetes/errors.ts';
import { createEventRecorder, type EventRecorder } from '../kubernetes/events.ts';
import { isClusterScoped, qualifiedName } from '../kubernetes/resources.ts';
import type { KubeClient, ObjectMeta, ResourceType } from '../kubernetes/types.ts';
import type { Activity } from './activity.ts';
import type { Provider } from '../api/provider.ts';
import { Cache, type CacheListener } from './cache/cache.ts';
import { catchUp } from './cache/catch-up.ts';
import { FreshRead } from './cache/fresh-read.ts';
import { WatchScope } from './cache/watch-scope.ts';
import type { CachedObject } from './cache/cached-object.ts';
import { InstalledCrd } from './cache/installed-crd.ts';
import { ManagedNamespaces } from './cache/managed-namespaces.ts';
import { MetadataCache, type WatchSettings } from './cache/metadata-cache.ts';
import { DependencyIndex, indexKey } from './cache/dependency-index.ts';
import { HttpTransport } from './http/transport.ts';
import { KeyedMutex } from './http/keyed-mutex.ts';
import { ProviderSession } from './http/session.ts';
import { ActorGroups } from './lifecycle/actor-groups.ts';
import { WorkQueue } from './supervisor/work-queue.ts';
import type { Kind } from '../api/kind.ts';
import { outputsOf } from '../api/outputs.ts';
import { defaultTiming, type OperatorOptions, type Timing } from './options.ts';
import { parseSelector } from './selector.ts';

/** What the operator keeps for one kind. */
export interface KindRuntime {
  readonly kind: Kind;
  readonly session: ProviderSession;
  readonly watchScope: WatchScope;
  /** Compares the cache with a list from the API server, and corrects the cache. */
  readonly catchUp: FreshRead<void>;
  readonly definition: InstalledCrd;
}

export interface ManagerListener extends Pick<CacheListener, 'edited' | 'statusChanged' | 'gone'> {
  readonly wake: (uids: readonly string[]) => void;
  /** The sync state of a kind, or its CRD, has changed. */
  readonly syncChanged: (kind: Kind) => void;
}

/** Everything that the actors of one operator share: caches, provider sessions, and the Kubernetes client. */
export class Manager {
  readonly options: OperatorOptions;
  readonly timing: Timing;
  readonly kube: KubeClient;
  readonly log: Logger;
  readonly events: EventRecorder;
  readonly dependencies: DependencyIndex;
  readonly cache: Cache;
  readonly locks = new KeyedMutex();
  readonly workQueue: WorkQueue = new WorkQueue(() => this.cache.size);
  readonly actorGroups = new ActorGroups();
  readonly sessions = new Map<Provider, ProviderSession>();
  /** By the kind's name. */
  readonly kinds = new Map<string, KindRuntime>();
  readonly listeners = new Set<(activity: Activity) => void>();
  readonly signal: AbortSignal;
  readonly watching: WatchSettings;
  readonly namespaces: ManagedNamespaces;
  installation: string | undefined;
  /** Asked before every write. It checks the lease deadline each time. */
  isLeader: () => boolean = () => false;
  draining = false;
  readonly #shutdown = new AbortController();
  readonly #transport: HttpTransport;
  readonly #metadataCaches = new Map<string, MetadataCache>();
  readonly #listener: ManagerListener;

  /** Throws when the options are invalid. Calls nothing yet. */
  constructor(options: OperatorOptions, listener: ManagerListener) {
    this.options = options;
    const given = Object.entries(options.timing ?? {}).filter(([, value]) => value !== undefined);
    this.timing = { ...defaultTiming, ...Object.fromEntries(given) };
    this.kube = options.kube;
    this.log = options.log ?? pino({ enabled: false });
    this.installation = options.installation;
    this.signal = this.#shutdown.signal;
    setMaxListeners(0, this.signal);
    this.#listener = listener;
    this.#transport = new HttpTransport(options.fetch, this.timing.requestTimeoutMs, options.aroundCall);
    this.events = createEventRecorder({ client: this.kube, log: this.log });
    this.dependencies = new DependencyIndex(listener.wake);
    const namespaces = options.namespaces?.length ? options.namespaces : undefined;
    const selects = parseSelector(options.selector ?? '');
    this.cache = new Cache(this.dependencies, {
      ...listener,
      manages: (kind, object) =>
        this.namespaces.has(object.metadata.namespace ?? '') &&
        selects(object.metadata.labels) &&
        (kind.conventions?.handles?.(object, this.runtimeOf(kind).session.settings) ?? true),
      outOfOrder: (kind, metadata) => {
        this.refresh(kind, metadata).catch((error: unknown) => this.log.debug(messageOf(error)));
      },
    });
    this.watching = {
      client: this.kube,
      log: this.log,
      namespaces,
      confined: options.confined === true,
      watchTimeoutSeconds: this.timing.watchTimeoutSeconds,
      onRestart: ({ kind }) => this.tell({ type: 'watchRestart', kind }),
    };
    this.namespaces = new ManagedNamespaces(options.namespaceSelector, this.watching, () => {
      for (const kind of options.kinds) listener.syncChanged(kind);
    });
    this.namespaces.listeners.add(() => this.cache.reviewManaged());
    for (const kind of options.kinds) this.#addKind(kind);
  }

  /** It is known which namespaces are managed, and every kind has been listed or cannot be. */
  get synced(): boolean {
    if (this.namespaces.syncState !== 'synced') return false;
    return [...this.kinds.values()].every(
      (each) => each.definition.state !== 'reading' && each.watchScope.syncState !== 'listing',
    );
  }

  watch(): void {
    this.namespaces.watch(this.signal);
    for (const { watchScope } of this.kinds.values()) watchScope.start();
  }

  close(): void {
    this.#shutdown.abort(new Error('The operator stopped'));
    for (const { watchScope } of this.kinds.values()) watchScope.stop();
    this.workQueue.stop();
    this.events.stop();
    this.#transport.close();
  }

  tell(activity: Activity): void {
    for (const listener of this.listeners) {
      try {
        listener(activity);
      } catch (error) {
        this.log.error(`A listener failed: ${messageOf(error)}`);
      }
    }
  }

  runtimeOf({ type }: { readonly type: ResourceType }): KindRuntime {
    const kindRuntime = this.kinds.get(type.kind);
    if (!kindRuntime) throw new Error(`${type.kind} is not among the kinds that this operator was given`);
    return kindRuntime;
  }

  /** Starts watching the type when it is first asked for, so that rights are needed only for what is used. */
  metadataCache(type: ResourceType): MetadataCache {
    const name = qualifiedName(type);
    const metadataCache =
      this.#metadataCaches.get(name) ?? new MetadataCache(type, this.watching, this.dependencies, this.signal);
    this.#metadataCaches.set(name, metadataCache);
    return metadataCache;
  }

  /**
   * Brings the cache up to date with reads that start after `since`. They cover the kinds of the object's provider, and
   * the other kinds and the Secrets that its reconcile has looked up. A change wakes the readers, as the watch would.
   */
  async catchUpFor({ uid, kind }: CachedObject, since: number): Promise<void> {
    const keys = this.dependencies.keysOf(uid);
    const lookedUp = new Set(keys.map((key) => key.split('/', 1)[0]));
    const kinds = [...this.kinds.values()].filter(
      (other) => other.kind.provider === kind.provider || lookedUp.has(other.kind.type.kind),
    );
    await Promise.all([
      ...kinds.map((each) => each.catchUp.after(since)),
      ...[...this.#metadataCaches.values()].flatMap((cache) => keys.map((key) => cache.recheck(key, since))),
    ]);
  }

  /** Asks the API server about an object, and tells the cache. Resolves to whether it still exists. */
  async refresh(kind: Kind, metadata: ObjectMeta): Promise<boolean> {
    const before = this.cache.withUid(metadata.uid)?.object;
    const object = await this.kube.get(kind.type, metadata, { signal: this.signal }).catch((error: unknown) => {
      if (isKubeError(error, 'MissingResourceType')) return undefined;
      throw error;
    });
    if (object?.metadata.uid !== metadata.uid) {
      this.cache.remove(metadata.uid);
      return false;
    }
    const now = this.cache.withUid(metadata.uid)?.object;
    const isNewer = now && Number(object.metadata.resourceVersion) > Number(now.metadata.resourceVersion);
    if (now === before || isNewer) this.cache.applyRead(kind, object);
    return true;
  }

  #addKind(kind: Kind): void {
    const { provider, type } = kind;
    if (this.kinds.has(type.kind)) throw new Error(`Two of the operator's kinds are named ${type.kind}`);
    const outputTypes = outputsOf(kind).map((outputs) => qualifiedName(outputs.type));
    const repeated = outputTypes.find((name, index) => outputTypes.indexOf(name) !== index);
    if (repeated) throw new Error(`${type.kind} declares ${repeated} as outputs twice. List them all in one entry.`);
    if (isClusterScoped(type) && !this.namespaces.has(''))
      this.log.warn(`${type.kind} is cluster-scoped, so an operator that is given namespaces only reads its objects.`);
    const session =
      this.sessions.get(provider) ??
      new ProviderSession(provider, this.options.settings?.[provider.name], {
        transport: this.#transport,
        onActivity: (activity) => this.tell(activity),
        log: this.log,
        signal: this.signal,
        installation: () => this.installation ?? '',
      });
    this.sessions.set(provider, session);
    const watchScope = new WatchScope({
      ...this.watching,
      type,
      onObject: (object) => this.cache.applyWatchEvent(kind, object),
      onGone: ({ uid }, finalState) => this.cache.remove(uid, finalState),
      onChange: () => {
        this.#listener.syncChanged(kind);
        this.dependencies.wake(indexKey.kind(type.kind));
      },
      onRestart: () => this.watching.onRestart(type),
    });
    const definition = new InstalledCrd(type, this.watching, this.signal, () => this.#listener.syncChanged(kind));
    const listing = new FreshRead(() => catchUp(this, kind, watchScope.watched));
    this.kinds.set(type.kind, { kind, session, watchScope, catchUp: listing, definition });
  }
}
