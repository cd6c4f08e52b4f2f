import { z } from 'zod';
import { marksOf } from '../api/fields.ts';

/** The part of OpenAPI that a CRD may use. */
export interface StructuralSchema {
  readonly type?: 'object' | 'array' | 'string' | 'integer' | 'number' | 'boolean';
  readonly description?: string;
  readonly properties?: Readonly<Record<string, StructuralSchema>>;
  readonly required?: readonly string[];
  readonly additionalProperties?: StructuralSchema;
  readonly items?: StructuralSchema;
  readonly enum?: readonly unknown[];
  readonly [keyword: string]: unknown;
}

export const PRESERVED = { 'x-kubernetes-preserve-unknown-fields': true } as const;

/** What `.meta()` may add to the CRD. */
const PASSED_ON = /^(description|pattern|format|(min|max)(imum|Length|Items)|x-kubernetes-.*)$/;

type Definition = z.core.$ZodTypes['_zod']['def'];

/** zod's base type does not say that `def` is one of the known definitions, which `type` then tells apart. */
const definitionOf = (schema: z.core.$ZodType): Definition => (schema as z.core.$ZodTypes)._zod.def;

/** The schema that this one hands its input to. */
function wrappedBy(definition: Definition): z.core.$ZodType | undefined {
  if ('innerType' in definition) return definition.innerType;
  if (definition.type !== 'pipe') return undefined;
  return definitionOf(definition.in).type === 'transform' ? z.unknown() : definition.in;
}

function mayBeLeftOut(schema: z.core.$ZodType): boolean {
  const definition = definitionOf(schema);
  if (definition.type === 'nonoptional') return false;
  if (['optional', 'default', 'prefault', 'catch', 'unknown', 'any'].includes(definition.type)) return true;
  const inner = wrappedBy(definition);
  return inner !== undefined && mayBeLeftOut(inner);
}

function defaultOf(schema: z.core.$ZodType, path: string): unknown {
  const definition = definitionOf(schema);
  if ('defaultValue' in definition) return definition.defaultValue;
  const inner = wrappedBy(definition);
  if (inner === undefined) throw new Error(`${path} is marked storedDefault, but has no default`);
  return defaultOf(inner, path);
}

function enumOf(values: readonly unknown[]): StructuralSchema {
  const type = typeof values[0];
  if (values.some((value) => typeof value !== type)) return PRESERVED;
  if (type === 'string' || type === 'boolean') return { type, enum: values };
  return type === 'number' ? { type: values.every(Number.isInteger) ? 'integer' : type, enum: values } : PRESERVED;
}

/** A structural schema has one type, so most unions are left for the operator to check. */
function unionOf(options: readonly StructuralSchema[]): StructuralSchema {
  if (options.every((option) => option.enum)) return enumOf(options.flatMap((option) => option.enum));
  const types = [...new Set(options.map(({ type }) => type ?? 'any'))].toSorted().join();
  if (types === 'integer,string') return { 'x-kubernetes-int-or-string': true };
  if (types === 'string' || types === 'integer' || types === 'number') return { type: types };
  return types === 'object' ? { type: types, ...PRESERVED } : PRESERVED;
}

/** The API server drops empty `properties`, after which a server-side apply of the same CRD counts as a conflict. */
export function withProperties(
  properties: Readonly<Record<string, StructuralSchema>>,
): Pick<StructuralSchema, 'properties'> {
  return Object.keys(properties).length > 0 ? { properties } : {};
}

function objectOf({ shape, catchall }: z.core.$ZodObjectDef, path: string): StructuralSchema {
  const fields = Object.entries(shape);
  const required = fields.filter(([, field]) => !mayBeLeftOut(field)).map(([name]) => name);
  return {
    type: 'object',
    ...withProperties(
      Object.fromEntries(fields.map(([name, field]) => [name, structuralSchemaOf(field, `${path}.${name}`)])),
    ),
    ...(required.length > 0 && { required }),
    ...(catchall && definitionOf(catchall).type !== 'never' && PRESERVED),
  };
}

function shapeOf(schema: z.core.$ZodType, path: string): StructuralSchema {
  const definition = definitionOf(schema);
  const inner = wrappedBy(definition);
  if (inner !== undefined) return structuralSchemaOf(inner, path);
  switch (definition.type) {
    case 'string':
    case 'template_literal':
      return { type: 'string' };
    case 'boolean':
      return { type: 'boolean' };
    case 'number':
      return { type: z.toJSONSchema(schema).type === 'integer' ? 'integer' : 'number' };
    case 'enum':
    case 'literal':
      return enumOf([...(schema._zod.values ?? [])]);
    case 'array':
      return { type: 'array', items: structuralSchemaOf(definition.element, `${path}[]`) };
    case 'tuple':
      return { type: 'array', items: PRESERVED };
    case 'object':
      return objectOf(definition, path);
    case 'record':
      return { type: 'object', additionalProperties: structuralSchemaOf(definition.valueType, `${path}.*`) };
    case 'union':
      return unionOf(definition.options.map((option) => structuralSchemaOf(option, path)));
    case 'unknown':
    case 'any':
    case 'lazy':
    case 'intersection':
    case 'custom':
    case 'transform':
      return PRESERVED;
    default:
      throw new Error(`${path} is a zod ${definition.type}, which a manifest cannot hold`);
  }
}

/**
 * What the API server needs to store a schema's input: types, enums and required fields. Checks and refinements stay
 * with the operator, which reports them in status, and `null` is dropped by the API server as if it were left out.
 */
export function structuralSchemaOf(schema: z.core.$ZodType, path: string): StructuralSchema {
  const metadata = Object.entries(z.globalRegistry.get(schema) ?? {}).filter(([key]) => PASSED_ON.test(key));
  return {
    ...shapeOf(schema, path),
    ...Object.fromEntries(metadata),
    ...(marksOf(schema).storedDefault && { default: defaultOf(schema, path) }),
  };
}
