import fc from 'fast-check';
import { expect, test } from 'vitest';
import { covers } from '../../../../src/sandbox/simulators/netris/addresses.ts';
import { canonical, contains, rangeOf } from '../../../../src/providers/netris/range.ts';

test.for([
  ['2001:0DB8:0:0::/64', '2001:db8::/64'],
  ['10.1.2.3/16', '10.1.0.0/16'],
  ['10.1.2.3', '10.1.2.3/32'],
  ['0.0.0.0/0', '0.0.0.0/0'],
])('%s is compared as %s', ([text, expected]) => {
  expect(canonical(text)).toBe(expected);
});

test.for([
  '',
  'west',
  '010.0.0.0/8',
  '10.0.0/8',
  '10.0.0.0/33',
  '10.0.0.0/',
  'fe80::%eth0/64',
  '::/129',
  '10.0.0.0/8\n',
])('%j is no prefix', (text) => {
  expect(rangeOf(text)).toBeUndefined();
});

test('a block of one family contains none of the other', () => {
  expect([contains(rangeOf('::/0'), rangeOf('10.0.0.0/8')), contains(rangeOf('0.0.0.0/0'), rangeOf('::1'))]).toEqual([
    false,
    false,
  ]);
});

test('provider and simulator agree with integer arithmetic on what contains what', () => {
  const block = fc.record({ bits: fc.nat(15), length: fc.nat(4) });
  const textOf = ({ bits, length }) => `10.${(bits >> (4 - length)) << (8 - length)}.0.0/${8 + length}`;
  const property = fc.property(block, block, (outer, inner) => {
    const shift = 4 - outer.length;
    const expected = outer.length <= inner.length && outer.bits >> shift === inner.bits >> shift;
    expect(contains(rangeOf(textOf(outer)), rangeOf(textOf(inner)))).toBe(expected);
    expect(covers(textOf(outer), textOf(inner))).toBe(expected);
  });
  fc.assert(property, { seed: 6, numRuns: 300 });
});
