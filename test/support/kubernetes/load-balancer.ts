import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';

/** A TCP load balancer on loopback. While it has no backend, it keeps new connections waiting instead of refusing them. */
export async function startLoadBalancer(first: string, host: '127.0.0.1' | '::1' = '127.0.0.1') {
  let backend = Promise.resolve(first);
  const sockets = new Set<Socket>();
  const server = createServer({ pauseOnConnect: true }, (near) => {
    sockets.add(near.on('error', () => {}));
    void backend.then((url) => pipeline(near, connect(Number(new URL(url).port), '127.0.0.1'), near, () => {}));
  });
  await once(server.listen(0, host), 'listening');
  return {
    url: `https://${host === '::1' ? '[::1]' : host}:${server.address().port}`,
    /** New connections wait for the next backend. */
    switchTo(next: Promise<string>) {
      backend = next;
    },
    stop: () => {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
