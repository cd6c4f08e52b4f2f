import { startVault } from 'stateward/testing';
import { afterAll } from 'vitest';

const server = await startVault();
afterAll(server.stop);

export const { address, rootToken: token } = server;

/** Asks Vault directly, with none of the kind's code. */
export async function vault(method: string, route: string, body?: object) {
  const reply = await fetch(`${address}/v1/${route}`, {
    method,
    headers: { 'x-vault-token': token },
    body: JSON.stringify(body),
  });
  return reply.status === 200 ? (await reply.json()).data : undefined;
}
