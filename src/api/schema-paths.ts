import { z } from 'zod';
import { type FieldMarks, marksOf } from './fields.ts';
import { parseBounded } from './parse.ts';

type Schema = z.core.$ZodType;

interface Bare {
  readonly schema: Schema;
  readonly marks: FieldMarks;
}

const bareSchemas = new WeakMap<Schema, Bare>();

/** A schema without its optional, default and transform wrappers, and with the marks of them all. */
export function bare(schema: Schema): Bare {
  let found = bareSchemas.get(schema);
  if (found) return found;
  const { def } = schema._zod;
  let inner: unknown = 'innerType' in def ? def.innerType : undefined;
  if (schema instanceof z.ZodPipe) inner = schema.in instanceof z.ZodTransform ? schema.out : schema.in;
  if (schema instanceof z.ZodLazy) inner = schema.unwrap();
  const within = inner instanceof z.core.$ZodType ? bare(inner) : { schema, marks: {} };
  found = { schema: within.schema, marks: { ...within.marks, ...marksOf(schema) } };
  bareSchemas.set(schema, found);
  return found;
}

export function childOf(schema: Schema, key: string): Schema | undefined {
  if (schema instanceof z.ZodObject) return Object.hasOwn(schema.shape, key) ? schema.shape[key] : schema.def.catchall;
  if (schema instanceof z.ZodArray) return schema.element;
  if (schema instanceof z.ZodRecord) return schema.valueType;
  if (schema instanceof z.ZodUnion) return schema.options.map((it) => childOf(bare(it).schema, key)).find(Boolean);
  return undefined;
}

/** The marks on a field, and on every field above it. */
export function fieldFlagsAt(root: Schema, field: string): FieldMarks {
  let { schema, marks } = bare(root);
  for (const key of field.replace(/^spec\./, '').match(/[^.[\]]+/g) ?? []) {
    const child = childOf(schema, key);
    if (!child) break;
    marks = { ...marks, ...bare(child).marks };
    schema = bare(child).schema;
  }
  return marks;
}

/** What a schema says about one of its fields. */
export interface SchemaField {
  /** The field, or one above it, is marked `sensitive`. */
  readonly sensitive: boolean;
  /** The field, or one above it, is marked `immutable`. */
  readonly immutable: boolean;
  /** A parsed value can lack the field: it or one above it is optional, and has no default. */
  readonly optional: boolean;
}

/** Looks up a field by its path, such as `retention.size`. It is `undefined` if the schema has no such field. */
export function fieldAt(root: Schema, field: string): SchemaField | undefined {
  let schema: Schema | undefined = root;
  let optional = false;
  for (const key of field.split('.')) {
    schema = childOf(bare(schema).schema, key);
    if (schema === undefined) return undefined;
    const whenOmitted = parseBounded(schema, undefined);
    optional ||= whenOmitted.valid && whenOmitted.value === undefined;
  }
  const { sensitive = false, immutable = false } = fieldFlagsAt(root, field);
  return { sensitive, immutable, optional };
}
