import { Agent, type Dispatcher, type Pool, ProxyAgent } from 'undici';
import { tlsOptions, type TlsSettings } from './tls.ts';

/** How to reach a server. */
export interface Route {
  /** Absent for plain HTTP. */
  readonly tls: TlsSettings | undefined;
  /** Absent for a direct connection. */
  readonly proxy: URL | undefined;
}

type PoolOptions = Pick<Pool.Options, 'connections' | 'keepAliveTimeout' | 'headersTimeout' | 'bodyTimeout'>;

/** Kept-alive connections along one route. The server's authorities and client certificate never apply to the proxy. */
export function openDispatcher({ tls, proxy }: Route, pool: PoolOptions = {}): Dispatcher {
  const connect = tls && tlsOptions(tls);
  if (!proxy) return new Agent({ ...pool, connect });
  return new ProxyAgent({
    ...pool,
    uri: proxy.href,
    requestTls: connect,
    proxyTls: proxy.protocol === 'https:' ? tlsOptions({}) : undefined,
    // Plain HTTP is forwarded instead of tunnelled, because many proxies allow CONNECT only to port 443.
    proxyTunnel: false,
  });
}
