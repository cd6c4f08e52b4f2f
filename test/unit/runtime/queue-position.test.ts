import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { QueuePosition } from '../../../src/runtime/lifecycle/queue-position.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const lasting = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

test('the time between short waits adds up', async () => {
  const queue = new QueuePosition();
  const before = queue.unqueuedTime;
  for (let polls = 0; polls < 10; polls += 1) {
    queue.noteWait(lasting(5));
    await vi.advanceTimersByTimeAsync(25);
  }
  expect(queue.unqueuedTime - before).toBe(200);
});

test('the clock stands still until the last of overlapping waits has ended, even in failure', async () => {
  const queue = new QueuePosition();
  const before = queue.unqueuedTime;
  queue.noteWait(lasting(100));
  await vi.advanceTimersByTimeAsync(50);
  queue.noteWait(lasting(100).then(() => Promise.reject(new Error('refused'))));
  await vi.advanceTimersByTimeAsync(75);
  expect(queue.unqueuedTime - before).toBe(0);
  await vi.advanceTimersByTimeAsync(35);
  expect(queue.unqueuedTime - before).toBe(10);
});
