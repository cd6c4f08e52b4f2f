import { expect, test } from 'vitest';
import { Semaphore } from '../../../src/kubernetes/semaphore.ts';

test('calls run two at a time, in order, and one that gave up its place never runs', () => {
  const semaphore = new Semaphore(2);
  let begun = '';
  const [a, b, c, d] = ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => semaphore.acquire(() => (begun += name)));
  expect(begun).toBe('ab');
  c();
  expect(begun).toBe('ab');
  b();
  b();
  expect(begun).toBe('abd');
  a();
  d();
  expect(begun).toBe('abdef');
});

test('a slot that was freed with nobody waiting is there for the next call', () => {
  const semaphore = new Semaphore(1);
  let begun = 0;
  for (let calls = 0; calls < 3; calls++) semaphore.acquire(() => (begun += 1))();
  expect(begun).toBe(3);
});
