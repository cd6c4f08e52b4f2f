import { describeLifecycle, describeRandomRuns, type Fixture } from 'stateward/testing';
import { kvEngine } from '../src/kv-engine.ts';
import { address, token, vault } from './vault.ts';

function engine(namespace: string, name: string) {
  const at = `kv/${namespace}/${name}.kv`;
  return {
    name,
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
}

const fixture: Fixture = {
  stage: ({ name: namespace }) => ({
    ...engine(namespace, 'app'),
    sibling: (index) => engine(namespace, `app-${index}`),
    operator: { settings: { vault: { address, token } } },
    credentials: [token],
  }),
};

describeLifecycle(kvEngine, fixture);
describeRandomRuns(kvEngine, fixture);
