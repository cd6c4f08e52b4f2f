import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

/** Below the ranges that Linux and macOS give to outgoing connections, which could take a restarting server's port. */
const FIRST_PORT = 20_000;
const LAST_PORT = 32_000;
const ATTEMPTS = 5;

/** A server found its port taken. */
export class PortTakenError extends Error {
  override readonly name = 'PortTakenError';
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer();
    server.once('error', () => resolve(false));
    server.listen(port, LOOPBACK, () => server.close(() => resolve(true)));
  });
}

/** Keeps the UDP port of that number while this process lives, as a sign to other callers that it is spoken for. */
export function claimPort(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = createSocket('udp4').unref();
    socket.once('error', () => socket.close(() => resolve(false)));
    socket.bind(port, LOOPBACK, () => resolve(true));
  });
}

/**
 * A loopback port that was free a moment ago. While this process lives, no other call on the machine returns it, so a
 * server can stop and come back on it. Other programs may still take it: call this inside `retryOnTakenPort`.
 */
export async function freePort(): Promise<number> {
  for (let tries = 0; tries < 200; tries++) {
    const port = randomInt(FIRST_PORT, LAST_PORT);
    if ((await claimPort(port)) && (await isFree(port))) return port;
  }
  throw new Error(`Found no free port on ${LOOPBACK} between ${FIRST_PORT} and ${LAST_PORT}`);
}

/** Runs `start` again when another process took a port between our choosing it and the server binding it. */
export async function retryOnTakenPort<T>(start: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await start();
    } catch (error) {
      if (!(error instanceof PortTakenError) || attempt === ATTEMPTS) throw error;
    }
  }
}
