import { expect, test } from 'vitest';
import { parseDuration, parseList } from '../../../src/cli/values.ts';

test.for([
  ['500ms', 500],
  ['0.5s', 500],
  ['10m', 600_000],
  ['1h30m', 5_400_000],
  ['14d', 1_209_600_000],
])('%s is a duration', ([text, ms]) => {
  expect(parseDuration(text)).toBe(ms);
});

test.for(['', '10', 'm', '-1s', '1 s', '1s ', '1e3s', '10min', '0s', '15d'])('%j is not a duration', (text) => {
  expect(() => parseDuration(text)).toThrow(/^Give /);
});

test('a list is split, trimmed and added to the earlier ones, without repeats', () => {
  expect(parseList(' b, c,,a', ['a'])).toEqual(['a', 'b', 'c']);
});
