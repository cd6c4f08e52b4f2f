import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A TCP proxy on loopback, standing for the network between a client and a server that the test started. */
export async function startNetwork(target: string) {
  const { protocol, hostname, port } = new URL(target);
  const sockets = new Set<Socket>();
  const silenced = new WeakSet<Socket>();
  let mode: 'up' | 'cut' | 'silent' = 'up';
  let connections = 0;

  function forward(from: Socket, to: Socket) {
    sockets.add(from);
    if (mode === 'silent') silenced.add(from);
    from.on('data', (data) => silenced.has(from) || to.write(data));
    from.on('error', () => {});
    from.on('close', () => {
      sockets.delete(from);
      if (!silenced.has(from)) to.end();
    });
  }

  const server = createServer({ noDelay: true }, (near) => {
    connections += 1;
    if (mode === 'cut') return void near.destroy();
    const far = connect({ host: hostname, port: Number(port), noDelay: true });
    forward(near, far);
    forward(far, near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const cut = () => {
    mode = 'cut';
    for (const socket of sockets) socket.destroy();
  };
  return {
    url: `${protocol}//127.0.0.1:${(server.address() as AddressInfo).port}`,
    connections: () => connections,
    /** Resets every connection, and refuses new ones. */
    cut,
    /** Keeps connections open and forwards nothing, not even their end. */
    silence() {
      mode = 'silent';
      for (const socket of sockets) silenced.add(socket);
    },
    /** New connections work again. Silenced ones stay silent. */
    heal() {
      mode = 'up';
    },
    async stop() {
      cut();
      await once(server.close(), 'close');
    },
  };
}
