import type { Claims } from '../../../machines/lifecycle.types.ts';
import { deletionPass } from '../object/pass.ts';
import type { Subject } from '../object/subject.ts';
import { recordOf } from './holding.ts';
import { childrenOf } from './references.ts';
import { assertRecordReadable } from './resolve.ts';
import { successionOf } from './rivals.ts';

/** Gathers the rows of the deletion table that need no credentials. The chart puts them in order. */
export async function weigh(subject: Subject): Promise<Claims> {
  const { entry, kind, served } = subject;
  const pass = deletionPass(subject);
  const { controls } = pass;
  const record = recordOf(subject);
  pass.abandoned = !entry.hasFinalizer;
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
  if (entry.gone && (await hasReturned(subject))) return { letGo: true };

  // A resource that is already being deleted is of no use to a successor.
  const { successor, unsure } = record && subject.deleteEndedAt === undefined ? successionOf(subject, record) : {};
  pass.successor = successor && { entry: successor, record };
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

/** Nothing is deleted on the watch's word alone, or while another object has taken the name. */
async function hasReturned({ world, kind, entry, signal }: Subject): Promise<boolean> {
  return (await world.kube.get(kind.type, entry.metadata, { signal })) !== undefined;
}
