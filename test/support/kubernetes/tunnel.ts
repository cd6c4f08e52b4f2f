import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';

/** An HTTP proxy on loopback whose every tunnel leads to a server that the test started. */
export async function startTunnel(target: string) {
  const { hostname, port } = new URL(target);
  const asked: (string | undefined)[] = [];
  const sockets: Duplex[] = [];
  const server = createServer().on('connect', (request, near) => {
    asked.push(request.url);
    sockets.push(near);
    near.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(near, connect({ host: hostname, port: Number(port) }), near, () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    asked,
    stop: () => {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
