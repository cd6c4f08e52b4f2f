import type { Kind } from '../../api/kind.ts';
import type { KubeObject, ObjectMeta } from '../../kubernetes/types.ts';
import { finalizerOf } from '../cache/cached-object.ts';

type Wanted = Required<Pick<ObjectMeta, 'ownerReferences' | 'finalizers'>>;

/** The owner references and finalizers that an output should have. Those that others added stay. */
export function wantedMetadata(kind: Kind, owner: KubeObject, existing: ObjectMeta | undefined): Wanted {
  const { ownerReference, boundToUid, finalizer } = kind.outputs ?? {};
  const { ownerReferences = [], finalizers = [], deletionTimestamp } = existing ?? {};
  const { name, uid } = owner.metadata;
  const reference = { apiVersion: owner.apiVersion, kind: kind.type.kind, name, uid, controller: true };
  const others = ownerReferences.filter((it) => !((ownerReference || boundToUid) && it.kind === kind.type.kind));
  const ours = finalizerOf(kind);
  // An output that someone has deleted is released, so that it can be written again.
  const isFinalized = finalizer === true && deletionTimestamp === undefined;
  return {
    ownerReferences: ownerReference ? [...others, reference] : others,
    finalizers: isFinalized ? [...new Set([...finalizers, ours])] : finalizers.filter((each) => each !== ours),
  };
}
