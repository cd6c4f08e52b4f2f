/** A watch can fall silent without ending. Before a call that destroys, the cache must be shown to have missed nothing. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Kind } from '../../api/kind.ts';
import type { Manager } from '../manager.ts';
import { compareWithList, PAGE_SIZE } from './compare-with-list.ts';
import { indexKey } from './dependency-index.ts';
import { FreshRead } from './fresh-read.ts';
import type { WatchScope } from './watch-scope.ts';

/** After a longer pause, etcd could have been restored and have passed its old resourceVersion unnoticed. */
const LONGEST_PAUSE_MS = 60_000;
const LONGEST_SILENCE_MS = 500;
const WATCH_POLL_MS = 10;

/**
 * Brings the cache of one kind up to date. The sure way is a list, which takes long if the kind has many objects.
 * While those keep changing, as in a mass deletion, it is enough after one list to ask the API server for its current
 * resourceVersion, and to see the watch deliver that version, because a watch delivers changes in order.
 */
export class CatchUp {
  readonly #manager: Manager;
  readonly #kind: Kind;
  readonly #watchScope: WatchScope;
  readonly #list = new FreshRead(() => this.#compareWithList());
  /**
   * The next read starts without waiting for the watch to deliver this one's version. In a mass deletion, the changes
   * that move the watch on come from the deletions themselves, so it would fall silent if all of them waited.
   */
  readonly #versionRead = new FreshRead(async () => ({ isDelivered: this.#watchDelivers(await this.#readVersion()) }));
  /** When the API server was last seen to have the history that the cache has. */
  #comparedAt = -Infinity;

  constructor(manager: Manager, kind: Kind, watchScope: WatchScope) {
    this.#manager = manager;
    this.#kind = kind;
    this.#watchScope = watchScope;
  }

  /** Resolves when the cache has every change that was made before `since`, on the monotonic clock. */
  async after(since: number): Promise<void> {
    const isLarge = this.#manager.cache.byIndex(indexKey.kind(this.#kind.type.kind)).size > PAGE_SIZE;
    const read = isLarge && this.#isComparisonRecent ? await this.#versionRead.after(since) : undefined;
    if (!(await read?.isDelivered)) await this.#list.after(since);
  }

  get #isComparisonRecent(): boolean {
    return performance.now() - this.#comparedAt < LONGEST_PAUSE_MS;
  }

  async #compareWithList(): Promise<void> {
    await compareWithList(this.#manager, this.#kind, this.#watchScope.watched);
    this.#comparedAt = performance.now();
  }

  /** A server that is behind the watch has been restored from a backup. This then returns nothing until the next list. */
  async #readVersion(): Promise<number | undefined> {
    const { kube, signal } = this.#manager;
    const { deliveredVersion, watched } = this.#watchScope;
    const page = await kube.list(this.#kind.type, { namespace: watched[0], metadataOnly: true, limit: 1, signal });
    const version = Number(page.resourceVersion);
    const hasSameHistory = this.#isComparisonRecent && version >= deliveredVersion;
    this.#comparedAt = hasSameHistory ? performance.now() : -Infinity;
    return hasSameHistory ? version : undefined;
  }

  /** False if the watch falls silent before it has delivered the version. */
  async #watchDelivers(version: number | undefined): Promise<boolean> {
    if (version === undefined) return false;
    let heardAt = performance.now();
    while (this.#watchScope.deliveredVersion < version) {
      if (performance.now() - heardAt > LONGEST_SILENCE_MS) return false;
      const before = this.#watchScope.deliveredVersion;
      await sleep(WATCH_POLL_MS);
      if (this.#watchScope.deliveredVersion !== before) heardAt = performance.now();
    }
    await this.#deferredEventsApplied();
    return true;
  }

  /** The cache holds back the watch's events for an object while we write that object. */
  async #deferredEventsApplied(): Promise<void> {
    const { cache, locks } = this.#manager;
    const behind = [...cache.byIndex(indexKey.kind(this.#kind.type.kind))].filter(({ deferred }) => deferred?.length);
    await Promise.all(behind.map(({ uid }) => locks.run(uid, async () => {})));
  }
}
