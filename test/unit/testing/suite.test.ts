import { afterEach, expect, test, vi } from 'vitest';
import { runScenarios } from '../../../src/testing/lifecycle/pool.ts';
import { requestedDepth, sample, sampleAcross, sampleSize, seed } from '../../../src/testing/lifecycle/selection.ts';
import { contains, snapshotOf } from '../../../src/testing/lifecycle/observed-resources.ts';

afterEach(() => vi.unstubAllEnvs());

test.for([
  [{ a: 1, b: 2 }, { a: 1 }, true],
  [{ a: 1 }, { a: 2 }, false],
  [{ a: 1 }, { a: undefined }, false],
  [{ a: [{ x: 1, y: 2 }] }, { a: [{ x: 1 }] }, true],
  [{ a: [1, 2] }, { a: [1] }, false],
  [{ a: {} }, { a: [] }, false],
  [{ a: null }, { a: {} }, false],
])('%j contains %j: %s', ([found, wanted, verdict]) => {
  expect(contains(found, wanted)).toBe(verdict);
});

test('a snapshot keeps what a Map or a Set held at the time', () => {
  const live = { grants: new Map([['a', new Set(['read'])]]) };
  const copy = snapshotOf(live);
  live.grants.clear();
  expect(copy).toEqual({ grants: { a: ['read'] } });
});

test('a sample is the same for one seed and differs for another', () => {
  const items = Array.from({ length: 100 }, (_, index) => index);
  const under = (value: string) => (vi.stubEnv('STATEWARD_TEST_SEED', value), sample(items, 5, 'Kind'));
  expect(new Set(under('1')).size).toBe(5);
  expect(under('1')).toEqual(under('1'));
  expect(under('2')).not.toEqual(under('1'));
});

const groups = new Map(
  Object.entries({ a: 100, b: 1, c: 0, d: 50, e: 50, f: 50 }).map(([group, length]) => [
    group,
    Array.from({ length }, (_, index) => `${group}${index}`),
  ]),
);
const groupsIn = (size: number, salt = 'Kind') =>
  sampleAcross(groups, { size, first: ['f'], salt }).map(([group]) => group);

test('a sample takes one item of every group before a second of any, and stays within its size', () => {
  expect(groupsIn(5).toSorted().join('')).toBe('abdef');
  expect(groupsIn(9).toSorted().join('')).toBe('aabddeeff');
  expect(groupsIn(1000)).toHaveLength(251);
});

test('small samples of many kinds all have the first group, and together have every other', () => {
  const samples = Array.from({ length: 20 }, (_, index) => groupsIn(2, `Kind${index}`));
  expect(new Set(samples.map(([first]) => first))).toEqual(new Set('f'));
  expect(new Set(samples.map(([, second]) => second))).toEqual(new Set('abde'));
});

test('an empty sample is refused', () => {
  vi.stubEnv('STATEWARD_TEST_SAMPLE_SIZE', '0');
  expect(sampleSize).toThrow('STATEWARD_TEST_SAMPLE_SIZE must be at least 1');
});

test('a mistyped variable is named, not ignored', () => {
  vi.stubEnv('STATEWARD_TEST_DEPTH', 'ful').stubEnv('STATEWARD_TEST_SEED', 'x');
  expect(requestedDepth).toThrow('STATEWARD_TEST_DEPTH must be full or sample, and is "ful"');
  expect(seed).toThrow('STATEWARD_TEST_SEED must be a whole number');
});

test('every scenario runs, and each failure is returned', async () => {
  const ran: number[] = [];
  const scenarios = Array.from({ length: 30 }, (_, index) => ({
    name: String(index),
    run: async () => {
      ran.push(index);
      if (index === 17) throw new Error('broken');
    },
  }));
  expect((await runScenarios(scenarios)).map(({ scenario }) => scenario.name)).toEqual(['17']);
  expect(ran).toHaveLength(30);
});
