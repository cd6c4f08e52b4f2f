import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createTokenCache } from '../../../src/index.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function issuer() {
  const concealed: string[] = [];
  const tokens = createTokenCache({ conceal: (token) => concealed.push(token) });
  const logIn = vi.fn(async () => ({ token: `token-${logIn.mock.calls.length}`, renewAfterMs: 1000 }));
  return { concealed, logIn, get: (key = 'a', rejected?: string) => tokens(key, logIn, rejected) };
}

test('callers with one key share a login, and each token is concealed', async () => {
  const { get, concealed } = issuer();
  expect(await Promise.all([get('a'), get('a'), get('b')])).toEqual(['token-1', 'token-1', 'token-2']);
  expect(concealed).toEqual(['token-1', 'token-2']);
});

test('the time that a login takes counts against its token', async () => {
  const { get } = issuer();
  const first = get();
  vi.advanceTimersByTime(999);
  expect([await first, await get()]).toEqual(['token-1', 'token-1']);
  vi.advanceTimersByTime(1);
  expect(await get()).toBe('token-2');
});

test('all who had a token rejected share one new login, however late they say so', async () => {
  const { get } = issuer();
  const first = await get();
  expect(await Promise.all([get('a', first), get('a', first), get()])).toEqual(Array(3).fill('token-2'));
  expect(await get('a', first)).toBe('token-2');
});

test('a failed login fails all who waited, and brings back no rejected token', async () => {
  const { get, logIn } = issuer();
  const first = await get();
  logIn.mockRejectedValueOnce(new Error('down'));
  const results = await Promise.allSettled([get('a', first), get()]);
  expect(results).toEqual(Array(2).fill({ status: 'rejected', reason: new Error('down') }));
  expect(await get()).toBe('token-3');
});
