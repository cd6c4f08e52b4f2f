import type { Dispatcher } from 'undici';
import { openDispatcher, type Route } from '../network/dispatcher.ts';

export const MAX_CONCURRENT_CALLS = 32;
/**
 * The API server closes an idle connection after 90 s. Closing ours sooner avoids reusing one as it is being closed.
 */
const IDLE_CONNECTION_MS = 50_000;

/**
 * Most calls use the `queued` pool, which has a limited number of connections. Watches and Lease calls use the `direct`
 * pool, so they never wait behind other calls or hold their connections.
 */
export type PoolName = 'queued' | 'direct';

export type Pools = Readonly<Record<PoolName, Dispatcher>>;

/** Opens both connection pools for one client certificate. They have no timeouts, since each call has a deadline. */
export function openPools(route: Route): Pools {
  const timing = { keepAliveTimeout: IDLE_CONNECTION_MS, headersTimeout: 0, bodyTimeout: 0 };
  return {
    queued: openDispatcher(route, { ...timing, connections: MAX_CONCURRENT_CALLS }),
    direct: openDispatcher(route, timing),
  };
}
