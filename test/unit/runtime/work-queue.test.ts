import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { WorkQueue } from '../../../src/runtime/supervisor/work-queue.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function crowdAt(workQueue: WorkQueue, size: number) {
  const admitted: number[] = [];
  for (let index = 0; index < size; index++)
    void Promise.resolve(workQueue.admitFirstReconcile()).then(() => admitted.push(index));
  return admitted;
}

test('lets a few in at once, and a crowd in order at one each millisecond', async () => {
  const admitted = crowdAt(new WorkQueue(() => 0), 200);
  await vi.advanceTimersByTimeAsync(0);
  expect(admitted).toHaveLength(32);
  await vi.advanceTimersByTimeAsync(100);
  expect(admitted).toEqual(Array.from({ length: 132 }, (_, index) => index));
  await vi.advanceTimersByTimeAsync(70);
  expect([admitted.length, vi.getTimerCount()]).toEqual([200, 0]);
});

test.for(['succeeds', 'fails'])('lets nobody in behind 32 writes, until one %s', async (outcome) => {
  const workQueue = new WorkQueue(() => 0);
  const ends: (() => void)[] = [];
  for (let index = 0; index < 32; index++) {
    const write = new Promise<void>((resolve, reject) => ends.push(outcome === 'fails' ? reject : resolve));
    workQueue.counted(write).catch(() => {});
  }
  const admitted = crowdAt(workQueue, 3);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(admitted).toEqual([]);
  ends[0]();
  await vi.advanceTimersByTimeAsync(10);
  expect(admitted).toEqual([0, 1, 2]);
});

test('leaves no timer once stopped', async () => {
  const workQueue = new WorkQueue(() => 0);
  const admitted = crowdAt(workQueue, 40);
  workQueue.stop();
  await vi.advanceTimersByTimeAsync(1000);
  expect([admitted.length, vi.getTimerCount()]).toEqual([32, 0]);
});

test('a backlog that never ends still lets one in for every four writes', async () => {
  const workQueue = new WorkQueue(() => 0);
  for (let index = 0; index < 100; index++) void workQueue.counted(new Promise(() => {}));
  const admitted = crowdAt(workQueue, 10);
  for (let index = 0; index < 12; index++) await workQueue.counted(Promise.resolve());
  await vi.advanceTimersByTimeAsync(1000);
  expect(admitted).toEqual([0, 1, 2]);
});

test('objects at rest begin one in each turn of the event loop, whatever the backlog', async () => {
  vi.useRealTimers();
  const workQueue = new WorkQueue(() => 0);
  for (let index = 0; index < 100; index++) void workQueue.counted(new Promise(() => {}));
  const order: string[] = [];
  for (const name of 'abc') workQueue.admitResync(() => order.push(name));
  for (let turn = 0; turn < 3; turn++) order.push(await new Promise((resolve) => setImmediate(resolve, '.')));
  expect(order.join('')).toBe('a.b.c.');
});

test.for([
  { objects: 2000, limit: 1000 },
  { objects: 30_000, limit: 3000 },
])('among $objects objects, lets nobody in while $limit deletions wait for lists', async ({ objects, limit }) => {
  const workQueue = new WorkQueue(() => objects);
  for (let index = 1; index < limit; index++) void workQueue.countedDeletion(new Promise(() => {}));
  expect(workQueue.admitFirstReconcile()).toBeUndefined();
  let listed;
  void workQueue.countedDeletion(new Promise((resolve) => (listed = resolve)));
  const admitted = crowdAt(workQueue, 2);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(admitted).toEqual([]);
  listed();
  await vi.advanceTimersByTimeAsync(10);
  expect(admitted).toEqual([0, 1]);
});
