import { describe, expect, test } from 'vitest';
import { parseSelector } from '../../../src/runtime/selector.ts';

describe('label selectors', () => {
  test.for([
    ['', true],
    ['team=a', true],
    ['team == a, tier', true],
    ['team!=a', false],
    ['other!=a', true],
    ['team in (b, a),!other', true],
    ['team notin (a,b)', false],
    ['constructor', false],
    ['example.com/tier=', false],
  ])('%j matches: %s', ([selector, matches]) => {
    expect(parseSelector(selector)({ team: 'a', tier: '' })).toBe(matches);
  });

  test.for(['team=a,', 'team in a', '=a', 'team>1'])('%j is refused', (selector) => {
    expect(() => parseSelector(selector)).toThrow(/label selector has a part/);
  });
});
