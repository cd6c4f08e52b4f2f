import { checkChart, describeLifecycle } from 'stateward/testing';
import { expect, test } from 'vitest';
import { retire } from '../src/retire.ts';
import { signingKey } from '../src/signing-key.ts';
import { address, token, vault } from './vault.ts';

await vault('POST', 'sys/mounts/transit', { type: 'transit' });

test('every transition of the procedure can be taken', async () => {
  const report = await checkChart(retire, { inputs: [{ latest: 1, wanted: 3 }], rethrows: true });
  expect(report.states).toBe(4);
});

describeLifecycle(signingKey, {
  stage({ name: namespace }) {
    const at = `transit/keys/${namespace}.app`;
    return {
      name: 'app',
      operator: { settings: { vault: { address, token } } },
      credentials: [token],
      original: { spec: { minVersion: 2 }, state: { minimum: 2 } },
      edited: { spec: { minVersion: 4 }, state: { minimum: 4 } },
      async look() {
        const key = await vault('GET', at);
        return key ? [{ state: { minimum: key.min_decryption_version } }] : [];
      },
      drift: () => vault('POST', `${at}/config`, { min_decryption_version: 1 }),
    };
  },
});
