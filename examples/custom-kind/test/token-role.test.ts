import { describeLifecycle } from 'stateward/testing';
import { tokenRole } from '../src/token-role.ts';
import { address, token, vault } from './vault.ts';

function role(namespace: string, name: string) {
  const at = `auth/token/roles/${namespace}.${name}`;
  return {
    name,
    original: {
      spec: { policies: ['write', 'read'] },
      state: { allowed_policies: ['read', 'write'], token_period: 0 },
    },
    edited: {
      spec: { policies: ['read'], periodSeconds: 60 },
      state: { allowed_policies: ['read'], token_period: 60 },
    },
    async look() {
      const state = await vault('GET', at);
      return state ? [{ state }] : [];
    },
    drift: () => vault('POST', at, { allowed_policies: ['admin'] }),
    remove: () => vault('DELETE', at),
    plant: () => vault('POST', at, { allowed_policies: ['admin'] }),
  };
}

describeLifecycle(tokenRole, {
  stage: ({ name: namespace }) => ({
    ...role(namespace, 'app'),
    sibling: (index) => role(namespace, `app-${index}`),
    operator: { settings: { vault: { address, token } } },
    credentials: [token],
  }),
});
