import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Gate } from '../../../src/runtime/http/gate.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function queueAt(gate: Gate) {
  const admitted: string[] = [];
  const enter = (name: string, urgent = false) => {
    const ticket = gate.enter(urgent);
    void ticket.admitted.then(() => admitted.push(name));
    return ticket;
  };
  return { admitted, enter };
}

test('admits no more than its concurrency, and urgent or promoted calls first', async () => {
  const gate = new Gate({ concurrency: 1, perSecond: Infinity });
  const { admitted, enter } = queueAt(gate);
  const tickets = {
    first: enter('first'),
    routine: enter('routine'),
    edited: enter('edited'),
    urgent: enter('urgent', true),
  };
  tickets.edited.promote();
  await vi.advanceTimersByTimeAsync(0);
  expect([admitted, gate.depth]).toEqual([['first'], 3]);
  for (const name of ['first', 'urgent', 'edited']) {
    tickets[name].leave();
    await vi.advanceTimersByTimeAsync(0);
  }
  expect([admitted, gate.depth]).toEqual([['first', 'urgent', 'edited', 'routine'], 0]);
});

test('a stream of urgent calls does not starve a routine one', async () => {
  const gate = new Gate({ concurrency: 1, perSecond: Infinity });
  const order: string[] = [];
  const pass = async (name: string, urgent: boolean) => {
    const ticket = gate.enter(urgent);
    await ticket.admitted;
    order.push(name);
    ticket.leave();
  };
  await Promise.all([pass('a', true), pass('routine', false), ...Array.from({ length: 100 }, () => pass('u', true))]);
  expect(order.indexOf('routine')).toBe(15);
});

test('keeps to its rate after a burst of one second', async () => {
  const { admitted, enter } = queueAt(new Gate({ concurrency: 100, perSecond: 10 }));
  for (let n = 0; n < 50; n++) enter(String(n));
  await vi.advanceTimersByTimeAsync(0);
  expect(admitted).toHaveLength(10);
  await vi.advanceTimersByTimeAsync(2050);
  expect(admitted).toHaveLength(30);
});

test('admits nothing while it is paused', async () => {
  const gate = new Gate({ concurrency: 5, perSecond: Infinity });
  const { admitted, enter } = queueAt(gate);
  gate.pause(1000);
  enter('a', true);
  await vi.advanceTimersByTimeAsync(999);
  expect(admitted).toEqual([]);
  await vi.advanceTimersByTimeAsync(1);
  expect(admitted).toEqual(['a']);
});

test('a call that gives up its place frees no slot', async () => {
  const gate = new Gate({ concurrency: 1, perSecond: Infinity });
  const { admitted, enter } = queueAt(gate);
  enter('inside');
  gate.enter(false).leave();
  enter('waiting');
  await vi.advanceTimersByTimeAsync(0);
  expect([admitted, gate.depth]).toEqual([['inside'], 1]);
});
