import type { RequestOptions } from 'node:https';
import { type Dispatcher, Pool, ProxyAgent } from 'undici';

export const MAX_CONCURRENT_CALLS = 32;
/** Under the API server's 90 s, so that it never closes a connection just as we reuse it. */
const IDLE_CONNECTION_MS = 50_000;

/** Watches and Lease calls go `direct`: they neither wait behind other calls nor take their connections. */
export type Lane = 'queued' | 'direct';

export type Lanes = Readonly<Record<Lane, Dispatcher>>;

/** Kept-alive connections to an API server, under one client certificate. Each call brings its own deadline. */
export function openLanes(server: URL, options: RequestOptions, proxyUrl: string | undefined): Lanes {
  const { ca, cert, key, servername, rejectUnauthorized } = options;
  const tls = {
    ca,
    cert,
    key,
    ...(servername === undefined ? {} : { servername }),
    ...(rejectUnauthorized === undefined ? {} : { rejectUnauthorized }),
  };
  const timing = { keepAliveTimeout: IDLE_CONNECTION_MS, headersTimeout: 0, bodyTimeout: 0 };
  const open = (connections: number | null): Dispatcher =>
    proxyUrl
      ? new ProxyAgent({ ...timing, connections, uri: proxyUrl, requestTls: tls })
      : new Pool(server.origin, { ...timing, connections, connect: tls });
  return { queued: open(MAX_CONCURRENT_CALLS), direct: open(null) };
}
