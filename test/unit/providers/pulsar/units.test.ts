import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseBytes, parseSeconds } from '../../../../src/providers/pulsar/units.ts';

describe('a duration', () => {
  test.for([
    ['1h', 3600],
    ['90m', 5400],
    ['7d', 604_800],
    ['2w', 1_209_600],
    ['1d12h30m15s', 131_415],
    ['1.5h', 5400],
    ['.5m', 30],
    ['+30s', 30],
    ['1500ms', 1],
    ['2000000µs', 2],
    ['0', 0],
    ['-1', -1],
    ['-1s', -1],
    ['-1m', -1],
  ] as const)('%s is %d s', ([text, seconds]) => expect(parseSeconds(text)).toBe(seconds));

  test.for([
    '',
    '60',
    'h',
    '1 h',
    '1h ',
    '1hour',
    '500ms',
    '1H',
    '1y',
    '7days',
    '-2',
    '-1h',
    '1h-5m',
    '1..5h',
    'PT1H',
    '١h',
  ])('%j is malformed', (text) => expect(parseSeconds(text)).toBeUndefined());

  test('is the sum of its terms', () => {
    const amount = fc.nat(500);
    const property = fc.property(amount, amount, amount, amount, (d, h, m, s) => {
      expect(parseSeconds(`${d}d${h}h${m}m${s}s`)).toBe(((d * 24 + h) * 60 + m) * 60 + s);
    });
    fc.assert(property, { seed: 5 });
  });
});

describe('a size', () => {
  test.for([
    ['2Gi', 2_147_483_648],
    ['500M', 500_000_000],
    ['1.5Gi', 1_610_612_736],
    ['1.1M', 1_100_000],
    ['0.1Gi', 107_374_183],
    ['107374182400m', 107_374_183],
    ['10k', 10_000],
    ['10Ki', 10_240],
    ['1Pi', 2 ** 50],
    ['1e9', 1e9],
    ['1E3', 1000],
    ['1024', 1024],
    [1024, 1024],
    ['0', 0],
    ['-1', -1],
    [-1, -1],
  ] as const)('%s is %d bytes', ([quantity, bytes]) => expect(parseBytes(quantity)).toBe(bytes));

  test.for(['', '2GB', '2gi', '2 Gi', '10K', 'Gi', '-2', '-1Gi', '500m', '1n', '8Pi', '1Ei', '1e99', -5])(
    '%j is malformed',
    (quantity) => expect(parseBytes(quantity)).toBeUndefined(),
  );

  test('has no rounding error in its decimals', () => {
    const property = fc.property(fc.nat(999_999), (thousandths) => {
      expect(parseBytes(`${(thousandths / 1000).toFixed(3)}M`)).toBe(thousandths * 1000);
    });
    fc.assert(property, { seed: 5 });
  });
});
