import { z } from 'zod';
import { secrets } from '../../kubernetes/resources.ts';
import type { KubeObject, ResourceType } from '../../kubernetes/types.ts';

/** The annotation in which the operator records the resource that an object holds. */
export const RECORD = 'stateward.dev/record';

/** A kind, or a bare resource type such as `secrets`. */
export type Typed = ResourceType | { readonly type: ResourceType };

export const typeOf = (typed: Typed): ResourceType => ('type' in typed ? typed.type : typed);

/** An object to apply. */
export interface Manifest {
  readonly kind: Typed;
  readonly name: string;
  readonly spec?: unknown;
  /** Further metadata, such as `annotations`, `labels` and `finalizers`. */
  readonly metadata?: Readonly<Record<string, unknown>> | undefined;
  /** Other top-level fields, such as `data`. */
  readonly fields?: Readonly<Record<string, unknown>> | undefined;
}

/** A Secret with these values, given as plain text, for a fixture's `given` or `dependency`. */
export function secretManifest(
  name: string,
  data: Readonly<Record<string, string>>,
  metadata?: Manifest['metadata'],
): Manifest {
  const encoded = Object.entries(data).map(([key, value]) => [key, Buffer.from(value).toString('base64')]);
  return { kind: secrets, name, metadata, fields: { data: Object.fromEntries(encoded) } };
}

const conditionSchema = z.looseObject({
  type: z.string(),
  status: z.string(),
  reason: z.string().optional(),
  message: z.string().optional(),
  observedGeneration: z.number().optional(),
});

const statusSchema = z.looseObject({
  phase: z.string().optional(),
  observedGeneration: z.number().optional(),
  conditions: z.array(conditionSchema).nullish(),
});

/** A stored condition. `status` is the text `True` or `False`. */
export type Condition = z.infer<typeof conditionSchema>;

/** Returns an object's status, which is empty if it has none or there is no object. */
export function statusOf(object: KubeObject | undefined): z.infer<typeof statusSchema> {
  return statusSchema.parse(object?.status ?? {});
}

/** Returns the condition of a type, `Ready` by default, whichever generation it is about. */
export function conditionOf(object: KubeObject | undefined, type = 'Ready'): Condition | undefined {
  return statusOf(object).conditions?.find((condition) => condition.type === type);
}

/** Whether the status is about the current generation. One that names no generation counts as current. */
export function isCurrent(object: KubeObject): boolean {
  const observed = statusOf(object).observedGeneration ?? conditionOf(object)?.observedGeneration;
  return observed === undefined || observed === object.metadata.generation;
}

/** Whether `Ready` is True for the current generation. */
export function isReady(object: KubeObject | undefined): boolean {
  return object !== undefined && conditionOf(object)?.status === 'True' && isCurrent(object);
}

export function describeObject(object: KubeObject | undefined): string {
  if (!object) return 'The object does not exist.';
  const { name, generation, deletionTimestamp, finalizers, annotations } = object.metadata;
  const metadata = JSON.stringify({ generation, deletionTimestamp, finalizers, annotations });
  return `${object.kind} ${name}: ${metadata}\nStatus: ${JSON.stringify(object.status)}`;
}
