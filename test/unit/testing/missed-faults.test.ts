import { expect, test } from 'vitest';
import { FaultMissed, retryUntilFaultIsMet } from '../../../src/testing/lifecycle/fault-missed.ts';
import { canHideWrite, hidWrite } from '../../../src/testing/lifecycle/lagging-reads.ts';
import { reliableWrites } from '../../../src/testing/lifecycle/recording.ts';

test('a scenario whose fault is never met fails', async () => {
  const never = () => Promise.reject(new FaultMissed('No read lagged.'));
  await expect(retryUntilFaultIsMet(never)).rejects.toThrow(
    "None of 4 runs met this scenario's fault. No read lagged.",
  );
});

test('a run that missed its fault is repeated, and one that failed in another way is not', async () => {
  const attempts = [];
  const attempt = async (earlier) => {
    attempts.push(earlier);
    throw earlier === 0 ? new FaultMissed() : new Error('G1');
  };
  await expect(retryUntilFaultIsMet(attempt)).rejects.toThrow('G1');
  expect(attempts).toEqual([0, 1]);
});

test('of the status writes, only the first becomes a scenario', () => {
  const patch = { to: 'kubernetes', verb: 'patch', kind: 'Widget' };
  const status = { ...patch, subresource: 'status' };
  const writes = [patch, status, { to: 'provider' }, patch, status];
  expect(reliableWrites({ writes }).map(([index]) => index)).toEqual([0, 1, 2, 3]);
});

const read = (url, replyDigest, outcome = 'answered') => ({ url, replyDigest, outcome, write: false, status: 200 });
const write = (status = 200) => ({ url: '/a', write: true, status });

test.for([
  ['the same URL shows the write', [read('/a', 'absent'), write(), read('/a', 'present')], true],
  [
    'the write shows at a URL that was not read before',
    [read('/a', 'absent'), write(), read('/a/1', 'present')],
    false,
  ],
  ['the URL that is read twice is about something else', [read('/b', 'same'), write(), read('/b', 'same')], false],
  ['the write was refused', [read('/a', 'absent'), write(400), read('/a', 'present')], false],
])('whether lag can hide a write: %s', ([, calls, can]) => {
  expect(canHideWrite(calls)).toBe(can);
});

test.for([
  ['a replayed reply was out of date', [read('/a', 'absent', 'stale'), read('/a', 'present')], true],
  ['a replayed reply was still true', [read('/b', 'same', 'stale'), read('/b', 'same')], false],
  ['no reply was replayed', [read('/a', 'absent'), read('/a', 'present')], false],
])('whether lag hid a write: %s', ([, calls, did]) => {
  expect(hidWrite(calls)).toBe(did);
});
