import { z } from 'zod';
import type { Definition, KubeObject, Output } from '../../index.ts';
import { netrisType, policyOf } from './conventions.ts';

const recordedId = z.object({ spec: z.object({ id: z.int() }) });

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
export function metaOf(kind: string, object: KubeObject, id: number, fields: Record<string, unknown>): Output {
  const stem = kind.toLowerCase();
  const { uid, name, generation = 1 } = object.metadata;
  const { adopt, deletion } = policyOf(object);
  const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : (value ?? '') !== '');
  const spec = {
    id,
    imported: adopt,
    reclaimPolicy: deletion !== 'delete',
    [`${stem}Name`]: name,
    [`${stem}Generation`]: generation,
    ...Object.fromEntries(Object.entries(fields).filter(([, value]) => isSet(value))),
  };
  return { name: uid, body: { spec }, replaces: () => true };
}

export function idInMeta(meta: KubeObject | undefined): number | undefined {
  return recordedId.safeParse(meta).data?.spec.id || undefined;
}
