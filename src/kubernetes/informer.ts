import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { createActor, fromPromise } from 'xstate';
import type { PageResult, FailureOutcome, WatchResult } from '../../machines/informer.ts';
import { informerMachine } from '../../machines/informer.ts';
import { isKubeError, KubeError, messageOf } from './errors.ts';
import { qualifiedName } from './resources.ts';
import type { KubeClient, KubeObject, ResourceType, Scope } from './types.ts';

const PAGE_SIZE = 500;
/** Watches are short, so that a connection that has silently stopped delivering events is noticed within this time. */
const DEFAULT_WATCH_SECONDS = 60;
/** A watch that ends sooner than this counts as a failure, so that watches are not restarted in a tight loop. */
const SHORTEST_USEFUL_WATCH_MS = 500;
/** The server times a watch by its own clock, which may run a little faster than ours. */
const CLOCK_TOLERANCE_MS = 100;

export interface LastKnown {
  readonly namespace: string | undefined;
  readonly name: string;
  readonly uid: string;
}

export interface InformerOptions {
  readonly client: KubeClient;
  readonly type: ResourceType;
  readonly scope?: Scope | undefined;
  readonly log: Logger;
  /**
   * The longest timeout of one watch. Each watch gets a random timeout between three quarters of this and all of it.
   */
  readonly watchTimeoutSeconds?: number | undefined;
  /** An object is new or has changed. */
  readonly onObject: (object: KubeObject) => void;
  /**
   * An object was deleted, or no longer matches the scope's selectors. `finalState` is absent if the watch missed that,
   * in which case the object may also have changed before it went.
   */
  readonly onGone: (lastKnown: LastKnown, finalState: KubeObject | undefined) => void;
  /** Called after the first complete list has been delivered, and after each later one. */
  readonly onSynced?: () => void;
  /** The CRD is not installed. Called once until the next `onSynced`. Known objects are not reported gone. */
  readonly onMissing?: () => void;
  /** A list or watch failed, and will be tried again. The informer logs it. */
  readonly onFailure?: (error: KubeError) => void;
  /** A watch ended, for whatever reason, and another will follow. */
  readonly onRestart?: () => void;
}

export interface Informer {
  /** No handler is called afterwards. */
  readonly stop: () => void;
}

interface KnownObject {
  readonly uid: string;
  resourceVersion: string;
  /** The value of `listNumber` when the object was last seen. An object that a new list did not show is gone. */
  listNumber: number;
}

const keyOf = ({ metadata }: KubeObject): string => `${metadata.namespace ?? ''}/${metadata.name}`;

/**
 * Lists and watches one resource type. It keeps only the uid and the resourceVersion of each object. An error that a
 * handler throws is logged, and does not stop the informer.
 */
export function startInformer(options: InformerOptions): Informer {
  const { client, type, scope, watchTimeoutSeconds = DEFAULT_WATCH_SECONDS } = options;
  const log = options.log.child({ resource: qualifiedName(type) });
  const known = new Map<string, KnownObject>();
  let undelivered: readonly KubeObject[] = [];
  let listNumber = 0;
  let isStopped = false;
  let isMissing = false;
  let loggedFailure: string | undefined;

  function notify(handler: (() => void) | undefined): void {
    try {
      if (!isStopped) handler?.();
    } catch (error) {
      log.error({ err: error }, 'An informer handler failed');
    }
  }

  function forget(key: string, { uid }: KnownObject, finalState?: KubeObject): void {
    known.delete(key);
    const slash = key.indexOf('/');
    const lastKnown = { namespace: key.slice(0, slash) || undefined, name: key.slice(slash + 1), uid };
    notify(() => options.onGone(lastKnown, finalState));
  }

  function deliver(object: KubeObject): void {
    const key = keyOf(object);
    const { uid, resourceVersion } = object.metadata;
    const before = known.get(key);
    if (before?.uid === uid) {
      before.listNumber = listNumber;
      if (before.resourceVersion === resourceVersion) return;
      before.resourceVersion = resourceVersion;
    } else {
      if (before) forget(key, before);
      known.set(key, { uid, resourceVersion, listNumber });
    }
    notify(() => options.onObject(object));
  }

  function classifyFailure(thrown: unknown): FailureOutcome {
    const error = isKubeError(thrown) ? thrown : new KubeError(0, 'Unknown', messageOf(thrown));
    if (isStopped) return 'failed';
    if (error.status === 410 || error.reason === 'ResourceVersionTooLarge') return 'expired';
    if (error.message !== loggedFailure) log.warn({ reason: error.reason }, error.message);
    loggedFailure = error.message;
    if (error.reason === 'MissingResourceType') return 'missing';
    notify(() => options.onFailure?.(error));
    return 'failed';
  }

  function deliverPage(): void {
    for (const object of undelivered) deliver(object);
    undelivered = [];
  }

  /** Delivers each page but the last while the API server prepares the next, which shortens a long list. */
  async function listPage(continueToken: string | undefined, signal: AbortSignal): Promise<PageResult> {
    try {
      const reply = client.list(type, { ...scope, limit: PAGE_SIZE, continue: continueToken, signal });
      // The request is sent only once the event loop has turned.
      if (undelivered.length > 0) await Promise.race([reply.catch(() => {}), sleep(1)]).then(deliverPage);
      const page = await reply;
      undelivered = page.items;
      if (page.continue === undefined) deliverPage();
      return { outcome: 'listed', resourceVersion: page.resourceVersion, continueToken: page.continue };
    } catch (error) {
      return { outcome: classifyFailure(error) };
    }
  }

  async function watch(from: string, signal: AbortSignal): Promise<WatchResult> {
    const startedAt = performance.now();
    const timeoutSeconds = Math.ceil(watchTimeoutSeconds * (0.75 + Math.random() / 4));
    let resourceVersion = from;
    let outcome: WatchResult['outcome'] = 'closed';
    try {
      await client.watch(type, { ...scope, resourceVersion, timeoutSeconds, signal }, ({ type: change, object }) => {
        resourceVersion = object.metadata.resourceVersion;
        if (change === 'BOOKMARK') return;
        if (change !== 'DELETED') return deliver(object);
        const before = known.get(keyOf(object));
        if (before) forget(keyOf(object), before, object);
      });
      loggedFailure = undefined;
    } catch (error) {
      outcome = classifyFailure(error);
    }
    const lastedMs = performance.now() - startedAt;
    const interrupted = outcome !== 'closed' || lastedMs < timeoutSeconds * 1000 - CLOCK_TOLERANCE_MS;
    return { outcome, resourceVersion, lasted: lastedMs >= SHORTEST_USEFUL_WATCH_MS, interrupted };
  }

  /**
   * Detects an etcd restore. A list without a resourceVersion is a consistent read, so its version can be lower than
   * one we have seen only after a restore.
   */
  async function isServerBehind(ours: string, signal: AbortSignal): Promise<boolean> {
    const { namespace, fieldSelector } = scope ?? {};
    const page = await client.list(type, { namespace, fieldSelector, metadataOnly: true, limit: 1, signal });
    return Number(page.resourceVersion) < Number(ours);
  }

  const actor = createActor(
    informerMachine.provide({
      actors: {
        listPage: fromPromise(({ input, signal }) => listPage(input.continueToken, signal)),
        watch: fromPromise(({ input, signal }) => watch(input.resourceVersion, signal)),
        isServerBehind: fromPromise(({ input, signal }) => isServerBehind(input.resourceVersion, signal)),
      },
      actions: {
        beginList: () => {
          listNumber += 1;
        },
        reportVanished: () => {
          for (const [key, version] of known) if (version.listNumber !== listNumber) forget(key, version);
        },
        reportSynced: () => {
          isMissing = false;
          notify(options.onSynced);
        },
        reportMissing: () => {
          if (!isMissing) notify(options.onMissing);
          isMissing = true;
        },
        reportRestore: () =>
          log.warn('The resourceVersion of the cluster went back, as after an etcd restore. Listing again'),
        reportRestart: () => notify(options.onRestart),
      },
    }),
  ).start();

  return {
    stop() {
      isStopped = true;
      actor.stop();
    },
  };
}
