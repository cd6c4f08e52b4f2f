import { expect, test } from 'vitest';
import { Turns } from '../../../src/kubernetes/turns.ts';

test('calls run two at a time, in order, and one that gave up its place never runs', () => {
  const turns = new Turns(2);
  let begun = '';
  const [a, b, c, d] = ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => turns.take(() => (begun += name)));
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

test('a turn that was given back with nobody waiting is there for the next call', () => {
  const turns = new Turns(1);
  let begun = 0;
  for (let calls = 0; calls < 3; calls++) turns.take(() => (begun += 1))();
  expect(begun).toBe(3);
});
