import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Intake } from '../../../src/runtime/intake.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function crowdAt(intake: Intake, size: number) {
  const admitted: number[] = [];
  for (let index = 0; index < size; index++) void Promise.resolve(intake.turn()).then(() => admitted.push(index));
  return admitted;
}

test('lets a few in at once, and a crowd in order at one each millisecond', async () => {
  const admitted = crowdAt(new Intake(), 200);
  await vi.advanceTimersByTimeAsync(0);
  expect(admitted).toHaveLength(32);
  await vi.advanceTimersByTimeAsync(100);
  expect(admitted).toEqual(Array.from({ length: 132 }, (_, index) => index));
  await vi.advanceTimersByTimeAsync(70);
  expect([admitted.length, vi.getTimerCount()]).toEqual([200, 0]);
});

test.for(['succeeds', 'fails'])('lets nobody in behind 32 writes, until one %s', async (outcome) => {
  const intake = new Intake();
  const ends: (() => void)[] = [];
  for (let index = 0; index < 32; index++) {
    const write = new Promise<void>((resolve, reject) => ends.push(outcome === 'fails' ? reject : resolve));
    intake.counted(write).catch(() => {});
  }
  const admitted = crowdAt(intake, 3);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(admitted).toEqual([]);
  ends[0]();
  await vi.advanceTimersByTimeAsync(10);
  expect(admitted).toEqual([0, 1, 2]);
});

test('leaves no timer once stopped', async () => {
  const intake = new Intake();
  const admitted = crowdAt(intake, 40);
  intake.stop();
  await vi.advanceTimersByTimeAsync(1000);
  expect([admitted.length, vi.getTimerCount()]).toEqual([32, 0]);
});
