import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { sharedServers } from '../shared-servers.ts';

/** The names of the keys in an engine, as Vault has them. Undefined if it is not mounted or has none. */
export async function keysInVault(namespace: string, engine: string): Promise<string[] | undefined> {
  const { vaultAddress, vaultToken } = sharedServers();
  const url = `${vaultAddress}/v1/managed/transit_engine/${namespace}/${engine}/keys?list=true`;
  const reply = await fetch(url, { headers: { 'X-Vault-Token': vaultToken } });
  const body: any = await reply.json();
  if (!reply.ok && reply.status !== 404) throw new Error(`Vault answered ${reply.status}`);
  return body.data?.keys;
}

interface Line {
  readonly writes: string[];
  readonly held: (() => void)[];
  holdFrom: number;
}

/** One address in front of the shared Vault. It tells replicas apart by their tokens, and writes down their writes. */
export async function startVaultTap() {
  const { vaultAddress, vaultToken } = sharedServers();
  const lines: Line[] = [];

  const server = createServer((incoming, outgoing) => {
    const { method, url } = incoming;
    const line = lines[Number(String(incoming.headers['x-vault-token']).replace('replica-', ''))]!;
    if (method !== 'GET' && method !== 'LIST') line.writes.push(`${method} ${url}`);
    const headers = { ...incoming.headers, 'x-vault-token': vaultToken };
    const forwarded = request(`${vaultAddress}${url}`, { method, headers }, (reply) => {
      const answer = () => void reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers));
      if (line.writes.length >= line.holdFrom) line.held.push(answer);
      else answer();
    });
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    /** For one replica, which is started with `env`. */
    newLine() {
      const line: Line = { writes: [], held: [], holdFrom: Infinity };
      return {
        env: { VAULT_ADDR: address, VAULT_TOKEN: `replica-${lines.push(line) - 1}` },
        writes: line.writes,
        /** From this write on, Vault still does what it is asked, but no reply gets through. */
        holdFromWrite: (count: number) => void (line.holdFrom = count),
        held: () => line.held.length,
        release() {
          line.holdFrom = Infinity;
          for (const answer of line.held.splice(0)) answer();
        },
      };
    },
    stop() {
      server.close().closeAllConnections();
    },
  };
}
