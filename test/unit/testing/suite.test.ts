import { afterEach, expect, test, vi } from 'vitest';
import { runScenarios } from '../../../src/testing/lifecycle/pool.ts';
import { requestedDepth, sample, seed } from '../../../src/testing/lifecycle/selection.ts';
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
