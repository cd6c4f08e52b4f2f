import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Definition, KubeObject, Output } from '../../api/index.ts';
import { netrisType, policyOf } from './conventions.ts';
import type { Fields } from './resource.ts';

const metaSchema = z.object({ spec: z.looseObject({ id: z.int() }) });

const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : (value ?? '') !== '');

/** The companion kind in which netris-operator keeps a resource's id. `fields` are those of this kind alone. */
export function metaDefinition(kind: string, fields: z.ZodRawShape): Definition {
  const stem = kind.toLowerCase();
  return {
    type: netrisType(`${kind}Meta`, `${stem}meta`),
    description: `What netris-operator records about a ${kind}. It is kept current so that one can switch back.`,
    spec: z.object({
      id: z.int().describe('The id in Netris, or 0 before there is one.'),
      imported: z.boolean().describe('Whether the import annotation is "true".'),
      reclaimPolicy: z.boolean().describe('Whether the resource stays in Netris when its object is deleted.'),
      [`${stem}Name`]: z.string().describe(`The name of the ${kind}.`),
      [`${stem}Generation`]: z.int().describe(`The generation of the ${kind} that this reflects.`),
      ...fields,
    }),
  };
}

/** The Meta of an object, as netris-operator would have it: named after the uid, and without empty fields. */
export function metaOf(kind: string, object: KubeObject, id: number, fields: Fields): Output {
  const stem = kind.toLowerCase();
  const { uid, name, generation = 1, annotations } = object.metadata;
  const { adopt, deletion } = policyOf(object);
  const spec = {
    id,
    imported: adopt,
    // netris-operator reads this alone when it finds the object deleted at its start.
    reclaimPolicy: deletion !== 'delete' || annotations?.['stateward.dev/deletion-policy'] === 'keep',
    [`${stem}Name`]: name,
    [`${stem}Generation`]: generation,
    ...Object.fromEntries(Object.entries(fields).filter(([, value]) => isSet(value))),
  };
  return { name: uid, body: { spec }, replaces: () => true };
}

export function idInMeta(meta: KubeObject | undefined): number | undefined {
  return metaSchema.safeParse(meta).data?.spec.id || undefined;
}

/** Whether the Meta was written for the spec that the object has now. */
export function isCurrent(meta: KubeObject | undefined, kind: string, { metadata }: KubeObject): boolean {
  return metaSchema.safeParse(meta).data?.spec[`${kind.toLowerCase()}Generation`] === (metadata.generation ?? 1);
}

/** Whether the Meta says of its resource all that these fields say. */
export function describes(meta: KubeObject | undefined, fields: Fields): boolean {
  const spec = metaSchema.safeParse(meta).data?.spec;
  const agrees = ([field, value]: [string, unknown]): boolean =>
    value === undefined || (isSet(value) ? isDeepStrictEqual(value, spec?.[field]) : !isSet(spec?.[field]));
  return spec !== undefined && Object.entries(fields).every(agrees);
}
