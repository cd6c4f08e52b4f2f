import { isKubeError } from '../../kubernetes/errors.ts';
import { Failure } from '../../api/failure.ts';
import { type CachedObject, finalizerOf } from '../cache/cached-object.ts';
import { type Fields, fieldsOf, sameJson } from '../../api/json.ts';
import { type ObjectRecord, RECORD, tidy, writeRecord } from './record.ts';
import type { Manager } from '../manager.ts';

const MAX_CONFLICTS = 8;

/** The object changed under a pass, or the operator is stopping: the pass ends before it does anything more. */
export class Superseded extends Error {}

export function assertLeading(manager: Manager): void {
  if (!manager.isLeader()) throw Failure.retry('This replica does not hold the lease.', { reason: 'NotLeader' });
}

/** Patches one object, one write at a time, each on condition that the object is still as the cache has it. */
export function patchObject(
  manager: Manager,
  cached: CachedObject,
  signal: AbortSignal,
  build: () => Fields | undefined,
  subresource?: 'status',
): Promise<void> {
  const attempt = async (patch: Fields): Promise<void> => {
    signal.throwIfAborted();
    assertLeading(manager);
    const { resourceVersion } = cached.object.metadata;
    const body = { ...patch, metadata: { ...fieldsOf(patch['metadata']), resourceVersion } };
    const deferred = (cached.deferred = []);
    try {
      const write = manager.kube.patch(cached.kind.type, cached.metadata, body, { signal, subresource });
      manager.cache.written(cached, await manager.workQueue.counted(write));
    } finally {
      cached.deferred = undefined;
      if (!cached.gone) for (const object of deferred) manager.cache.watched(cached.kind, object);
    }
  };
  return manager.locks.run(cached.uid, async () => {
    for (let conflicts = 0; ; conflicts += 1) {
      const patch = build();
      if (patch === undefined || cached.gone) return;
      try {
        return await attempt(patch);
      } catch (error) {
        if (!isKubeError(error, 'Conflict', 'NotFound', 'MissingResourceType') || conflicts >= MAX_CONFLICTS)
          throw error;
        const before = cached.object;
        if ((await manager.refresh(cached.kind, before)) && error.reason !== 'Conflict') throw error;
      }
    }
  });
}

export interface MetadataUpdate {
  readonly record: ObjectRecord | undefined;
  readonly finalizer: boolean;
  readonly annotations?: Readonly<Record<string, string>> | undefined;
}

/** The one patch that brings the record, our finalizer and the kind's annotations to `books`, if any is needed. */
export function metadataPatch(cached: CachedObject, books: MetadataUpdate): Fields | undefined {
  const { annotations: present = {}, finalizers = [] } = cached.object.metadata;
  const annotations: Record<string, string | null> = {};
  for (const [key, value] of Object.entries(books.annotations ?? {}))
    if (present[key] !== value) annotations[key] = value;
  const record = books.record && tidy(books.record);
  if (!record && RECORD in present) annotations[RECORD] = null;
  if (record && (cached.lostRecord || !sameJson(record, cached.record)))
    annotations[RECORD] = writeRecord(cached.uid, record);

  const metadata: Record<string, unknown> = Object.keys(annotations).length > 0 ? { annotations } : {};
  const ours = finalizerOf(cached.kind);
  if (!books.finalizer && cached.hasFinalizer) metadata['finalizers'] = finalizers.filter((each) => each !== ours);
  // The API server takes no new finalizer once deletion has begun.
  if (books.finalizer && !cached.hasFinalizer && !cached.deleting) metadata['finalizers'] = [...finalizers, ours];
  return Object.keys(metadata).length > 0 ? { metadata } : undefined;
}
