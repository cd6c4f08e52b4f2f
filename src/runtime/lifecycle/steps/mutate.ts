/** The three steps that change something at the provider. */
import { decideDeletion } from '../../../../machines/decisions/deletion.ts';
import { fieldsIn } from '../../../../machines/decisions/sentences.ts';
import { mayHaveCreated } from '../../../../machines/decisions/settling.ts';
import type { CallResult, LifecycleContext } from '../../../../machines/lifecycle.types.ts';
import { Failure } from '../../../api/failure.ts';
import type { Receipt } from '../../../api/observation.ts';
import { Superseded } from '../../record/metadata-patch.ts';
import { UnsureCreate } from '../faults.ts';
import { handles } from '../handles.ts';
import { specContext } from '../kind-context.ts';
import { assertCurrent, confirmCurrent, type ObjectRuntime } from '../object-runtime.ts';
import type { Mutations } from '../provider-calls.ts';
import { deletionIn, withCurrentNamesakes } from './deletion.ts';

/** A call that waits at the gate for longer than this reads its object from the API server once more. */
const FRESH_FOR_MS = 1000;

/** For a step that starts right after its object was read from the API server, or written to it. */
function mutationsOf(object: ObjectRuntime, memory: LifecycleContext, alsoAssert?: () => void): Mutations {
  let confirmedAt = performance.now();
  return {
    effective: 0,
    async assertStillWanted() {
      if (performance.now() - confirmedAt > FRESH_FOR_MS) {
        await confirmCurrent(object, memory);
        confirmedAt = performance.now();
      }
      assertCurrent(object, memory);
      alsoAssert?.();
    },
  };
}

function resultOf(receipt: Receipt | void): CallResult {
  const { id, notes, partial } = receipt ?? {};
  return { id, notes, partial, endedAt: performance.now() };
}

export async function create(object: ObjectRuntime, memory: LifecycleContext): Promise<CallResult> {
  const { kind, calls, recorder } = object;
  const context = specContext(object, memory);
  const mutations = mutationsOf(object, memory);
  const receipt = await calls.counting(mutations, async () => {
    try {
      return await kind.create(context);
    } catch (cause) {
      const refused = cause instanceof Failure ? cause.options.refused : undefined;
      throw mayHaveCreated(calls.isUsed ? mutations : undefined, refused)
        ? new UnsureCreate('The create failed', { cause })
        : cause;
    }
  });
  recorder.announce('created', `${JSON.stringify(context.name)} was created.`);
  return resultOf(receipt);
}

/** Whether the resource equalled the spec, and neither the object nor a dependency has changed since. */
function isDrift({ cached }: ObjectRuntime, memory: LifecycleContext): boolean {
  const { convergedGeneration, resolved, dependencyChange, sentUpdate, justCreated } = memory;
  const wasEqual = cached.settled || (convergedGeneration === resolved?.generation && cached.looksSettled);
  return wasEqual && dependencyChange === 'none' && !sentUpdate && !justCreated;
}

export async function update(object: ObjectRuntime, memory: LifecycleContext): Promise<CallResult> {
  const { kind, calls, manager, recorder } = object;
  const { found, changes } = handles.observation.unwrap(memory.observed?.state);
  const hasDrifted = isDrift(object, memory);
  if (hasDrifted) {
    manager.tell({ type: 'drift', object: recorder.name });
    recorder.announce('drifted', `The resource no longer equals the spec in ${fieldsIn(changes)}, and is set back.`);
  }
  const receipt = await calls.counting(mutationsOf(object, memory), () =>
    kind.update(specContext(object, memory), found.state, changes),
  );
  if (!hasDrifted && !memory.justCreated)
    recorder.announce('updated', `The resource was updated in ${fieldsIn(changes)}.`);
  return resultOf(receipt);
}

export async function remove(object: ObjectRuntime, memory: LifecycleContext): Promise<CallResult> {
  const deletion = deletionIn(memory);
  const { context, state } = handles.remains.unwrap(deletion.state);
  // The call may wait at the gate, and a successor that appears meanwhile still gets the resource.
  const mutations = mutationsOf(object, memory, () => {
    if (decideDeletion(withCurrentNamesakes(object, memory, deletion), memory).outcome !== 'delete')
      throw new Superseded('Another object may claim the resource.');
  });
  await object.calls.counting(mutations, () => object.kind.delete(context, state));
  return resultOf();
}
