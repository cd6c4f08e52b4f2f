import { pino } from 'pino';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { KubeError } from '../../../src/kubernetes/errors.ts';
import { startLeaderElection } from '../../../src/kubernetes/leader.ts';
import type { KubeClient, KubeObject, WatchEvent } from '../../../src/kubernetes/types.ts';

// The timing of the default 15 s Lease, on a paused clock.
let frozenFor = 0;
beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'], now: 0 });
  frozenFor = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => Date.now() + frozenFor);
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const leaseOf = (holderIdentity: string, resourceVersion: string): KubeObject => ({
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  metadata: { name: 'lead', uid: 'u', resourceVersion, creationTimestamp: '' },
  spec: { holderIdentity, leaseDurationSeconds: 15, renewTime: '1970-01-01T00:00:00.000000Z' },
});

async function start(lease: KubeObject) {
  let emit: (event: WatchEvent) => void = () => {};
  const patch = vi.fn(async () => lease);
  const get = vi.fn(async () => lease);
  const client = {
    get,
    list: async () => ({ items: [lease], resourceVersion: '1' }),
    watch: (_type: unknown, _options: unknown, onEvent: typeof emit) => new Promise(() => (emit = onEvent)),
    create: patch,
    patch,
  } as unknown as KubeClient;
  const handlers = { onLeading: vi.fn(), onFollowing: vi.fn() };
  const log = pino({ enabled: false });
  const election = startLeaderElection({ client, namespace: 'n', name: 'lead', identity: 'me', log, ...handlers });
  await vi.advanceTimersByTimeAsync(0);
  return { ...election, ...handlers, get, patch, emit: (event: WatchEvent) => emit(event) };
}

test('a leader renews every 2 s, and leads without a break', async () => {
  const replica = await start(leaseOf('', '1'));
  await vi.advanceTimersByTimeAsync(61_000);
  expect(replica.patch).toHaveBeenCalledTimes(31);
  expect(replica.isLeader()).toBe(true);
  expect(replica.onLeading).toHaveBeenCalledOnce();
  expect(replica.onFollowing).not.toHaveBeenCalled();
});

test('a leader that cannot renew stops after 10 s', async () => {
  const replica = await start(leaseOf('', '1'));
  replica.patch.mockRejectedValue(new KubeError(0, 'Unreachable', 'cut'));
  await vi.advanceTimersByTimeAsync(9900);
  expect(replica.isLeader()).toBe(true);
  await vi.advanceTimersByTimeAsync(200);
  expect(replica.isLeader()).toBe(false);
  expect(replica.onFollowing).toHaveBeenCalledOnce();
});

test('a leader that was frozen knows it before any timer fires', async () => {
  const replica = await start(leaseOf('', '1'));
  expect(replica.isLeader()).toBe(true);
  frozenFor = 10_000;
  expect(replica.isLeader()).toBe(false);
  expect(replica.onFollowing).not.toHaveBeenCalled();
});

test('a renewal counts from when it was sent, not from its late answer', async () => {
  const replica = await start(leaseOf('', '1'));
  replica.patch.mockImplementationOnce(async () => ((frozenFor = 10_000), leaseOf('me', '2')));
  await vi.advanceTimersByTimeAsync(2000);
  expect(replica.patch).toHaveBeenCalledTimes(2);
  expect(replica.isLeader()).toBe(false);
});

test('a standby takes over between the deadline of the leader and 15 s after its last renewal', async () => {
  const replica = await start(leaseOf('other', '1'));
  await vi.advanceTimersByTimeAsync(12_000);
  replica.emit({ type: 'MODIFIED', object: leaseOf('other', '2') });
  await vi.advanceTimersByTimeAsync(13_000);
  expect(replica.patch).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1000);
  expect(replica.isLeader()).toBe(true);
});

test('a standby does not take a deleted Lease for a released one', async () => {
  const replica = await start(leaseOf('other', '1'));
  replica.emit({ type: 'DELETED', object: leaseOf('other', '2') });
  await vi.advanceTimersByTimeAsync(13_000);
  expect(replica.patch).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1000);
  expect(replica.isLeader()).toBe(true);
});

test('a standby that lost a race still takes over at once on the next release', async () => {
  const replica = await start(leaseOf('other', '1'));
  replica.patch.mockRejectedValueOnce(new KubeError(409, 'Conflict', 'too late'));
  replica.emit({ type: 'MODIFIED', object: leaseOf('', '2') });
  await vi.advanceTimersByTimeAsync(1);
  expect(replica.isLeader()).toBe(false);
  replica.emit({ type: 'MODIFIED', object: leaseOf('', '4') });
  await vi.advanceTimersByTimeAsync(1);
  expect(replica.isLeader()).toBe(true);
});

test('a slow read does not hide a release that the watch has shown meanwhile', async () => {
  const replica = await start(leaseOf('other', '1'));
  replica.patch.mockRejectedValueOnce(new KubeError(409, 'Conflict', 'too late'));
  replica.get.mockImplementationOnce(() => new Promise((resolve) => setTimeout(resolve, 100, leaseOf('third', '3'))));
  replica.emit({ type: 'MODIFIED', object: leaseOf('', '2') });
  await vi.advanceTimersByTimeAsync(10);
  replica.emit({ type: 'MODIFIED', object: leaseOf('', '4') });
  await vi.advanceTimersByTimeAsync(200);
  expect(replica.isLeader()).toBe(true);
});

test.for(['', 'me'])('a standby waits for the leader when a restore brings back the holder %j', async (holder) => {
  const latest = leaseOf('other', '9');
  const replica = await start({ ...latest, spec: { ...latest.spec, leaseTransitions: 1 } });
  replica.emit({ type: 'MODIFIED', object: leaseOf(holder, '3') });
  await vi.advanceTimersByTimeAsync(13_000);
  expect(replica.patch).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1000);
  expect(replica.patch.mock.calls[0][2].metadata).toEqual({ resourceVersion: '3' });
  expect(replica.isLeader()).toBe(true);
});
