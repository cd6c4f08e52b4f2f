import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A SOCKS5 proxy without a login. It records the host name that was asked for, and always connects to `target`. */
export async function startSocksProxy(target: string) {
  const { hostname, port } = new URL(target);
  const asked: string[] = [];
  const server = createServer((client) => {
    client.on('error', () => {});
    client.once('data', () => {
      client.write(Buffer.from([5, 0]));
      client.once('data', (request) => {
        asked.push(`${request.subarray(5, -2).toString()}:${request.readUInt16BE(request.length - 2)}`);
        client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
        const upstream = connect(Number(port), hostname).on('error', () => client.destroy());
        client.pipe(upstream).pipe(client);
      });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `socks5://127.0.0.1:${server.address().port}`, asked, stop: () => void server.close() };
}
