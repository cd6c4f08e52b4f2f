import { type SimulatorReply, type SimulatorServer, startServer } from './simulators/server.ts';
import type { StandIn } from './stand-ins/stand-in.ts';

/** Shows what each provider holds, at `/NAME`, to someone who has none of their clients. */
export function serveInventories(standIns: ReadonlyMap<string, StandIn>): Promise<SimulatorServer> {
  return startServer(
    async ({ method, path, headers }): Promise<SimulatorReply> => {
      // A web page can reach loopback under a name of its own, and an inventory holds passwords.
      if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(headers.host ?? '')) {
        return { status: 403, text: 'Use the address 127.0.0.1 or localhost.\n' };
      }
      if (method !== 'GET') return { status: 405, headers: { allow: 'GET' }, text: 'Inventories are read-only.\n' };
      const standIn = standIns.get(path.slice(1));
      if (!standIn) return { status: 404, text: `Try /${[...standIns.keys()].join(', /')}\n` };
      const text = `${JSON.stringify(await standIn.inventory(), null, 2)}\n`;
      return { status: 200, headers: { 'content-type': 'application/json' }, text };
    },
    { logLimit: 0 },
  );
}
