import http from 'node:http';
import https from 'node:https';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { KubeError, messageOf } from './errors.ts';
import { loadKubeconfig } from './kubeconfig.ts';

/** As often as client-go rereads a projected token. */
const REFRESH_MS = 60_000;
export const MAX_CONCURRENT_CALLS = 32;
/** Under the API server's 90 s, so that it never closes a connection just as we reuse it. */
const IDLE_CONNECTION_MS = 50_000;

/** Watches and Lease calls go `direct`: they neither wait behind other calls nor take their connections. */
export type Lane = 'queued' | 'direct';

export interface Credentials {
  readonly headers: Readonly<Record<string, string>>;
  readonly agents: Readonly<Record<Lane, http.Agent>>;
}

export interface CredentialSource {
  readonly server: URL;
  readonly current: () => Promise<Credentials>;
  /** Reads the kubeconfig and runs its plugin again, once for all callers that were refused with `rejected`. */
  readonly renew: (rejected: Credentials) => Promise<Credentials>;
  readonly close: () => void;
}

function createAgents(server: URL, options: https.RequestOptions, isProxied: boolean): Credentials['agents'] {
  if (isProxied && typeof options.agent === 'object') return { queued: options.agent, direct: options.agent };
  const { ca, cert, key, servername, rejectUnauthorized } = options;
  const Agent = server.protocol === 'https:' ? https.Agent : http.Agent;
  const settings = {
    keepAlive: true,
    timeout: IDLE_CONNECTION_MS,
    ca,
    cert,
    key,
    ...(servername === undefined ? {} : { servername }),
    ...(rejectUnauthorized === undefined ? {} : { rejectUnauthorized }),
  };
  return { queued: new Agent({ ...settings, maxSockets: MAX_CONCURRENT_CALLS }), direct: new Agent(settings) };
}

function headersOf(options: https.RequestOptions): Record<string, string> {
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
export function openCredentials(kubeconfig: string | undefined): CredentialSource {
  let config = prepare(loadKubeconfig(kubeconfig));
  const cluster = config.getCurrentCluster();
  const server = new URL(cluster?.server ?? '');
  const agentsByIdentity = new Map<string, Credentials['agents']>();
  let latest: Credentials | undefined;
  let pending: Promise<Credentials> | undefined;
  let readAt = 0;

  async function read(): Promise<Credentials> {
    const options: https.RequestOptions = {};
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
    const agents = agentsByIdentity.get(identity) ?? createAgents(server, options, Boolean(cluster?.proxyUrl));
    agentsByIdentity.set(identity, agents);
    latest = { headers: headersOf(options), agents };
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
        const reloaded = prepare(loadKubeconfig(kubeconfig));
        // After `kubectl config use-context`, the file's credentials are another cluster's and must not be sent here.
        if (reloaded.getCurrentCluster()?.server === cluster?.server) config = reloaded;
        pending = undefined;
      }
      return current();
    },
    close() {
      for (const agents of agentsByIdentity.values()) for (const agent of Object.values(agents)) agent.destroy();
    },
  };
}
