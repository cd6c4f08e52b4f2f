import { EventEmitter } from 'node:events';
import { afterEach, expect, test, vi } from 'vitest';
import { batched } from '../../../src/cli/batched.ts';

afterEach(() => void vi.useRealTimers());

test('a lone line is written at once, a burst together, and nothing is lost at exit', () => {
  vi.useFakeTimers();
  const [written, exits] = [[], new EventEmitter()];
  const log = batched({ write: (text) => written.push(text) }, exits);
  for (const line of 'abc') log.write(line);
  expect(written).toEqual(['a']);
  vi.runAllTimers();
  for (const line of 'def') log.write(line);
  exits.emit('exit');
  expect(written).toEqual(['a', 'bc', 'd', 'ef']);
});
