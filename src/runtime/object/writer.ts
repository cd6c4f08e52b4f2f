import { isKubeError } from '../../kubernetes/errors.ts';
import { Failure } from '../../api/failure.ts';
import { type Entry, finalizerOf } from '../cache/entry.ts';
import { type Fields, fieldsOf, sameJson } from '../../api/json.ts';
import { type Ledger, RECORD, tidy, writeRecord } from '../record.ts';
import type { World } from '../world.ts';

const MAX_CONFLICTS = 8;

/** The object changed under a pass, or the operator is stopping: the pass ends before it does anything more. */
export class Superseded extends Error {}

export function assertLeading(world: World): void {
  if (!world.isLeader()) throw Failure.retry('This replica does not hold the lease.', { reason: 'NotLeader' });
}

/** Patches one object, one write at a time, each on condition that the object is still as the cache has it. */
export function patchObject(
  world: World,
  entry: Entry,
  signal: AbortSignal,
  build: () => Fields | undefined,
  subresource?: 'status',
): Promise<void> {
  const attempt = async (patch: Fields): Promise<void> => {
    signal.throwIfAborted();
    assertLeading(world);
    const { resourceVersion } = entry.object.metadata;
    const body = { ...patch, metadata: { ...fieldsOf(patch['metadata']), resourceVersion } };
    const deferred = (entry.deferred = []);
    try {
      const write = world.kube.patch(entry.kind.type, entry.metadata, body, { signal, subresource });
      world.cache.written(entry, await world.intake.counted(write));
    } finally {
      entry.deferred = undefined;
      if (!entry.gone) for (const object of deferred) world.cache.watched(entry.kind, object);
    }
  };
  return world.locks.run(entry.uid, async () => {
    for (let conflicts = 0; ; conflicts += 1) {
      const patch = build();
      if (patch === undefined || entry.gone) return;
      try {
        return await attempt(patch);
      } catch (error) {
        if (!isKubeError(error, 'Conflict', 'NotFound', 'MissingResourceType') || conflicts >= MAX_CONFLICTS)
          throw error;
        const before = entry.object;
        if ((await world.refresh(entry.kind, before)) && error.reason !== 'Conflict') throw error;
      }
    }
  });
}

export interface Books {
  readonly record: Ledger | undefined;
  readonly finalizer: boolean;
  readonly annotations?: Readonly<Record<string, string>> | undefined;
}

/** The one patch that brings the record, our finalizer and the kind's annotations to `books`, if any is needed. */
export function booksPatch(entry: Entry, books: Books): Fields | undefined {
  const { annotations: present = {}, finalizers = [] } = entry.object.metadata;
  const annotations: Record<string, string | null> = {};
  for (const [key, value] of Object.entries(books.annotations ?? {}))
    if (present[key] !== value) annotations[key] = value;
  const record = books.record && tidy(books.record);
  if (!record && RECORD in present) annotations[RECORD] = null;
  if (record && (entry.lostRecord || !sameJson(record, entry.record)))
    annotations[RECORD] = writeRecord(entry.uid, record);

  const metadata: Record<string, unknown> = Object.keys(annotations).length > 0 ? { annotations } : {};
  const ours = finalizerOf(entry.kind);
  if (!books.finalizer && entry.hasFinalizer) metadata['finalizers'] = finalizers.filter((each) => each !== ours);
  // The API server takes no new finalizer once deletion has begun.
  if (books.finalizer && !entry.hasFinalizer && !entry.deleting) metadata['finalizers'] = [...finalizers, ours];
  return Object.keys(metadata).length > 0 ? { metadata } : undefined;
}
