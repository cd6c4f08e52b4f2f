import { parseProxy, proxyFor } from '../network/proxy.ts';
import { createAuthenticator, type RequestHeaders } from './authenticator.ts';
import { type Pools, openPools } from './connections.ts';
import { KubeError, messageOf } from './errors.ts';
import { type ClusterChoice, loadKubeconfig } from './kubeconfig.ts';

/** Credentials are read again as often as client-go rereads a projected service account token. */
const REFRESH_MS = 60_000;

export interface Credentials {
  readonly headers: RequestHeaders;
  readonly pools: Pools;
}

export interface CredentialSource {
  readonly server: URL;
  readonly proxy: URL | undefined;
  readonly current: () => Promise<Credentials>;
  /** Reads the kubeconfig and runs its plugin again, once for all callers that were refused with `rejected`. */
  readonly renew: (rejected: Credentials) => Promise<Credentials>;
  readonly close: () => void;
}

/** Turns a kubeconfig into headers and kept-alive connections, and keeps them fresh. Throws if it is unreadable. */
export function openCredentials(choice: ClusterChoice): CredentialSource {
  const closed = new AbortController();
  const context = loadKubeconfig(choice);
  const { cluster } = context;
  const server = new URL(cluster.server);
  const proxyUrl = cluster['proxy-url'];
  const proxy = proxyUrl ? parseProxy(proxyUrl, "The kubeconfig's proxy-url") : proxyFor(server);
  let authenticate = createAuthenticator(context, closed.signal);
  const poolsByIdentity = new Map<string, Pools>();
  let latest: Credentials | undefined;
  let pending: Promise<Credentials> | undefined;
  let readAt = 0;

  async function read(): Promise<Credentials> {
    try {
      const { headers, tls } = await authenticate();
      const identity = JSON.stringify([tls.ca, tls.cert]);
      const route = { tls: server.protocol === 'https:' ? tls : undefined, proxy };
      const pools = poolsByIdentity.get(identity) ?? openPools(route);
      poolsByIdentity.set(identity, pools);
      latest = { headers, pools };
      return latest;
    } catch (error) {
      throw new KubeError(
        0,
        'BadCredentials',
        `Cannot get credentials for ${server.origin}: ${messageOf(error).trim()}`,
      );
    }
  }

  function current(): Promise<Credentials> {
    if (pending === undefined || performance.now() - readAt > REFRESH_MS) {
      readAt = performance.now();
      latest = undefined;
      pending = read().catch((error: unknown) => {
        pending = undefined;
        throw error;
      });
    }
    return pending;
  }

  return {
    server,
    proxy,
    current,
    async renew(rejected) {
      if (rejected === latest) {
        const reloaded = loadKubeconfig(choice);
        // After `kubectl config use-context`, the file's credentials are another cluster's and must not be sent here.
        if (reloaded.cluster.server === cluster.server) authenticate = createAuthenticator(reloaded, closed.signal);
        pending = undefined;
      }
      return current();
    },
    close() {
      closed.abort();
      for (const pool of [...poolsByIdentity.values()].flatMap((pools) => Object.values(pools)))
        pool.destroy().catch(() => {});
    },
  };
}
