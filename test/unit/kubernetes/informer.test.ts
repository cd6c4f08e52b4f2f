import { pino } from 'pino';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { KubeError } from '../../../src/kubernetes/errors.ts';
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
  return { ...client, onObject };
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
  const { watch, list, onObject } = start((_type, _options, onEvent) => {
    const metadata = { name: '', uid: '', creationTimestamp: '', resourceVersion: '7' };
    onEvent({ type: 'BOOKMARK', object: { apiVersion: 'v1', kind: 'Secret', metadata } });
    return new Promise((resolve) => setTimeout(resolve, 1000));
  });
  await vi.advanceTimersByTimeAsync(1000);
  expect(watch.mock.calls.map(([, { resourceVersion }]) => resourceVersion)).toEqual(['1', '7']);
  expect(list).toHaveBeenCalledOnce();
  expect(onObject).not.toHaveBeenCalled();
});

test('lists again after a long outage, in which the cluster may have been restored', async () => {
  const { list } = start(() => Promise.reject(new KubeError(0, 'Unreachable', 'cut')));
  await vi.advanceTimersByTimeAsync(700);
  expect(list).toHaveBeenCalledOnce();
  await vi.advanceTimersByTimeAsync(800);
  expect(list).toHaveBeenCalledTimes(2);
});
