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
import { withKeptFor, writeKeptFor } from '../../record/record.ts';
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
async function handOver(
  runtime: ObjectRuntime,
  chartContext: LifecycleContext,
  facts: Deletion,
  to: Namesake,
): Promise<void> {
  const { cached, manager } = runtime;
  const { name } = facts;
  await confirmCurrent(runtime, chartContext);
  const successor = manager.cache.withKey(to.key);
  const revision = successor?.revision;
  const successorChanged = new Superseded('The object that was to take the resource over has changed.');
  // The successor may be deleted already although the cache has it, and then no object would manage the resource.
  if (!successor || !(await manager.refresh(cached.kind, successor.metadata))) throw successorChanged;
  if (name === undefined) return;
  if (!facts.leftover) await transferOutputs(runtime, successor);
  if (to.claim === 'recorded') return;
  await patchOther(runtime, successor, () => {
    const { parsedTarget } = successor;
    if (successor.deleting || successor.revision !== revision || !parsedTarget.valid) throw successorChanged;
    const holder = keptForAfterHandOver(facts, successor.keptFor(name));
    const keptFor = withKeptFor(successor.stored.keptFor, name, holder);
    const record = recordOf(cached, chartContext);
    if (!record || facts.leftover || successor.record || !recordIsTrustedFor(to, facts, chartContext.access?.state))
      return { record: writeKeptFor(successor.metadata, keptFor), finalizer: successor.hasFinalizer };
    // The successor gets the claims on what a rename left behind, so it gets their `keptFor` entries too.
    const inherited = cached.stored.keptFor?.filter((protection) => protection.name !== name) ?? [];
    const next = { ...record, target: parsedTarget.value.target, beforeReady: undefined };
    return { record: recordText(successor, next, [...inherited, ...keptFor]), finalizer: true };
  });
}

/** Writes `keptFor` on a namesake that has not recorded the conflict yet, so that it cannot adopt and then delete. */
async function protect(runtime: ObjectRuntime, name: string, { key }: Namesake): Promise<void> {
  const other = runtime.manager.cache.withKey(key);
  if (!other || other.keptFor(name) !== undefined || other.stored.isNewer) return;
  await patchOther(runtime, other, () => {
    const keptFor = withKeptFor(other.stored.keptFor, name, runtime.cached.key);
    return { record: writeKeptFor(other.metadata, keptFor), finalizer: other.hasFinalizer };
  });
}

/** Returns the key of the successor, if the resource was handed over. */
export async function informNamesakes(
  runtime: ObjectRuntime,
  chartContext: LifecycleContext,
  facts: Deletion,
): Promise<string | undefined> {
  const { name, policy } = facts;
  const { outcome, access } = chartContext;
  const successor = outcome === 'handedOver' ? successorOf(facts) : undefined;
  try {
    if (name !== undefined && outcome !== 'gone') {
      const others = namesakesToProtectFrom(facts, access?.state).filter((other) => other !== successor);
      await Promise.all(others.map((other) => protect(runtime, name, other)));
    }
    if (successor) await handOver(runtime, chartContext, facts, successor);
    return successor?.key;
  } catch (error) {
    // `deletion-policy: keep` ends any stuck deletion, also one that another object's webhook would hold up.
    if (!policy.releaseAtOnce || error instanceof Superseded) throw error;
    runtime.recorder.log('warn', messageOf(error), 'KubernetesError');
    return undefined;
  }
}
