import { describeLifecycle, startVault } from 'stateward/testing';
import { afterAll } from 'vitest';
import { kvEngine } from '../src/kv-engine.ts';

const { address, rootToken: token, stop } = await startVault();
afterAll(stop);

/** Asks Vault directly, with none of the kind's code. */
async function vault(method: string, route: string, body?: object) {
  const reply = await fetch(`${address}/v1/${route}`, {
    method,
    headers: { 'x-vault-token': token },
    body: JSON.stringify(body),
  });
  return reply.status === 200 ? (await reply.json()).data : undefined;
}

describeLifecycle(kvEngine, {
  stage({ name: namespace }) {
    const at = `kv/${namespace}/app.kv`;
    return {
      name: 'app',
      operator: { settings: { vault: { address, token } } },
      credentials: [token],
      original: { spec: { maxVersions: 3 }, state: { max_versions: 3 } },
      edited: { spec: { maxVersions: 5 }, state: { max_versions: 5 } },
      invalid: { maxVersions: -1 },
      async look() {
        const mount = await vault('GET', `sys/mounts/${at}`);
        return mount ? [{ id: mount.uuid, state: await vault('GET', `${at}/config`) }] : [];
      },
      drift: () => vault('POST', `${at}/config`, { max_versions: 99 }),
      remove: () => vault('DELETE', `sys/mounts/${at}`),
      plant: () => vault('POST', `sys/mounts/${at}`, { type: 'transit' }),
    };
  },
});
