import { once } from 'node:events';
import type { Server } from 'node:http';
import { messageOf } from '../kubernetes/errors.ts';
import { type Address, formatAddress } from '../monitoring/address.ts';

export interface RunningServer {
  /** The URL holds the port that is actually bound, and does not end in a slash. */
  readonly url: string;
  readonly stop: () => Promise<void>;
}

export async function listen(server: Server, address: Address, what: string): Promise<RunningServer> {
  try {
    await once(server.listen(address), 'listening');
  } catch (error) {
    throw new Error(`Cannot serve ${what} on ${formatAddress(address)}: ${messageOf(error)}`, { cause: error });
  }
  const bound = server.address();
  const port = typeof bound === 'object' && bound ? bound.port : address.port;
  return {
    url: `http://${formatAddress({ host: address.host ?? 'localhost', port })}`,
    async stop() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
