import { afterEach, expect, test, vi } from 'vitest';
import { Jitter } from '../../../src/testing/harness/jitter.ts';

afterEach(() => void vi.unstubAllEnvs());

const upTo = (ms: number) => (vi.stubEnv('STATEWARD_TEST_JITTER_MS', String(ms)), new Jitter());
const items = Array.from({ length: 50 }, (_, index) => index);

test.for([
  [0, true],
  [50, false],
] as const)('with up to %i ms, calls end in the order in which they began: %s', async ([ms, isInOrder]) => {
  const jitter = upTo(ms);
  const ended: number[] = [];
  await Promise.all(items.map((item) => jitter.around(async () => item).then((result) => ended.push(result))));
  expect(ended.toSorted((a, b) => a - b)).toEqual(items);
  expect(ended.join() === items.join()).toBe(isInOrder);
});

test('a stream comes late, whole and in order, also when it breaks', async () => {
  const delivered: number[] = [];
  const streaming = upTo(50).stream<number>(
    async (listener) => {
      for (const item of items) listener(item);
      throw new Error('cut');
    },
    (item) => delivered.push(item),
  );
  expect(delivered).toEqual([]);
  await expect(streaming).rejects.toThrow('cut');
  expect(delivered).toEqual(items);
});
