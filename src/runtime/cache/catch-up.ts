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
const WATCH_WAIT_MS = 2000;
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
  readonly #read = new FreshRead(() => this.#catchUp());
  /** What the watch had delivered when the latest catch-up began, and when that catch-up ended. */
  #latest = { version: 0, endedAt: -Infinity };

  constructor(manager: Manager, kind: Kind, watchScope: WatchScope) {
    this.#manager = manager;
    this.#kind = kind;
    this.#watchScope = watchScope;
  }

  /** Resolves when the cache has every change that was made before `since`, on the monotonic clock. */
  after(since: number): Promise<void> {
    return this.#read.after(since);
  }

  async #catchUp(): Promise<void> {
    const { deliveredVersion: version, watched } = this.#watchScope;
    const isLarge = this.#manager.cache.byIndex(indexKey.kind(this.#kind.type.kind)).size > PAGE_SIZE;
    const keepsChanging = version > this.#latest.version && performance.now() - this.#latest.endedAt < LONGEST_PAUSE_MS;
    if (isLarge && keepsChanging && (await this.#watchReachesServer(version))) await this.#deferredEventsApplied();
    else await compareWithList(this.#manager, this.#kind, watched);
    this.#latest = { version, endedAt: performance.now() };
  }

  /** False if the watch is too slow, or if the server is behind it, as it is after a restore of etcd. */
  async #watchReachesServer(delivered: number): Promise<boolean> {
    const { kube, signal } = this.#manager;
    const [namespace] = this.#watchScope.watched;
    const page = await kube.list(this.#kind.type, { namespace, metadataOnly: true, limit: 1, signal });
    const current = Number(page.resourceVersion);
    const hasReached = (): boolean => this.#watchScope.deliveredVersion >= current;
    const deadline = performance.now() + WATCH_WAIT_MS;
    while (!hasReached() && performance.now() < deadline) await sleep(WATCH_POLL_MS);
    return current >= delivered && hasReached();
  }

  /** The cache holds back the watch's events for an object while we write that object. */
  async #deferredEventsApplied(): Promise<void> {
    const { cache, locks } = this.#manager;
    const behind = [...cache.byIndex(indexKey.kind(this.#kind.type.kind))].filter(({ deferred }) => deferred?.length);
    await Promise.all(behind.map(({ uid }) => locks.run(uid, async () => {})));
  }
}
