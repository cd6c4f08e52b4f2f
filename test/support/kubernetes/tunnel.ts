import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';

/**
 * An HTTP proxy on loopback. Whatever host it is asked for, it leads to `target`, a server that the test started.
 * `asked` holds the `host:port` of each tunnel and the URL of each forwarded request.
 */
export async function startTunnel(target: string, { login, tls }: { login?: string; tls?: object } = {}) {
  const { hostname, port } = new URL(target);
  const address = { host: hostname.replaceAll(/[[\]]/g, ''), port: Number(port) };
  const asked: (string | undefined)[] = [];
  const sockets: Duplex[] = [];
  const isRefused = ({ headers }) => login !== undefined && headers['proxy-authorization'] !== `Basic ${btoa(login)}`;
  const server = tls ? createTlsServer(tls) : createServer();
  server.on('connection', (socket) => sockets.push(socket));
  server.on('connect', (request, near) => {
    if (isRefused(request)) return void near.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    asked.push(request.url);
    near.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(near, connect(address), near, () => {});
  });
  server.on('request', (request, response) => {
    if (isRefused(request)) return void response.writeHead(407).end();
    asked.push(request.url);
    const { pathname, search } = new URL(request.url);
    const onward = send({ ...address, method: request.method, path: pathname + search, headers: request.headers });
    onward.on('response', (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
    pipeline(request, onward, () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`,
    asked,
    stop: () => {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
