/** The tools with which one object's steps do their I/O. What the steps find out goes into the chart's context. */
import type { LifecycleContext } from '../../../machines/lifecycle.types.ts';
import type { Kind } from '../../api/kind.ts';
import type { CachedObject } from '../cache/cached-object.ts';
import type { Manager } from '../manager.ts';
import { type MetadataUpdate, metadataPatch, patchObject, Superseded } from '../record/metadata-patch.ts';
import { Lifetime } from './lifetime.ts';
import { type ChartView, ProviderCalls } from './provider-calls.ts';
import { QueuePosition } from './queue-position.ts';
import { Recorder } from './recorder.ts';

export interface ObjectRuntime {
  readonly manager: Manager;
  readonly cached: CachedObject;
  readonly kind: Kind;
  readonly lifetime: Lifetime;
  readonly queue: QueuePosition;
  readonly recorder: Recorder;
  readonly calls: ProviderCalls;
}

/** For a command that follows an object's references and runs no actor. */
const noChart: ChartView = { state: 'Pending', mutating: false, urgent: true };

export function createObjectRuntime(manager: Manager, cached: CachedObject, chart: ChartView = noChart): ObjectRuntime {
  const lifetime = new Lifetime();
  const queue = new QueuePosition();
  const recorder = new Recorder(manager, cached, () => chart.state);
  const calls = new ProviderCalls({ manager, cached, chart, lifetime, queue });
  return { manager, cached, kind: cached.kind, lifetime, queue, recorder, calls };
}

/** Throws if the object was edited after this reconcile read it, or if its actor is stopping. */
export function assertCurrent(
  { cached, lifetime }: Pick<ObjectRuntime, 'cached' | 'lifetime'>,
  { resolved }: Pick<LifecycleContext, 'resolved'>,
): void {
  if (cached.revision !== resolved?.revision) throw new Superseded('The object changed during the reconcile.');
  lifetime.assertNotStopping();
}

/** Like `assertCurrent`, but it asks the API server, because the watch may have missed an edit. */
export async function confirmCurrent(runtime: ObjectRuntime, chartContext: LifecycleContext): Promise<void> {
  const { manager, cached, kind, queue } = runtime;
  const read = manager.namespaces
    .refresh(cached.metadata.namespace, manager.signal)
    .then(() => manager.refresh(kind, cached.metadata));
  queue.noteWait(read);
  await manager.workQueue.counted(read);
  assertCurrent(runtime, chartContext);
}

/** Writes the record and the finalizer. `wanted` is asked again after a conflict, and may throw to give up. */
export function saveMetadata(runtime: ObjectRuntime, wanted: () => MetadataUpdate): Promise<void> {
  const { manager, cached, lifetime, queue } = runtime;
  const saved: Promise<void> = patchObject(manager, cached, {
    signal: lifetime.signal,
    build: () => {
      const patch = metadataPatch(cached, wanted());
      if (patch) queue.noteWait(saved);
      return patch;
    },
  });
  return saved;
}
