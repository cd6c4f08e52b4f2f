import type { Kind } from '../../api/kind.ts';
import type { AnyOutputs } from '../../api/outputs.ts';
import type { KubeObject, ObjectMeta } from '../../kubernetes/types.ts';
import { finalizerOf } from '../cache/cached-object.ts';

type Wanted = Required<Pick<ObjectMeta, 'ownerReferences' | 'finalizers'>>;

/** An output's finalizers without the one that its owner's kind may have put there. */
export function withoutOurFinalizer(
  kind: Kind,
  { finalizer }: AnyOutputs,
  finalizers: readonly string[] = [],
): readonly string[] {
  return finalizer === undefined ? finalizers : finalizers.filter((each) => each !== finalizerOf(kind));
}

/** The owner references and finalizers that an output should have. Those that others added stay. */
export function wantedMetadata(
  kind: Kind,
  declared: AnyOutputs,
  owner: KubeObject,
  existing: Partial<ObjectMeta>,
): Wanted {
  const { ownerReference, boundToUid, finalizer } = declared;
  const { ownerReferences = [], finalizers = [], deletionTimestamp } = existing;
  const { name, namespace, uid } = owner.metadata;
  const reference = { apiVersion: owner.apiVersion, kind: kind.type.kind, name, uid, controller: true };
  // The garbage collector deletes an object whose reference names an owner in another namespace.
  const hasReference = ownerReference && (!namespace || namespace === existing.namespace);
  const others = ownerReferences.filter((it) => !((ownerReference || boundToUid) && it.kind === kind.type.kind));
  // An output that someone has deleted is released, so that it can be written again.
  const isFinalized = finalizer === true && deletionTimestamp === undefined;
  return {
    ownerReferences: hasReference ? [...others, reference] : others,
    finalizers: isFinalized
      ? [...new Set([...finalizers, finalizerOf(kind)])]
      : withoutOurFinalizer(kind, declared, finalizers),
  };
}
