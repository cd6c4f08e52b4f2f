import { EventEmitter } from 'node:events';
import { pino } from 'pino';
import { expect, test, vi } from 'vitest';
import { runUntilSignalled } from '../../../src/cli/shutdown.ts';

const never = () => new Promise(() => {});

function run(parts: object) {
  const signals = new EventEmitter();
  const operator = { start: async () => {}, stop: vi.fn(never), halt: vi.fn(), done: never(), ...parts };
  return { signals, operator, ended: runUntilSignalled(operator, pino({ level: 'silent' }), signals) };
}

test('a signal stops the operator in good order, even before it has started', async () => {
  const { signals, operator, ended } = run({ start: never, stop: vi.fn(async () => {}) });
  signals.emit('SIGTERM', 'SIGTERM');
  await ended;
  expect([operator.stop.mock.calls.length, operator.halt.mock.calls.length]).toEqual([1, 0]);
  expect(signals.eventNames()).toEqual([]);
});

test('a second signal halts it, and exits with 1', async () => {
  const { signals, operator, ended } = run({});
  signals.emit('SIGTERM', 'SIGTERM');
  signals.emit('SIGINT', 'SIGINT');
  await expect(ended).rejects.toMatchObject({ code: 1 });
  expect(operator.halt).toHaveBeenCalledOnce();
});

test('a failed start and a later failure both end the run with their cause', async () => {
  await expect(run({ start: () => Promise.reject(new Error('at start')) }).ended).rejects.toThrow('at start');
  await expect(run({ done: Promise.reject(new Error('later')) }).ended).rejects.toThrow('later');
});
