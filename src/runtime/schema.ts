import { z } from 'zod';
import { asksForSomething, type FieldMarks, marksOf } from '../api/fields.ts';
import { isFields, isList } from '../api/json.ts';
import { parseBounded } from '../api/parse.ts';

export { parseBounded as parse, type Parsed } from '../api/parse.ts';

type Schema = z.core.$ZodType;

interface Bare {
  readonly schema: Schema;
  readonly marks: FieldMarks;
}

const bareSchemas = new WeakMap<Schema, Bare>();

/** A schema without its optional, default and transform wrappers, and with the marks of them all. */
function bare(schema: Schema): Bare {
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

function childOf(schema: Schema, key: string): Schema | undefined {
  if (schema instanceof z.ZodObject) return Object.hasOwn(schema.shape, key) ? schema.shape[key] : schema.def.catchall;
  if (schema instanceof z.ZodArray) return schema.element;
  if (schema instanceof z.ZodRecord) return schema.valueType;
  if (schema instanceof z.ZodUnion) return schema.options.map((it) => childOf(bare(it).schema, key)).find(Boolean);
  return undefined;
}

/** The marks on a field, and on every field above it. */
export function marksAt(root: Schema, field: string): FieldMarks {
  let { schema, marks } = bare(root);
  for (const key of field.replace(/^spec\./, '').match(/[^.[\]]+/g) ?? []) {
    const child = childOf(schema, key);
    if (!child) break;
    marks = { ...marks, ...bare(child).marks };
    schema = bare(child).schema;
  }
  return marks;
}

/** It does not recurse, because a value that is not valid may be nested thousands of levels deep. */
function textsIn(value: unknown): string[] {
  const values = [value];
  for (const item of values) {
    if (typeof item === 'object' && item !== null) for (const inner of Object.values(item)) values.push(inner);
  }
  return values.filter((item) => typeof item === 'string');
}

export interface Survey {
  /** The paths of fields that are set, and are unimplemented or unknown. */
  readonly unsupported: readonly string[];
  /** The text in sensitive fields. */
  readonly credentials: readonly string[];
}

const NOTHING: Survey = { unsupported: [], credentials: [] };

/** Walks an unparsed value beside its schema. The value may be invalid. */
export function survey(root: Schema, input: unknown): Survey {
  const unsupported = new Set<string>();
  const credentials: string[] = [];
  const visit = (wrapped: Schema, value: unknown, path: string): void => {
    const { schema, marks } = bare(wrapped);
    if (marks.sensitive) for (const text of textsIn(value)) credentials.push(text);
    if (marks.unsupported?.(value)) unsupported.add(path);
    if (typeof value !== 'object' || value === null) return;
    if (schema instanceof z.ZodUnion) {
      const fitting = schema.options.find((option) => parseBounded(option, value).valid);
      for (const option of fitting ? [fitting] : schema.options) visit(option, value, path);
    } else if (isList(value)) {
      if (schema instanceof z.ZodArray) for (const item of value) visit(schema.element, item, path);
    } else if (isFields(value)) {
      for (const [key, item] of Object.entries(value)) {
        const child = childOf(schema, key);
        const below = path === '' ? key : `${path}.${key}`;
        if (child) visit(child, item, below);
        else if (schema instanceof z.ZodObject && asksForSomething(item)) unsupported.add(below);
      }
    }
  };
  visit(root, input, '');
  return unsupported.size + credentials.length === 0 ? NOTHING : { unsupported: [...unsupported], credentials };
}
