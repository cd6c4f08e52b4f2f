import { expect, test } from 'vitest';
import { supersetProblems } from '../../conformance/superset.ts';

const preserved = { 'x-kubernetes-preserve-unknown-fields': true };
const string = { type: 'string' };
const object = (properties: object, rest = {}) => ({ type: 'object', properties, ...rest });

const crd = (spec: object, names = {}) => ({
  metadata: { name: 'widgets.example.com' },
  spec: {
    names: { kind: 'Widget', ...names },
    versions: [{ name: 'v1', schema: { openAPIV3Schema: object({ spec }) } }],
  },
});

test.each<[string, object, object]>([
  ['spec.a: is lost', object({}), object({ a: string })],
  ['spec[].a: is lost', { type: 'array', items: object({}) }, { type: 'array', items: object({ a: string }) }],
  ['spec.*: is lost', object({}), object({}, preserved)],
  ['spec.*: is lost', object({}), { type: 'object', additionalProperties: string }],
  ['spec: requires a', object({ a: string }, { required: ['a'] }), object({ a: string })],
  ['spec: type is integer, not number', { type: 'integer' }, { type: 'number' }],
  ['spec: enum lacks ["b"]', { enum: ['a'] }, { enum: ['a', 'b'] }],
  ['spec: has an enum, and upstream has none', { enum: ['a'] }, {}],
  ['spec: pattern is "a", not none', { pattern: 'a' }, {}],
  ['spec: minimum is higher', { minimum: 1 }, { minimum: 0 }],
  ['spec: maxLength is lower', { maxLength: 1 }, {}],
  ['spec: default is none, not 1', {}, { default: 1 }],
  ['spec: is not nullable', {}, { nullable: true }],
  ['spec.a: has a default, which would change stored objects', object({ a: { default: 1 } }), object({})],
  ['spec: adds the rule "true"', { 'x-kubernetes-validations': [{ rule: 'true' }] }, {}],
])('finds that %s', (problem, ours, theirs) => {
  expect(supersetProblems(crd(ours), crd(theirs))).toEqual([problem]);
});

test('finds changed names', () => {
  expect(supersetProblems(crd({}, { kind: 'Gadget' }), crd({}, { shortNames: ['w'] }))).toEqual([
    'kind is "Gadget", not "Widget"',
    'shortNames lacks "w"',
  ]);
});

test('accepts a preserved block, a wider type and a new optional field', () => {
  const ours = object({ block: preserved, size: { type: 'number' }, added: string });
  const theirs = object({ block: object({ a: string }, { required: ['a'] }), size: { type: 'integer', minimum: 1 } });
  expect(supersetProblems(crd(ours), crd(theirs))).toEqual([]);
});
