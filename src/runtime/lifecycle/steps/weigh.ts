import type { Claims } from '../../../../machines/lifecycle.types.ts';
import { finalizerOf, isReady } from '../../cache/cached-object.ts';
import { deletionPass } from '../pass.ts';
import type { Subject } from '../subject.ts';
import { recordOf } from './holding.ts';
import { childrenOf } from '../references.ts';
import { assertRecordReadable } from './resolve.ts';
import { successionOf } from './rivals.ts';

/** How long after our finalizer was added a delete that began before it may still land. */
const DELETE_RACE_MS = 30_000;

/** Gathers the rows of the deletion table that need no credentials. The chart puts them in order. */
export async function weigh(subject: Subject): Promise<Claims> {
  const { cached, kind, served } = subject;
  const pass = deletionPass(subject);
  const { controls } = pass;
  const record = recordOf(subject);
  pass.abandoned = !cached.hasFinalizer && !lostRaceWithDelete(subject);
  pass.keepsOutputs = pass.abandoned || controls.skip || controls.watchOnly;
  if (pass.abandoned && !(record && kind.deletesAbandoned)) return { letGo: true };
  if (!controls.letGo) assertRecordReadable(subject);

  const isUninstalled = served.definition?.isBeingDeleted(subject.deletionSeenAt ?? performance.now());
  // The way out of a stuck deletion does not depend on this read, which then only decides about the outputs.
  if (await (controls.letGo ? isUninstalled?.catch(() => true) : isUninstalled)) {
    pass.keepsOutputs = true;
    return { letGo: true };
  }
  if (controls.letGo) return { letGo: true };
  if (cached.gone && (await hasReturned(subject))) return { letGo: true };

  // A resource that is already being deleted is of no use to a successor.
  const { successor, unsure } = record && subject.deleteEndedAt === undefined ? successionOf(subject, record) : {};
  pass.successor = successor && { cached: successor, record };
  const keep = controls.keep || kind.referenceOnly === true;
  const children = childrenOf(subject);
  return {
    successor: successor !== undefined,
    held: controls.held ?? (keep ? undefined : unsure),
    children,
    keep,
    predecessors: Boolean(record?.former?.length),
  };
}

/**
 * The API server removes an object at once if it had no finalizer when the delete read it, even if ours lands in
 * between. Behind a gap in the watch a forced removal looks the same, so only a new resource that was never Ready counts.
 */
function lostRaceWithDelete({ cached, kind, finalizerAskedAt, createEndedAt }: Subject): boolean {
  if (cached.goneAt === undefined || finalizerAskedAt === undefined || createEndedAt === undefined) return false;
  const { deletionTimestamp, finalizers = [] } = cached.metadata;
  const wasProtected = deletionTimestamp === undefined && finalizers.includes(finalizerOf(kind));
  const isNew = createEndedAt > finalizerAskedAt && cached.goneAt - finalizerAskedAt < DELETE_RACE_MS;
  return wasProtected && isNew && !isReady(kind, cached.object);
}

/** Nothing is deleted on the watch's word alone, or while another object has taken the name. */
async function hasReturned({ manager, kind, cached, signal }: Subject): Promise<boolean> {
  return (await manager.kube.get(kind.type, cached.metadata, { signal })) !== undefined;
}
