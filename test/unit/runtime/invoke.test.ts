import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { defineProvider, Failure } from '../../../src/index.ts';
import { ProviderClient } from '../../../src/runtime/http/provider-client.ts';
import { HttpTransport } from '../../../src/runtime/http/transport.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }));
afterEach(() => void vi.useRealTimers());

const provider = defineProvider({ name: 'sql', settings: z.object({}), limits: { concurrency: 1 }, open: () => ({}) });
const never = () => new Promise(() => {});

function setUp(permit = () => {}) {
  const [activity, effects, life] = [[], [], new AbortController()];
  const client = new ProviderClient(provider, new HttpTransport(undefined), (each) => activity.push(each));
  const caller = { signal: life.signal, urgent: true, permit, mutated: (it) => effects.push(it) };
  const call = (work, request = {}) =>
    client.invoke(caller, { name: 'INSERT', endpoint: 'db', mutating: true, ...request }, work).catch((error) => error);
  return { call, activity, effects, life };
}

test.for([
  ['ok', true, async () => 1],
  ['error', true, () => Promise.reject(new Error('broken'))],
  ['refused', false, () => Promise.reject(Failure.retry('no', { refused: true }))],
  ['no_reply', true, never],
])('a call that ends as %s may have had an effect: %s', async ([outcome, effect, work]) => {
  const { call, activity, effects } = setUp();
  await Promise.all([call(work), vi.advanceTimersByTimeAsync(30_000)]);
  expect(activity).toMatchObject([{ type: 'call', provider: 'sql', method: 'INSERT', outcome }]);
  expect(effects).toEqual([effect]);
});

test('work that ignores its signal holds the gate only until its deadline, and only for its own endpoint', async () => {
  const { call } = setUp();
  const [hangs, next] = [vi.fn(never), vi.fn(async () => 'next')];
  const calls = [call(hangs, { timeoutMs: 2000 }), call(next)];
  expect(await call(async () => 'other', { endpoint: 'other' })).toBe('other');
  await vi.advanceTimersByTimeAsync(1999);
  expect([hangs.mock.calls[0][0].aborted, next.mock.calls.length]).toEqual([false, 0]);
  await vi.advanceTimersByTimeAsync(1);
  expect(await Promise.all(calls)).toMatchObject([{ message: 'INSERT at db failed: no answer within 2 s' }, 'next']);
  expect(hangs.mock.calls[0][0].aborted).toBe(true);
});

test('the lease is checked after the wait at the gate, which a retryAfterMs prolongs', async () => {
  let isLeader = true;
  const { call } = setUp(() => {
    if (!isLeader) throw new Error('not the leader');
  });
  await call(() => Promise.reject(Failure.retry('slow down', { retryAfterMs: 5000 })));
  const work = vi.fn();
  const waiting = call(work);
  await vi.advanceTimersByTimeAsync(4999);
  isLeader = false;
  await vi.advanceTimersByTimeAsync(1);
  expect([(await waiting).message, work.mock.calls]).toEqual(['not the leader', []]);
});

test('a stop of the operator aborts the work, and ends the call', async () => {
  const { call, life } = setUp();
  const work = vi.fn(never);
  const running = call(work);
  await vi.advanceTimersByTimeAsync(0);
  life.abort();
  expect([(await running).message, work.mock.calls[0][0].aborted]).toEqual([
    'INSERT at db failed: the operator stopped',
    true,
  ]);
});
