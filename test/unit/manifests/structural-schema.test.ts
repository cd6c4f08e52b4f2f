import { expect, test } from 'vitest';
import { z } from 'zod';
import { sensitive, storedDefault, unsupported } from '../../../src/index.ts';
import { structuralSchemaOf } from '../../../src/manifests/structural-schema.ts';

const preserved = { 'x-kubernetes-preserve-unknown-fields': true };
const string = { type: 'string' };

test.each<[string, z.ZodType, object]>([
  ['checks stay with the operator', z.string().min(1).regex(/a/).refine(Boolean), string],
  ['so do formats', z.iso.datetime(), string],
  ['an integer has no bounds', z.int().min(1), { type: 'integer' }],
  ['nor has one that is a check', z.number().int(), { type: 'integer' }],
  ['a number', z.number(), { type: 'number' }],
  ['an enum', z.enum(['a', 'b']), { ...string, enum: ['a', 'b'] }],
  ['a union of literals', z.union([z.literal(1), z.literal(2)]), { type: 'integer', enum: [1, 2] }],
  ['an enum behind a pipe is not enforced', z.string().pipe(z.enum(['a'])), string],
  ['a transform shows its input', z.string().transform(Number), string],
  ['a preprocessed value may be anything', z.preprocess(String, z.string()), preserved],
  ['a quantity', z.union([z.string(), z.int()]), { 'x-kubernetes-int-or-string': true }],
  ['a union of objects', z.union([z.object({ a: z.string() }), z.object({})]), { type: 'object', ...preserved }],
  ['a map', z.record(z.string(), z.string()), { type: 'object', additionalProperties: string }],
  ['a loose object', z.looseObject({}), { type: 'object', ...preserved }],
  ['an unimplemented block', unsupported().describe('Kept.'), { ...preserved, description: 'Kept.' }],
  ['a default stays with the operator', z.string().default('a'), string],
  ['unless it is stored', storedDefault(z.string().default('a')).optional(), { ...string, default: 'a' }],
  ['a mark keeps the description', sensitive(z.string().describe('Token.')), { ...string, description: 'Token.' }],
  ['metadata adds known keywords only', z.string().meta({ maxLength: 9, title: 'T' }), { ...string, maxLength: 9 }],
])('%s', (_, schema, expected) => {
  expect(structuralSchemaOf(schema, 'spec')).toEqual(expected);
});

test('only what cannot be left out of the input is required', () => {
  const schema = z.object({
    plain: z.string(),
    optional: z.string().optional(),
    defaulted: z.string().default(''),
    checkedLater: z.string().optional().pipe(z.string()),
    block: unsupported(),
  });
  expect(structuralSchemaOf(schema, 'spec').required).toEqual(['plain']);
});

test('a field that no manifest can hold is named', () => {
  expect(() => structuralSchemaOf(z.object({ a: z.array(z.date()) }), 'spec')).toThrow('spec.a[] is a zod date');
  expect(() => structuralSchemaOf(storedDefault(z.string()), 'spec')).toThrow('has no default');
});
