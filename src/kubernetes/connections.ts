import type { Dispatcher } from 'undici';
import { openDispatcher, type Route } from '../network/dispatcher.ts';

export const MAX_CONCURRENT_CALLS = 32;
/** Under the API server's 90 s, so that it never closes a connection just as we reuse it. */
const IDLE_CONNECTION_MS = 50_000;

/** Watches and Lease calls go `direct`: they neither wait behind other calls nor take their connections. */
export type Lane = 'queued' | 'direct';

export type Lanes = Readonly<Record<Lane, Dispatcher>>;

/** Kept-alive connections to an API server, under one client certificate. Each call brings its own deadline. */
export function openLanes(route: Route): Lanes {
  const timing = { keepAliveTimeout: IDLE_CONNECTION_MS, headersTimeout: 0, bodyTimeout: 0 };
  return {
    queued: openDispatcher(route, { ...timing, connections: MAX_CONCURRENT_CALLS }),
    direct: openDispatcher(route, timing),
  };
}
