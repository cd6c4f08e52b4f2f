import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Intake } from '../../../src/runtime/intake.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function crowdAt(intake: Intake, size: number) {
  const admitted: number[] = [];
  for (let index = 0; index < size; index++)
    void Promise.resolve(intake.turnToWrite()).then(() => admitted.push(index));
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

test('a backlog that never ends still lets one in for every four writes', async () => {
  const intake = new Intake();
  for (let index = 0; index < 100; index++) void intake.counted(new Promise(() => {}));
  const admitted = crowdAt(intake, 10);
  for (let index = 0; index < 12; index++) await intake.counted(Promise.resolve());
  await vi.advanceTimersByTimeAsync(1000);
  expect(admitted).toEqual([0, 1, 2]);
});

test('objects at rest begin one in each turn of the event loop, whatever the backlog', async () => {
  vi.useRealTimers();
  const intake = new Intake();
  for (let index = 0; index < 100; index++) void intake.counted(new Promise(() => {}));
  const order: string[] = [];
  for (const name of 'abc') intake.turnToLook(() => order.push(name));
  for (let turn = 0; turn < 3; turn++) order.push(await new Promise((resolve) => setImmediate(resolve, '.')));
  expect(order.join('')).toBe('a.b.c.');
});
