import { expect, test } from 'vitest';
import { canonicalJson, changedFields } from '../../../src/index.ts';

test.for([
  ['keys are sorted at every depth', { b: [{ d: 1, c: 2 }], a: 1, B: 0 }, '{"B":0,"a":1,"b":[{"c":2,"d":1}]}'],
  ['whole numbers come first among keys, by value', { a: 1, 10: 1, 9: 1 }, '{"9":1,"10":1,"a":1}'],
  ['a list keeps its order', [2, 1], '[2,1]'],
  ['undefined members go, and null ones stay', { a: undefined, b: null }, '{"b":null}'],
  ['nothing is null', undefined, 'null'],
  ['a key named like the prototype stays', JSON.parse('{"__proto__":{"a":1}}'), '{"__proto__":{"a":1}}'],
])('the stored spelling of JSON: %s', ([, value, text]) => {
  expect(canonicalJson(value)).toBe(text);
});

test.for([
  ['a different value', { a: 1 }, { a: 2 }, [{ field: 'a', from: 1, to: 2 }]],
  ['a missing value that is falsy', {}, { a: false }, [{ field: 'a', from: undefined, to: false }]],
  ['no opinion', { a: 1, b: 1 }, { a: undefined }, []],
  ['null, while unset', {}, { a: null }, []],
  ['null, while set', { a: 0 }, { a: null }, [{ field: 'a', from: 0, to: null }]],
  ['keys in another order', { a: { x: 1, y: 2, z: undefined } }, { a: { y: 2, x: 1 } }, []],
  ['items in another order', { a: [1, 2] }, { a: [2, 1] }, [{ field: 'a', from: [1, 2], to: [2, 1] }]],
  ['a name that every object inherits', {}, { valueOf: 1 }, [{ field: 'valueOf', from: undefined, to: 1 }]],
])('changed fields: %s', ([, found, wanted, changes]) => {
  expect(changedFields(found, wanted)).toEqual(changes);
});

test('a prefix places changed fields in the spec', () => {
  expect(changedFields({ size: 1 }, { size: 2 }, 'disk.')).toEqual([{ field: 'disk.size', from: 1, to: 2 }]);
});
