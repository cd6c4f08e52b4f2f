import type { Logger } from 'pino';
import { type Informer, type InformerOptions, startInformer } from '../../kubernetes/informer.ts';
import { isClusterScoped, qualifiedName } from '../../kubernetes/resources.ts';
import type { KubeClient, ResourceType } from '../../kubernetes/types.ts';

export interface WatchScopeOptions extends Pick<InformerOptions, 'onObject' | 'onGone' | 'watchTimeoutSeconds'> {
  readonly client: KubeClient;
  readonly type: ResourceType;
  readonly metadataOnly?: boolean;
  readonly log: Logger;
  /** When given, it falls back to single namespaces if it may not watch the cluster, or is `confined`. */
  readonly namespaces: readonly string[] | undefined;
  readonly confined: boolean;
  /** The sync state of some namespace has changed. */
  readonly onChange: () => void;
  readonly onRestart: () => void;
}

/** Whether the cache has all the objects of a namespace. `missing`: the type has no CRD, so there are no objects. */
export type SyncState = 'listing' | 'synced' | 'missing' | { readonly denied: string };

interface Watch {
  syncState: SyncState;
  readonly informer: Informer;
}

const CLUSTER = '';

/** Watches one type: across the cluster where that is allowed, and otherwise in each namespace that is asked about. */
export class WatchScope {
  readonly #options: WatchScopeOptions;
  readonly #watches = new Map<string, Watch>();
  #stopped = false;

  constructor(options: WatchScopeOptions) {
    this.#options = isClusterScoped(options.type) ? { ...options, namespaces: undefined } : options;
  }

  start(): void {
    const { namespaces, confined } = this.#options;
    for (const namespace of namespaces && confined ? namespaces : [CLUSTER]) this.#watch(namespace);
  }

  /** Starts a watch on a namespace that has none. */
  syncStateIn(namespace: string): SyncState {
    return (
      (this.#watches.get(CLUSTER) ?? this.#watches.get(namespace) ?? this.#watch(namespace))?.syncState ?? 'listing'
    );
  }

  covers(namespace: string): boolean {
    return (this.#watches.get(CLUSTER) ?? this.#watches.get(namespace))?.syncState === 'synced';
  }

  /** The worst sync state among the namespaces that the operator manages. */
  get syncState(): SyncState {
    const states = (this.#options.namespaces ?? [CLUSTER]).map((namespace) => this.syncStateIn(namespace));
    return (
      states.find((syncState) => syncState === 'listing') ??
      states.find((syncState) => syncState !== 'synced') ??
      'synced'
    );
  }

  /** Some namespace that was asked about has had neither a complete list nor a refusal yet. */
  get isListing(): boolean {
    return [...this.#watches.values()].some(({ syncState }) => syncState === 'listing');
  }

  /** The namespaces that are being watched. `undefined` stands for the whole cluster. */
  get watched(): (string | undefined)[] {
    return [...this.#watches].flatMap(([namespace, { syncState }]) =>
      syncState === 'synced' ? [namespace === CLUSTER ? undefined : namespace] : [],
    );
  }

  stop(): void {
    this.#stopped = true;
    for (const { informer } of this.#watches.values()) informer.stop();
  }

  #watch(namespace: string): Watch | undefined {
    if (this.#stopped) return undefined;
    const { namespaces, metadataOnly, onChange, onObject, log, type } = this.#options;
    const mayFallBack = namespace === CLUSTER && namespaces !== undefined;
    const setSyncState = (syncState: SyncState): void => {
      const changed =
        typeof syncState === 'string' ? watch.syncState !== syncState : typeof watch.syncState === 'string';
      watch.syncState = syncState;
      if (changed) onChange();
    };
    const watch: Watch = {
      syncState: 'listing',
      informer: startInformer({
        ...this.#options,
        scope: { namespace: namespace === CLUSTER ? undefined : namespace, metadataOnly },
        // An operator that was given namespaces may lack the right to watch the cluster, so that is not logged.
        log: mayFallBack ? log.child({}, { level: 'error' }) : log,
        onObject: (object) => {
          if (watch.syncState !== 'synced') watch.syncState = 'listing';
          onObject(object);
        },
        onSynced: () => setSyncState('synced'),
        onMissing: () => {
          if (mayFallBack)
            log.warn(
              `The CRD ${qualifiedName(type)} is not installed. Its kind waits for: stateward crds | kubectl apply --server-side -f -`,
            );
          setSyncState('missing');
        },
        onFailure: (error) => {
          if (error.status !== 403 || watch.syncState === 'synced') {
            if (mayFallBack) log.warn(error.message);
            return;
          }
          if (!mayFallBack) return setSyncState({ denied: error.message });
          log.info(`Not allowed to watch ${qualifiedName(type)} across the cluster, so watching single namespaces.`);
          watch.informer.stop();
          this.#watches.delete(CLUSTER);
          for (const each of namespaces) this.#watch(each);
          onChange();
        },
      }),
    };
    this.#watches.set(namespace, watch);
    return watch;
  }
}
