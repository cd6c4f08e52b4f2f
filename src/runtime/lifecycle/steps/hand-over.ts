/** Writes to the namesakes of an object whose claim ends while the resource stays. */
import type { Namesake } from '../../../../machines/decisions/facts.ts';
import {
  keptForAfterHandOver,
  namesakesToProtectFrom,
  recordIsTrustedFor,
  successorOf,
} from '../../../../machines/decisions/succession.ts';
import type { Deletion, LifecycleContext } from '../../../../machines/lifecycle.types.ts';
import { messageOf } from '../../../kubernetes/errors.ts';
import type { CachedObject } from '../../cache/cached-object.ts';
import { transferOutputs } from '../../outputs/outputs.ts';
import {
  type MetadataUpdate,
  metadataPatch,
  patchObject,
  recordText,
  Superseded,
} from '../../record/metadata-patch.ts';
import { withProtection, writeProtections } from '../../record/record.ts';
import { recordOf } from '../claims.ts';
import { confirmCurrent, type ObjectRuntime } from '../object-runtime.ts';

function patchOther(
  { manager, lifetime }: ObjectRuntime,
  other: CachedObject,
  wanted: () => MetadataUpdate,
): Promise<void> {
  const build = (): ReturnType<typeof metadataPatch> => metadataPatch(other, wanted());
  return patchObject(manager, other, { signal: lifetime.signal, build, asEdit: true });
}

/**
 * Gives the successor the record, so that it needs no adoption and knows which list entries are its own. The
 * resource stays protected if it was to be kept, and loses its protection otherwise.
 */
async function handOver(object: ObjectRuntime, memory: LifecycleContext, facts: Deletion, to: Namesake): Promise<void> {
  const { cached, manager } = object;
  const { name } = facts;
  await confirmCurrent(object, memory);
  const successor = manager.cache.withKey(to.key);
  const revision = successor?.revision;
  const successorChanged = new Superseded('The object that was to take the resource over has changed.');
  // The successor may be deleted already although the cache has it, and then no object would manage the resource.
  if (!successor || !(await manager.refresh(cached.kind, successor.metadata))) throw successorChanged;
  if (name === undefined) return;
  if (!facts.leftover) await transferOutputs(object, successor);
  if (to.claim === 'recorded') return;
  await patchOther(object, successor, () => {
    const { parsedTarget } = successor;
    if (successor.deleting || successor.revision !== revision || !parsedTarget.valid) throw successorChanged;
    const holder = keptForAfterHandOver(facts, successor.keptFor(name));
    const keptFor = withProtection(successor.stored.keptFor, name, holder);
    const record = recordOf(cached, memory);
    if (!record || facts.leftover || successor.record || !recordIsTrustedFor(to, facts, memory.access?.state))
      return { record: writeProtections(successor.metadata, keptFor), finalizer: successor.hasFinalizer };
    // The protections of the resources that a rename left behind pass on with the claims on them.
    const inherited = cached.stored.keptFor?.filter((protection) => protection.name !== name) ?? [];
    const next = { ...record, target: parsedTarget.value.target, beforeReady: undefined };
    return { record: recordText(successor, next, [...inherited, ...keptFor]), finalizer: true };
  });
}

/** Writes `keptFor` on a namesake that has not recorded the conflict yet, so that it cannot adopt and then delete. */
async function protect(object: ObjectRuntime, name: string, { key }: Namesake): Promise<void> {
  const other = object.manager.cache.withKey(key);
  if (!other || other.keptFor(name) !== undefined || other.stored.isNewer) return;
  await patchOther(object, other, () => {
    const keptFor = withProtection(other.stored.keptFor, name, object.cached.key);
    return { record: writeProtections(other.metadata, keptFor), finalizer: other.hasFinalizer };
  });
}

/** Returns the key of the successor, if the resource was handed over. */
export async function informNamesakes(
  object: ObjectRuntime,
  memory: LifecycleContext,
  facts: Deletion,
): Promise<string | undefined> {
  const { name, policy } = facts;
  const successor = memory.outcome === 'handedOver' ? successorOf(facts) : undefined;
  if (name !== undefined && memory.outcome !== 'gone') {
    const unprotected = namesakesToProtectFrom(facts, memory.access?.state).filter((other) => other !== successor);
    await Promise.all(unprotected.map((other) => protect(object, name, other))).catch((error: unknown) => {
      // `deletion-policy: keep` ends any stuck deletion, also one that another object's webhook would hold up.
      if (!policy.releaseAtOnce) throw error;
      object.recorder.log('warn', messageOf(error), 'KubernetesError');
    });
  }
  if (successor) await handOver(object, memory, facts, successor);
  return successor?.key;
}
