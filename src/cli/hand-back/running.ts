import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { leases } from '../../kubernetes/resources.ts';
import type { KubeClient, KubeObject } from '../../kubernetes/types.ts';
import { RECORD } from '../../runtime/record/record.ts';
import { listObjects } from '../list-objects.ts';
import type { Step } from './steps.ts';

/** A running operator writes a lost record again as soon as it sees the change. */
const REACTION_MS = 3000;
const OBJECTS_CHECKED = 50;

const heldLease = z.object({
  holderIdentity: z.string().min(1),
  renewTime: z.coerce.date(),
  leaseDurationSeconds: z.number(),
});

/** A sentence for each Lease that is held now and has one of these words in its name, in any namespace. */
export async function heldLeases(kube: KubeClient, words: readonly string[]): Promise<string[]> {
  return (await listObjects(kube, leases)).flatMap(({ metadata: { namespace, name }, spec }) => {
    const held = words.some((word) => name.includes(word)) ? heldLease.safeParse(spec).data : undefined;
    if (!held || held.renewTime.getTime() + held.leaseDurationSeconds * 1000 < Date.now()) return [];
    return [`The Lease ${namespace}/${name} is held by ${held.holderIdentity}.`];
  });
}

/** Finds an operator that runs without a Lease: returns an object whose removed record has come back. */
export async function reclaimedObject(kube: KubeClient, steps: readonly Step[]): Promise<KubeObject | undefined> {
  const cleared = steps.filter(({ object }) => object.metadata.annotations?.[RECORD] !== undefined);
  if (cleared.length === 0) return undefined;
  await sleep(REACTION_MS);
  const every = Math.ceil(cleared.length / OBJECTS_CHECKED);
  const sample = cleared.filter((step, index) => index % every === 0 || step.type !== cleared[index - 1]?.type);
  const objects = await Promise.all(sample.map(({ type, object }) => kube.get(type, object.metadata)));
  return objects.find((object) => object?.metadata.annotations?.[RECORD] !== undefined);
}
