import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { claimPort, freePort, LOOPBACK } from '../../../src/local-servers/ports.ts';

test('a port that was given out is spoken for although nothing listens on it, and a server can have it', async () => {
  const port = await freePort();
  expect(await claimPort(port)).toBe(false);
  const server = createServer();
  await once(server.listen(port, LOOPBACK), 'listening');
  expect(server.address()).toMatchObject({ port });
  server.close();
});

test('no port is given out twice', async () => {
  const ports = new Set<number>();
  for (let count = 0; count < 400; count++) ports.add(await freePort());
  expect(ports.size).toBe(400);
});
