import type { RequestOptions } from 'node:https';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { type Lanes, openLanes } from './connections.ts';
import { KubeError, messageOf } from './errors.ts';
import { type ClusterChoice, loadKubeconfig } from './kubeconfig.ts';

/** As often as client-go rereads a projected token. */
const REFRESH_MS = 60_000;

export interface Credentials {
  readonly headers: Readonly<Record<string, string>>;
  readonly lanes: Lanes;
}

export interface CredentialSource {
  readonly server: URL;
  readonly current: () => Promise<Credentials>;
  /** Reads the kubeconfig and runs its plugin again, once for all callers that were refused with `rejected`. */
  readonly renew: (rejected: Credentials) => Promise<Credentials>;
  readonly close: () => void;
}

function headersOf(options: RequestOptions): Record<string, string> {
  // A token file usually ends in a newline.
  const headers = Object.entries(options.headers ?? {}).map(([name, value]) => [name, String(value).trim()]);
  if (options.auth) headers.push(['Authorization', `Basic ${Buffer.from(options.auth).toString('base64')}`]);
  return Object.fromEntries(headers);
}

function prepare(config: KubeConfig): KubeConfig {
  // client-node refuses plain HTTP (kubectl proxy) without this flag, and skips the CA of a context with no user.
  config.clusters = config.clusters.map((cluster) =>
    cluster.server.startsWith('http:') ? { ...cluster, skipTLSVerify: true } : cluster,
  );
  if (!config.getCurrentUser()) {
    config.users = [{ name: 'anonymous' }];
    config.contexts = config.contexts.map((context) => ({ ...context, user: 'anonymous' }));
  }
  return config;
}

/** Turns a kubeconfig into headers and kept-alive connections, and keeps them fresh. Throws if it is unreadable. */
export function openCredentials(choice: ClusterChoice): CredentialSource {
  let config = prepare(loadKubeconfig(choice));
  const cluster = config.getCurrentCluster();
  const server = new URL(cluster?.server ?? '');
  const lanesByIdentity = new Map<string, Lanes>();
  let latest: Credentials | undefined;
  let pending: Promise<Credentials> | undefined;
  let readAt = 0;

  async function read(): Promise<Credentials> {
    const options: RequestOptions = {};
    try {
      await config.applyToHTTPSOptions(options);
    } catch (error) {
      throw new KubeError(
        0,
        'BadCredentials',
        `Cannot get credentials for ${server.origin}: ${messageOf(error).trim()}`,
      );
    }
    const identity = JSON.stringify([options.ca, options.cert]);
    const lanes = lanesByIdentity.get(identity) ?? openLanes(server, options, cluster?.proxyUrl);
    lanesByIdentity.set(identity, lanes);
    latest = { headers: headersOf(options), lanes };
    return latest;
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
    current,
    async renew(rejected) {
      if (rejected === latest) {
        const reloaded = prepare(loadKubeconfig(choice));
        // After `kubectl config use-context`, the file's credentials are another cluster's and must not be sent here.
        if (reloaded.getCurrentCluster()?.server === cluster?.server) config = reloaded;
        pending = undefined;
      }
      return current();
    },
    close() {
      for (const lane of [...lanesByIdentity.values()].flatMap((lanes) => Object.values(lanes)))
        lane.destroy().catch(() => {});
    },
  };
}
