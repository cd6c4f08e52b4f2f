/** The steps that bring an object's outputs in line with what the provider has. */
import { asSentence } from '../../../../machines/decisions/sentences.ts';
import type { LifecycleContext, Published } from '../../../../machines/lifecycle.types.ts';
import { syncOutputs } from '../../outputs/outputs.ts';
import { unacknowledged } from '../../record/annotations.ts';
import { recordText } from '../../record/metadata-patch.ts';
import { nextRecord } from '../claims.ts';
import { handles } from '../handles.ts';
import { specContext } from '../kind-context.ts';
import { assertCurrent, type ObjectRuntime, saveMetadata } from '../object-runtime.ts';
import { policyIn } from '../policy.ts';

/** Once the resource equals the spec: brings the record, the annotations and the outputs up to date. */
export async function publish(object: ObjectRuntime, memory: LifecycleContext): Promise<Published> {
  const { cached, kind, manager } = object;
  const unsupported = unacknowledged(cached.object, cached.survey.unsupported);
  assertCurrent(object, memory);
  if (policyIn(memory).observeOnly) return { unsupported, leftovers: 0 };

  const { parents } = handles.request.unwrap(memory.resolved?.request);
  const { found } = handles.observation.unwrap(memory.observed?.state);
  await saveMetadata(object, () => {
    assertCurrent(object, memory);
    const annotations = kind.conventions?.annotations?.(cached.object, { converged: true });
    if (kind.referenceOnly) return { record: undefined, finalizer: true, annotations };
    const applied = [...(kind.entries?.(specContext(object, memory), found.state) ?? [])];
    const record = nextRecord(cached, memory, { applied });
    const notes = { ...record.notes, ...found.notes };
    // The earlier parents are kept for as long as a resource from before a rename may be under one of them.
    const next = { ...record, notes, parents: record.former?.length ? record.parents : [...parents] };
    return { record: recordText(cached, next), finalizer: true, annotations };
  });
  const { wroteAll, unready } = await syncOutputs(object, {
    // The record has the receipt now, and may have newer notes.
    wanted: (outputs) => outputs.wanted(specContext(object, { ...memory, receipt: undefined }), found.state),
    takingOver: memory.takingOver,
  });
  const others = unready.length > 1 ? ` Outputs that are not ready: ${unready.length}.` : '';
  const unreadyOutput =
    unready[0] === undefined
      ? undefined
      : { reason: 'OutputNotReady', message: object.recorder.redact(asSentence(unready[0]) + others) };
  const retryOutputsMs = wroteAll ? undefined : manager.timing.maxBackoffMs;
  return { unsupported, leftovers: cached.record?.former?.length ?? 0, retryOutputsMs, unreadyOutput };
}

/** The resource has ended as the spec asked, so the object holds it no longer. */
export async function expire(object: ObjectRuntime, memory: LifecycleContext): Promise<void> {
  const { cached } = object;
  assertCurrent(object, memory);
  await syncOutputs(object, { wanted: () => [], takingOver: memory.takingOver });
  await saveMetadata(object, () => {
    const [latest, ...earlier] = cached.record?.former ?? [];
    const record = latest && { ...latest, parents: cached.record?.parents, former: earlier };
    return { record: recordText(cached, record), finalizer: record !== undefined };
  });
}
