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

/** Stands between one replica and the shared Vault. It writes down the writes, and can keep their replies back. */
export async function startVaultTap() {
  const writes: string[] = [];
  const held: (() => void)[] = [];
  let holdFrom = Infinity;

  const server = createServer((incoming, outgoing) => {
    const { method, url, headers } = incoming;
    if (method !== 'GET' && method !== 'LIST') writes.push(`${method} ${url}`);
    const forwarded = request(`${sharedServers().vaultAddress}${url}`, { method, headers }, (reply) => {
      const answer = () => void reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers));
      if (writes.length >= holdFrom) held.push(answer);
      else answer();
    });
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    writes,
    /** From this write on, Vault still does what it is asked, but no reply gets through. */
    holdFromWrite: (count: number) => void (holdFrom = count),
    held: () => held.length,
    release() {
      holdFrom = Infinity;
      for (const answer of held.splice(0)) answer();
    },
    stop() {
      server.close().closeAllConnections();
    },
  };
}
