import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { SimulatorReply } from '../server.ts';
import type { Behaviour } from './behaviour.ts';
import { parseBody } from './endpoint.ts';
import { failure, success } from './replies.ts';

const loginBody = z.strictObject({ user: z.string(), password: z.string(), auth_scheme_id: z.literal(1) });

export interface Sessions {
  logIn(body: unknown): SimulatorReply;
  /** Counts one call against the session, if the header holds every cookie of a live one. */
  admits(cookieHeader: string | undefined): boolean;
  expire(): void;
}

export function createSessions(behaviour: Behaviour, account: { login: string; password: string }): Sessions {
  const callsByCookies = new Map<string, number>();
  return {
    logIn(body) {
      const { user, password } = parseBody(loginBody, body);
      if (user !== account.login || password !== account.password) {
        return failure({ refusalsIn: 'status' }, behaviour.wrongPasswordCode, 'Authentication failed');
      }
      // The second stands for a load balancer's affinity cookie.
      const cookies = [`connect.sid=s%3A${randomUUID()}`, `route=${randomUUID()}`];
      callsByCookies.set(cookies.join('; '), 0);
      const reply = success(behaviour, { name: user });
      const setCookie = cookies.map((cookie) => `${cookie}; Path=/; HttpOnly`);
      return { ...reply, headers: { ...reply.headers, 'set-cookie': setCookie } };
    },
    admits(cookieHeader = '') {
      const cookies = cookieHeader.split(/;\s*/).sort().join('; ');
      const calls = callsByCookies.get(cookies) ?? Infinity;
      if (calls >= behaviour.sessionCalls) return false;
      callsByCookies.set(cookies, calls + 1);
      return true;
    },
    expire: () => callsByCookies.clear(),
  };
}
