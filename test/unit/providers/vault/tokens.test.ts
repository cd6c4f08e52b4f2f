import { expect, test } from 'vitest';
import { keepTokens } from '../../../../src/providers/vault/api/tokens.ts';

const HOUR = 3_600_000;

function setUp() {
  const world = { now: 0, logins: 0, renewals: 0, renewedFor: HOUR, refuses: '', concealed: [] as string[] };
  const login = {
    async obtain() {
      world.logins += 1;
      if (world.refuses === 'login') throw new Error('no such role');
      return { token: `token-${world.logins}`, lifetimeMs: HOUR, renewable: true };
    },
    async renew(token: string) {
      world.renewals += 1;
      if (world.refuses === 'renewal') throw new Error('permission denied');
      return { token, lifetimeMs: world.renewedFor, renewable: true };
    },
  };
  const tokens = keepTokens(
    login,
    (token) => world.concealed.push(token),
    () => world.now,
  );
  const many = async (ask = tokens.current) => [...new Set(await Promise.all(Array.from({ length: 50 }, ask)))];
  return { world, tokens, many };
}

test.for([
  { why: 'is kept while it is young', later: { now: 0.6 * HOUR }, token: 'token-1', renewals: 0 },
  { why: 'is renewed when it is old', later: { now: 0.7 * HOUR }, token: 'token-1', renewals: 1 },
  { why: 'is replaced once it has expired', later: { now: HOUR }, token: 'token-2', renewals: 0 },
  {
    why: 'is replaced when renewal fails',
    later: { now: 0.7 * HOUR, refuses: 'renewal' },
    token: 'token-2',
    renewals: 1,
  },
  { why: 'is replaced near its maximum age', later: { now: 0.7 * HOUR, renewedFor: 9 }, token: 'token-2', renewals: 1 },
])('a token $why, once for all callers', async ({ later, token, renewals }) => {
  const { world, many } = setUp();
  expect(await many()).toEqual(['token-1']);
  Object.assign(world, later);
  expect(await many()).toEqual([token]);
  expect(world.renewals).toBe(renewals);
  expect(world.concealed).toContain(token);
});

test('an invalid token is replaced once, also for callers that learn of it late', async () => {
  const { world, tokens, many } = setUp();
  const revoked = await tokens.current();
  const refused = () => tokens.afterRefusal(revoked, { invalid: true });
  expect([await many(refused), await many(refused)]).toEqual([['token-2'], ['token-2']]);
  expect(world.logins).toBe(2);
});

test('a missing right causes at most one login in 30 seconds', async () => {
  const { world, tokens } = setUp();
  let token = await tokens.current();
  for (; world.now <= 60_000; world.now += 1000) token = await tokens.afterRefusal(token, { invalid: false });
  expect(world.logins).toBe(3);
});

test('a failed login fails its callers, is not repeated for each of them, and is tried again later', async () => {
  const { world, tokens, many } = setUp();
  world.refuses = 'login';
  await expect(many()).rejects.toThrow('no such role');
  await expect(many()).rejects.toThrow('no such role');
  expect(world.logins).toBe(1);
  Object.assign(world, { refuses: '', now: 1000 });
  expect(await tokens.current()).toBe('token-2');
});
