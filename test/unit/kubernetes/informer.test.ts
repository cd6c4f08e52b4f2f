import { pino } from 'pino';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { KubeError, refusalOf } from '../../../src/kubernetes/errors.ts';
import { startInformer } from '../../../src/kubernetes/informer.ts';
import { secrets } from '../../../src/kubernetes/resources.ts';
import type { KubeClient } from '../../../src/kubernetes/types.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }));
afterEach(() => void vi.useRealTimers());

function start(behaviour: KubeClient['watch']) {
  const client = { list: vi.fn(async () => ({ items: [], resourceVersion: '1' })), watch: vi.fn(behaviour) };
  const onObject = vi.fn();
  const log = pino({ enabled: false });
  startInformer({ client: client as unknown as KubeClient, type: secrets, log, onObject, onGone() {} });
  const fullLists = () => client.list.mock.calls.filter(([, { limit }]) => limit > 1).length;
  return { ...client, onObject, fullLists };
}

test.each([
  ['closes at once', async () => {}],
  ['answers 500', () => Promise.reject(new KubeError(500, 'InternalError', 'no'))],
  ['answers 410', () => Promise.reject(new KubeError(410, 'Expired', 'no'))],
])('backs off, but never gives up, when every watch %s', async (_, behaviour) => {
  const { watch } = start(behaviour);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(watch.mock.calls.length).toBeGreaterThan(12);
  expect(watch.mock.calls.length).toBeLessThan(32);
});

test('resumes from a bookmark, which is not an object', async () => {
  const { watch, list, fullLists, onObject } = start((_type, _options, onEvent) => {
    const metadata = { name: '', uid: '', creationTimestamp: '', resourceVersion: '7' };
    onEvent({ type: 'BOOKMARK', object: { apiVersion: 'v1', kind: 'Secret', metadata } });
    return new Promise((resolve) => setTimeout(resolve, 1000));
  });
  await vi.advanceTimersByTimeAsync(0);
  list.mockResolvedValue({ items: [], resourceVersion: '7' });
  await vi.advanceTimersByTimeAsync(1900);
  expect(watch.mock.calls.map(([, { resourceVersion }]) => resourceVersion)).toEqual(['1', '7']);
  expect(fullLists()).toBe(1);
  expect(onObject).not.toHaveBeenCalled();
});

test('lists again after a long outage, in which the cluster may have been restored', async () => {
  const { fullLists } = start(() => Promise.reject(new KubeError(0, 'Unreachable', 'cut')));
  await vi.advanceTimersByTimeAsync(700);
  expect(fullLists()).toBe(1);
  await vi.advanceTimersByTimeAsync(800);
  expect(fullLists()).toBe(2);
});

const lasting = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));
const inFull = (_type, { timeoutSeconds }) => lasting(timeoutSeconds * 1000);

test('never lists again while every watch runs to its end', async () => {
  const { fullLists } = start(inFull);
  await vi.advanceTimersByTimeAsync(3_600_000);
  expect(fullLists()).toBe(1);
});

test('lists again when the server is behind, also if no watch was interrupted', async () => {
  const { list, watch, fullLists } = start(inFull);
  await vi.advanceTimersByTimeAsync(0);
  list.mockResolvedValue({ items: [], resourceVersion: '0' });
  await vi.advanceTimersByTimeAsync(61_000);
  expect([fullLists(), watch.mock.lastCall[1].resourceVersion]).toEqual([2, '0']);
});

test('lists again when the server says that our version is too large', async () => {
  const details = { causes: [{ reason: 'ResourceVersionTooLarge' }] };
  const refusal = refusalOf({ verb: 'watch', type: secrets }, 504, { kind: 'Status', reason: 'Timeout', details });
  const { watch, fullLists } = start(inFull);
  watch.mockRejectedValueOnce(refusal);
  await vi.advanceTimersByTimeAsync(100);
  expect(fullLists()).toBe(2);
});

test('one interrupted watch leads to one list, although the version has not gone back', async () => {
  const { watch, fullLists } = start(inFull);
  watch.mockImplementationOnce(() => lasting(5000));
  await vi.advanceTimersByTimeAsync(600_000);
  expect(fullLists()).toBe(2);
  await vi.advanceTimersByTimeAsync(3_600_000);
  expect(fullLists()).toBe(2);
});

test('lists only after every tenth watch when a load balancer cuts them all', async () => {
  const { watch, fullLists } = start(() => lasting(30_000));
  await vi.advanceTimersByTimeAsync(3_610_000);
  expect([watch.mock.calls.length, fullLists()]).toEqual([121, 13]);
});
