import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { parseBounded } from '../../../src/index.ts';

const MANY = 200_000;
const many = (value) => Array.from({ length: MANY }, () => value);
const manyKeys = (value) => Object.fromEntries(many(value).map((each, index) => [`k${index}`, each]));
const tree = (depth) => (depth === 0 ? 0 : { children: Array.from({ length: 10 }, () => tree(depth - 1)) });

function nodeOf(leaf) {
  const node = z.union([leaf, z.object({ children: z.lazy(() => z.array(node)) })]);
  return node;
}

test.for([
  ['a list', (wrong) => z.array(wrong), many(0)],
  ['a list in an object', (wrong) => z.object({ a: z.array(wrong).default([]) }), { a: many(0) }],
  ['a list behind a pipe', (wrong) => z.preprocess((value) => value, z.array(wrong).nullish()), many(0)],
  ['a list in a union', (wrong) => z.union([z.null(), z.array(wrong)]), many(0)],
  ['the values of a map', (wrong) => z.record(z.string(), wrong), manyKeys(0)],
  ['the keys of a map', (wrong) => z.record(z.string().pipe(wrong), z.number()), manyKeys(0)],
  ['the other keys of an object', (wrong) => z.object({}).catchall(wrong), manyKeys(0)],
  ['the rest of a tuple', (wrong) => z.tuple([], wrong), many(0)],
  ['short lists in a long one', (wrong) => z.array(z.array(wrong)), many([0, 0])],
  ['a tree of short lists', nodeOf, tree(5)],
])('parsing %s stops after a few wrong elements', ([, schemaOf, input]) => {
  let looks = 0;
  const wrong = z.unknown().refine(() => ++looks < 0, 'is wrong');
  expect(parseBounded(schemaOf(wrong), input).valid).toBe(false);
  expect(looks).toBeGreaterThan(0);
  expect(looks).toBeLessThan(1000);
});

test('the problem names the first wrong fields, also after many right ones', () => {
  const { problem } = parseBounded(z.array(z.object({ id: z.int() })), [...many({ id: 1 }), ...many({})]);
  expect(problem).toMatch(/^reply\[200000]\.id: is required; .*\[200004]\.id: is required; and at least 95 more$/);
});

test('a refinement never sees the elements that were passed over', () => {
  const names = z.array(z.string().min(1)).refine((all) => all.every((name) => name.trim() !== '-'));
  expect(parseBounded(names, [...many(''), null], 'names').problem).toMatch(/^names\[0]: Too small/);
});

test('a wrong list that is caught does not hide what is wrong beside it', () => {
  const schema = z.object({ caught: z.array(z.string()).catch([]), names: z.array(z.string()) });
  expect(parseBounded(schema, { caught: many(0), names: ['a'] }).value).toEqual({ caught: [], names: ['a'] });
  expect(parseBounded(schema, { caught: many(0), names: [0] }).problem).toMatch(/^reply\.names\[0]: /);
});

test('nesting beyond the stack is a problem, and later parses work', () => {
  const schema = nodeOf(z.number());
  const deep = JSON.parse(`${'{"children":['.repeat(50_000)}${']}'.repeat(50_000)}`);
  expect(parseBounded(schema, deep).problem).toBe('reply: Maximum call stack size exceeded');
  expect(parseBounded(schema, tree(2)).valid).toBe(true);
});

test("zod's own parse of the same schema still finds every issue, and agrees on the verdict and the value", () => {
  const schema = z.array(z.object({ n: z.array(z.int().min(0)).catch([]), m: z.record(z.string(), z.boolean()) }));
  const row = fc.record({ n: fc.array(fc.integer(), { maxLength: 400, size: 'max' }), m: fc.constant({ a: true }) });
  fc.assert(
    fc.property(fc.array(fc.oneof({ arbitrary: row, weight: 9 }, fc.jsonValue())), (input) => {
      const { valid, value } = parseBounded(schema, input);
      const { success, data } = schema.safeParse(input);
      expect([valid, value]).toEqual([success, data]);
    }),
    { seed: 1, numRuns: 50 },
  );
  expect(schema.safeParse(Array.from({ length: 500 }, () => 0)).error.issues).toHaveLength(500);
});
