import { expect, test } from 'vitest';
import { backoffMs } from '../../../src/runtime/lifecycle/delays.ts';
import { defaultTiming } from '../../../src/runtime/options.ts';

test.for([
  [1, 500],
  [2, 1000],
  [5, 8000],
  [5000, 120_000],
])('backoff %i is jittered below %i ms', ([attempts, full]) => {
  const samples = Array.from({ length: 50 }, () => backoffMs(defaultTiming, attempts));
  expect(samples.every((ms) => ms >= full / 2 && ms <= full)).toBe(true);
  expect(new Set(samples).size).toBeGreaterThan(1);
});
