import type { OwnershipMark } from '../../api/hand-back.ts';
import type { KubeClient, KubeObject, ResourceType } from '../../kubernetes/types.ts';
import { mergedPatch, type Patch } from './patches.ts';

const AT_ONCE = 16;

/** All that is done to one object or output. */
export interface Step {
  readonly type: ResourceType;
  readonly object: KubeObject;
  readonly mark?: OwnershipMark | undefined;
  readonly status?: Patch;
  readonly metadata: Patch;
  readonly deletes?: boolean;
  readonly risks: readonly string[];
}

export function changesOf({ mark, status, metadata, deletes }: Step): string[] {
  return [
    ...(mark ? [`remove the mark from ${mark.place}`] : []),
    ...(status?.changes ?? []),
    ...metadata.changes,
    ...(deletes ? ['delete it, since its object is gone'] : []),
  ];
}

/**
 * The steps for outputs, and then those for objects. An output that is itself one of the objects gets a single step,
 * since a second one would name a version that the first has replaced.
 */
export function oneStepEach(outputSteps: readonly Step[], objectSteps: readonly Step[]): Step[] {
  const byUid = new Map(outputSteps.map((step) => [step.object.metadata.uid, step]));
  const merged = objectSteps.map((step) => {
    const asOutput = byUid.get(step.object.metadata.uid);
    if (!asOutput) return step;
    return { ...asOutput, ...step, metadata: mergedPatch(step.object, asOutput.metadata, step.metadata) };
  });
  const objectUids = new Set(objectSteps.map(({ object }) => object.metadata.uid));
  return [...outputSteps.filter(({ object }) => !objectUids.has(object.metadata.uid)), ...merged];
}

/** Each write names the version that was judged. The metadata goes last, since it may wake the other operator. */
async function take(kube: KubeClient, { type, object, mark, status, metadata, deletes }: Step): Promise<void> {
  const key = object.metadata;
  let { resourceVersion } = key;
  await mark?.remove();
  if (status?.changes.length) {
    const patch = { metadata: { resourceVersion }, status: status.fields };
    ({ resourceVersion } = (await kube.patch(type, key, patch, { subresource: 'status' })).metadata);
  }
  if (metadata.changes.length > 0) await kube.patch(type, key, { metadata: { ...metadata.fields, resourceVersion } });
  if (deletes) await kube.delete(type, key, { uid: key.uid });
}

/** Takes the steps of one type together, and begins no further ones after a failure. */
export async function takeSteps(kube: KubeClient, steps: readonly Step[]): Promise<void> {
  const failures: unknown[] = [];
  for (const type of new Set(steps.map((step) => step.type))) {
    const queue = steps.filter((step) => step.type === type).values();
    const work = async (): Promise<void> => {
      for (const step of queue) {
        if (failures.length === 0) await take(kube, step).catch((error: unknown) => failures.push(error));
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }
  if (failures.length > 0) throw failures[0];
}
