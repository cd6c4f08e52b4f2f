import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';

/** Passes HTTP on to a server that the test started, and can withhold the reply to a call that has taken effect. */
export async function startRelay(target: string) {
  const calls: string[] = [];
  let trap: { pattern: RegExp; caught: (release: () => void) => void } | undefined;

  const server = createServer((incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const call = `${method} ${url}`;
    calls.push(call);
    const onward = request(`${target}${url}`, { method, headers }, (reply) => {
      const release = () => void reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers));
      if (!trap?.pattern.test(call)) return release();
      trap.caught(release);
      trap = undefined;
    });
    incoming.pipe(onward.on('error', () => outgoing.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    count: (pattern: RegExp) => calls.filter((call) => pattern.test(call)).length,
    /** Resolves, with the function that sends it, once the reply to the next `METHOD /path` that matches is withheld. */
    withhold: (pattern: RegExp) => new Promise<() => void>((caught) => (trap = { pattern, caught })),
    stop: () => server.close().closeAllConnections(),
  };
}
