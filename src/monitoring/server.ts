import { once } from 'node:events';
import type { Server } from 'node:http';
import { createServer } from 'node:http';
import type { Logger } from 'pino';
import { messageOf } from '../kubernetes/errors.ts';
import type { Address } from './address.ts';
import { formatAddress } from './address.ts';
import type { MonitoredOperator } from './metrics.ts';

export interface MonitoringOptions {
  readonly operator: MonitoredOperator;
  /** The names of the kinds that the operator runs. */
  readonly kinds: readonly string[];
  /** Serves `/healthz` and `/readyz`. */
  readonly healthAddress?: Address | undefined;
  /** Serves `/metrics`. It may equal `healthAddress`. */
  readonly metricsAddress?: Address | undefined;
  readonly log: Logger;
}

export interface Monitoring {
  /** The address of each path, with the port that is actually bound. */
  readonly addresses: Readonly<Record<string, Address>>;
  readonly stop: () => Promise<void>;
}

interface Reply {
  readonly status: number;
  readonly body: string;
  readonly type?: string;
}

interface Route {
  readonly path: string;
  readonly address: Address;
  readonly answer: () => Reply | Promise<Reply>;
}

/**
 * A standby counts as ready, because a rollout could not finish otherwise. Providers are not checked, because replacing
 * the pod does not end a provider's outage.
 */
function readiness({ synced, leading, stopping }: ReturnType<MonitoredOperator['health']>): Reply {
  if (stopping) return { status: 503, body: 'stopping\n' };
  if (!synced) return { status: 503, body: 'the caches are not filled yet; the log says what is in the way\n' };
  return { status: 200, body: leading ? 'ok: leading\n' : 'ok: standing by\n' };
}

async function routesOf({ operator, kinds, healthAddress, metricsAddress }: MonitoringOptions): Promise<Route[]> {
  const routes: Route[] = [];
  if (healthAddress) {
    routes.push(
      { path: '/healthz', address: healthAddress, answer: () => ({ status: 200, body: 'ok\n' }) },
      { path: '/readyz', address: healthAddress, answer: () => readiness(operator.health()) },
    );
  }
  if (metricsAddress) {
    const { collectMetrics } = await import('./metrics.ts');
    const registry = collectMetrics(operator, kinds);
    const answer = async (): Promise<Reply> => ({
      status: 200,
      body: await registry.metrics(),
      type: registry.contentType,
    });
    routes.push({ path: '/metrics', address: metricsAddress, answer });
  }
  return routes;
}

function serve(routes: readonly Route[], log: Logger): Server {
  async function replyTo(method: string | undefined, target = ''): Promise<Reply> {
    const route = routes.find(({ path }) => path === target.split('?')[0]);
    if (!route) return { status: 404, body: `Try ${routes.map(({ path }) => path).join(' or ')}\n` };
    if (method !== 'GET' && method !== 'HEAD') return { status: 405, body: 'Use GET\n' };
    try {
      return await route.answer();
    } catch (error) {
      log.error({ err: error }, `Cannot answer ${route.path}`);
      return { status: 500, body: 'See the log\n' };
    }
  }
  return createServer((request, response) => {
    void replyTo(request.method, request.url).then(({ status, body, type = 'text/plain; charset=utf-8' }) =>
      response.writeHead(status, { 'Content-Type': type, Allow: 'GET, HEAD' }).end(body),
    );
  });
}

/** Serves the probes and the metrics. Start it before the operator, so that nothing goes uncounted. */
export async function startMonitoring(options: MonitoringOptions): Promise<Monitoring> {
  const routes = await routesOf(options);
  const servers: Server[] = [];
  const addresses: Record<string, Address> = {};

  async function stop(): Promise<void> {
    for (const server of servers.splice(0)) {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    }
  }

  for (const { address, path: first } of routes) {
    if (first in addresses) continue;
    const here = routes.filter((route) => formatAddress(route.address) === formatAddress(address));
    const paths = here.map(({ path }) => path).join(', ');
    const server = serve(here, options.log);
    try {
      await once(server.listen(address), 'listening');
    } catch (error) {
      await stop();
      throw new Error(`Cannot serve ${paths} on ${formatAddress(address)}: ${messageOf(error)}`, { cause: error });
    }
    servers.push(server);
    const bound = server.address();
    const actual = { host: address.host, port: typeof bound === 'object' && bound ? bound.port : address.port };
    for (const { path } of here) addresses[path] = actual;
    options.log.info({ address: formatAddress(actual) }, `Serving ${paths}`);
  }
  return { addresses, stop };
}
