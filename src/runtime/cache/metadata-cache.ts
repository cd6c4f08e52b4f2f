import type { KubeClient, KubeObject, ObjectKey, ResourceType } from '../../kubernetes/types.ts';
import { Failure } from '../../api/failure.ts';
import { WatchScope, type WatchScopeOptions } from './watch-scope.ts';
import { FreshRead } from './fresh-read.ts';
import { Multimap } from './multimap.ts';
import { type DependencyIndex, indexKey } from './dependency-index.ts';

/** On an output: its owner in the same namespace, as `Kind/name`. A name survives a restore, where a uid would not. */
export const OWNER = 'stateward.dev/owner';

const SWEEP_MS = 60_000;
/** Stands in for the resourceVersion of an object that does not exist. */
const ABSENT = 'absent';

interface Fetched {
  readonly key: ObjectKey;
  readonly object: Promise<KubeObject | undefined>;
  /** Absent until the object has arrived. */
  version?: string;
  recheck?: FreshRead<void>;
}

const versionOf = (object: KubeObject | undefined): string => object?.metadata.resourceVersion ?? ABSENT;

export type WatchSettings = Pick<WatchScopeOptions, 'log' | 'namespaces' | 'confined' | 'watchTimeoutSeconds'> & {
  readonly client: KubeClient;
  readonly onRestart: (type: ResourceType) => void;
};

/**
 * Objects of a type that is not one of our kinds: Secrets, and outputs. Only their metadata is watched. A whole
 * object is fetched when it is asked for, and kept only while some object's latest reconcile has read it.
 */
export class MetadataCache {
  readonly #type: ResourceType;
  readonly #client: KubeClient;
  readonly #dependencies: DependencyIndex;
  readonly #signal: AbortSignal;
  readonly #watchScope: WatchScope;
  readonly #fetched = new Map<string, Fetched>();
  readonly #lists = new Map<string, Promise<readonly KubeObject[]>>();
  readonly #ownerOf = new Map<string, string>();
  readonly #owned = new Multimap<string>();
  /** Keys that we are writing, each with the latest version that the watch has shown meanwhile. */
  readonly #writing = new Map<string, string | undefined>();
  #waiting: (() => void)[] = [];

  constructor(type: ResourceType, settings: WatchSettings, dependencies: DependencyIndex, signal: AbortSignal) {
    this.#type = type;
    this.#client = settings.client;
    this.#dependencies = dependencies;
    this.#signal = signal;
    const resume = (): void => this.#waiting.splice(0).forEach((each) => each());
    this.#watchScope = new WatchScope({
      ...settings,
      type,
      metadataOnly: true,
      onObject: ({ metadata: { namespace = '', name, annotations, resourceVersion } }) => {
        this.#indexOwner(namespace, name, annotations?.[OWNER]);
        this.#changed(this.#keyOf(namespace, name), resourceVersion);
      },
      onGone: ({ namespace = '', name }) => {
        this.#indexOwner(namespace, name, undefined);
        this.#changed(this.#keyOf(namespace, name), ABSENT);
      },
      onChange: resume,
      onRestart: () => settings.onRestart(type),
    });
    this.#watchScope.start();
    const sweeper = setInterval(() => {
      this.#lists.clear();
      for (const key of this.#fetched.keys()) if (!dependencies.has(key)) this.#fetched.delete(key);
    }, SWEEP_MS).unref();
    signal.addEventListener('abort', () => {
      clearInterval(sweeper);
      this.#watchScope.stop();
      resume();
    });
  }

  /** Resolves to false when the type has no CRD. */
  async synced(namespace: string): Promise<boolean> {
    for (;;) {
      this.#signal.throwIfAborted();
      const syncState = this.#watchScope.syncStateIn(namespace);
      if (typeof syncState === 'object') throw Failure.wait(syncState.denied, { reason: 'Forbidden' });
      if (syncState !== 'listing') return syncState === 'synced';
      await new Promise<void>((resolve) => this.#waiting.push(resolve));
    }
  }

  /** A later change wakes the reader. */
  async read(namespace: string, name: string, reader: string): Promise<KubeObject | undefined> {
    if (!(await this.synced(namespace))) return undefined;
    const key = this.#keyOf(namespace, name);
    this.#dependencies.add(key, reader);
    const known = this.#fetched.get(key);
    if (known) return known.object;
    const fetching: Fetched = {
      key: { namespace, name },
      object: this.#client.get(this.#type, { namespace, name }, { signal: this.#signal }),
    };
    this.#fetched.set(key, fetching);
    try {
      const object = await fetching.object;
      fetching.version = versionOf(object);
      return object;
    } catch (error) {
      if (this.#fetched.get(key) === fetching) this.#fetched.delete(key);
      throw error;
    }
  }

  /** Asks the API server about the object under an index key, if it is cached here. A change wakes its readers. */
  async recheck(key: string, since: number): Promise<void> {
    const known = this.#fetched.get(key);
    if (!known) return;
    known.recheck ??= new FreshRead(async () => {
      this.#changed(key, versionOf(await this.#client.get(this.#type, known.key, { signal: this.#signal })));
    });
    await known.recheck.after(since);
  }

  /** Whole objects by label. One list serves all who ask within a minute, as every object does at a takeover. */
  matching(namespace: string, labelSelector: string): Promise<readonly KubeObject[]> {
    const key = `${namespace} ${labelSelector}`;
    const known = this.#lists.get(key);
    if (known) return known;
    const list = this.#client
      .list(this.#type, { namespace, labelSelector, signal: this.#signal })
      .then(({ items }) => items);
    this.#lists.set(key, list);
    list.catch(() => this.#lists.delete(key));
    return list;
  }

  /** The names of the outputs that carry this owner's mark. */
  ownedBy(namespace: string, owner: string): readonly string[] {
    return [...this.#owned.get(`${namespace}/${owner}`)];
  }

  /** Runs a write, which returns the object that it left. It wakes the object's readers, except the writer. */
  async write(
    namespace: string,
    name: string,
    writer: string,
    call: () => Promise<KubeObject | undefined>,
  ): Promise<void> {
    const key = this.#keyOf(namespace, name);
    this.#writing.set(key, undefined);
    this.#fetched.delete(key);
    let version: string | undefined;
    try {
      const object = await call();
      version = versionOf(object);
      if (object) this.#fetched.set(key, { key: { namespace, name }, object: Promise.resolve(object), version });
      this.#indexOwner(namespace, name, object?.metadata.annotations?.[OWNER]);
      this.#dependencies.wake(key, writer);
    } finally {
      const watched = this.#writing.get(key);
      this.#writing.delete(key);
      if (watched !== undefined && watched !== version) this.#changed(key, watched);
    }
  }

  #keyOf(namespace: string, name: string): string {
    return indexKey.object(this.#type.kind, namespace, name);
  }

  /** Versions are only compared for equality, because a restore of etcd sets them back. */
  #changed(key: string, version: string): void {
    if (this.#writing.has(key)) return void this.#writing.set(key, version);
    if (version === this.#fetched.get(key)?.version) return;
    this.#fetched.delete(key);
    this.#dependencies.wake(key);
  }

  #indexOwner(namespace: string, name: string, owner: string | undefined): void {
    const key = `${namespace}/${name}`;
    const before = this.#ownerOf.get(key);
    if (before === owner) return;
    if (before !== undefined) this.#owned.delete(`${namespace}/${before}`, name);
    if (owner === undefined) return void this.#ownerOf.delete(key);
    this.#ownerOf.set(key, owner);
    this.#owned.add(`${namespace}/${owner}`, name);
  }
}
