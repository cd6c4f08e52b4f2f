/** Decides what speaks against handing an object to another operator. Each risk is a sentence that says what to do. */
import { z } from 'zod';
import type { Policy } from '../../api/conventions.ts';
import { fieldsOf } from '../../api/json.ts';
import type { Kind } from '../../api/kind.ts';
import { outputsOf } from '../../api/outputs.ts';
import type { KubeObject } from '../../kubernetes/types.ts';
import { conditionsOf, finalizerOf, isReady } from '../../runtime/cache/cached-object.ts';
import { readRecord, RECORD } from '../../runtime/record/record.ts';

/** The only field that matters here. It counts whatever else the record holds, and whichever uid it names. */
const recordFields = z.object({
  former: z.array(z.object({ name: z.string() })).catch([]),
});

function recordOf({ metadata }: KubeObject): z.infer<typeof recordFields> {
  try {
    return recordFields.parse(JSON.parse(metadata.annotations?.[RECORD] ?? '{}'));
  } catch {
    // The operator takes a damaged record for none.
    return { former: [] };
  }
}

/** Work that was begun and that only this operator knows how to finish. */
function unfinishedWork(kind: Kind, object: KubeObject): string[] {
  const { deletionTimestamp, finalizers = [] } = object.metadata;
  if (readRecord(object).isNewer) {
    return ['Its record was written by a later release. Use that release to hand it back.'];
  }
  if (deletionTimestamp !== undefined && finalizers.includes(finalizerOf(kind))) {
    return ['It is being deleted, and whatever holds that deletion would no longer count. Let the deletion finish.'];
  }
  return recordOf(object).former.map(
    ({ name }) => `${JSON.stringify(name)}, which it held before a rename, would never be deleted. Let that finish.`,
  );
}

function unappliedSpec(kind: Kind, object: KubeObject): string[] {
  const status = fieldsOf(object.status);
  const ready = conditionsOf(object).find(({ type }) => type === 'Ready');
  // An object that was handed back before, or never reconciled, has nothing here to go by.
  if (object.status === undefined || (ready === undefined && !kind.conventions?.isReady)) return [];
  const observed = status['observedGeneration'] ?? ready?.['observedGeneration'] ?? object.metadata.generation;
  const advice = 'The other operator may answer that by destroying or duplicating the resource.';
  if (observed !== object.metadata.generation) return [`Its latest edit has not been applied. ${advice}`];
  // A kind's own status may go on saying that all is well while the object is paused.
  const saysNotReady = ready?.['status'] === 'False' && ready['reason'] !== 'UnsupportedFields';
  if (isReady(kind, object) && !saysNotReady) return [];
  const why = ready?.['message'] ?? status['message'];
  return [`It is not Ready${typeof why === 'string' && why !== '' ? ` (${why.replace(/\.$/, '')})` : ''}. ${advice}`];
}

const annotationOf = ({ metadata }: KubeObject, name: string): string | undefined =>
  metadata.annotations?.[`stateward.dev/${name}`];

/** A pause does not count, since the other operator goes on to delete once the pause is lifted. */
const keepsByItself = (kind: Kind, own: Policy): boolean =>
  own.deletion === 'keep' || own.skip === true || (kind.referenceOnly === true && outputsOf(kind).length === 0);

const waysOut = (kind: Kind, toAccept: string): string =>
  [kind.conventions?.handBack?.howToKeep, `To accept the risk, ${toAccept}.`].filter(Boolean).join(' ');

/** Protection that the object inherited from an earlier holder of its resource. Only the record says so. */
function inheritedProtection(kind: Kind, object: KubeObject, own: Policy): string[] {
  const keptFor = readRecord(object).keptFor?.at(-1)?.holder;
  if (keptFor === undefined || keepsByItself(kind, own) || annotationOf(object, 'deletion-policy') === 'delete') {
    return [];
  }
  return [
    `Its resource is kept because ${keptFor} held it first. The other operator does not know that, and would delete ` +
      `the resource with the object. ${waysOut(kind, 'annotate the object with stateward.dev/deletion-policy=delete')}`,
  ];
}

/** Protection that rests on an annotation of ours, or on our reading of a mistyped policy. */
function declaredProtection(kind: Kind, object: KubeObject, own: Policy): string[] {
  const management = annotationOf(object, 'management') ?? 'full';
  const deletion = annotationOf(object, 'deletion-policy') ?? 'delete';
  const ignored = (name: string, value: string): string => `The other operator ignores stateward.dev/${name}: ${value}`;
  return [
    management !== 'full' &&
      !own.skip &&
      own.pausedBy === undefined &&
      `${ignored('management', management)}, and would change the resource. To accept the risk, remove the annotation.`,
    deletion !== 'delete' &&
      !keepsByItself(kind, own) &&
      `${ignored('deletion-policy', deletion)}, and would delete the resource with the object. ` +
        waysOut(kind, 'remove the annotation'),
    typeof own.deletion === 'object' &&
      `The other operator may take a mistyped policy for delete. ${own.deletion.unknown}`,
  ].filter((risk) => risk !== false);
}

/** A kind without an external resource keeps its outputs by removing their owner references during the deletion. */
function keptOutputs(kind: Kind, object: KubeObject, own: Policy, outputs: readonly KubeObject[]): string[] {
  const isKept =
    (annotationOf(object, 'deletion-policy') ?? 'delete') !== 'delete' ||
    // An operator that the kind replaces honours the kind's own policy.
    (own.deletion === 'keep' && kind.conventions?.finalizer === undefined);
  const haveReferences = outputs.some(({ metadata }) =>
    metadata.ownerReferences?.some(({ uid }) => uid === object.metadata.uid),
  );
  if (!kind.referenceOnly || !isKept || !haveReferences) return [];
  return [
    'Its outputs are to be kept, but they have owner references, so Kubernetes would delete them with the object. ' +
      'Remove those references once the operator has stopped. To accept the risk, remove the policy.',
  ];
}

/** Why handing this object back could destroy, duplicate or leak a resource. `own` is the kind's own policy. */
export function risksOf(kind: Kind, object: KubeObject, own: Policy, outputs: readonly KubeObject[]): string[] {
  const unfinished = unfinishedWork(kind, object);
  const lostWithRecord = [
    ...unfinished,
    ...inheritedProtection(kind, object, own),
    ...keptOutputs(kind, object, own, outputs),
  ];
  // A kind without a finalizer of its own replaces no operator, so nothing else will act on its objects.
  if (kind.conventions?.finalizer === undefined) return lostWithRecord;
  return [
    ...lostWithRecord,
    // Unfinished work already explains why the object is not Ready.
    ...(unfinished.length > 0 ? [] : unappliedSpec(kind, object)),
    ...declaredProtection(kind, object, own),
    ...(kind.conventions.handBack?.risks?.(object, outputs) ?? []),
  ];
}
