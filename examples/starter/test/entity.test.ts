import { describeLifecycle, startVault } from 'stateward/testing';
import { afterAll } from 'vitest';
import { entity } from '../src/entity.ts';

const { address: url, rootToken: token, stop } = await startVault();
afterAll(stop);

/** Two specs, and ways to look at and disturb the resource with none of the kind's code. */
function entityNamed(namespace: string, name: string) {
  async function send(method: string, body?: object) {
    const request = { method, headers: { 'x-vault-token': token }, body: JSON.stringify(body) };
    const reply = await fetch(`${url}/v1/identity/entity/name/${namespace}.${name}`, request);
    if (!reply.ok && reply.status !== 404) throw new Error(await reply.text());
    return reply.status === 200 ? (await reply.json()).data : undefined;
  }
  return {
    name,
    original: { spec: { team: 'shop' }, state: { metadata: { team: 'shop' }, disabled: false } },
    edited: { spec: { team: 'billing', suspended: true }, state: { metadata: { team: 'billing' }, disabled: true } },
    async look() {
      const state = await send('GET');
      return state ? [{ id: state.id, state }] : [];
    },
    drift: () => send('POST', { metadata: { team: 'other' } }),
    remove: () => send('DELETE'),
    plant: () => send('POST', { metadata: { team: 'other' } }),
  };
}

// The suite crashes the operator and fails its calls, on a real API server, and judges by what the provider has.
describeLifecycle(entity, {
  stage: ({ name: namespace }) => ({
    ...entityNamed(namespace, 'app'),
    sibling: (index) => entityNamed(namespace, `app-${index}`),
    operator: { settings: { vault: { url, token } } },
    credentials: [token],
  }),
});
