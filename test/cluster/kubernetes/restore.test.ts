import { afterAll, describe, expect, test } from 'vitest';
import {
  vaultKinds,
  vaultTransitEngine as engine,
  vaultTransitKey as key,
} from '../../../src/providers/vault/index.ts';
import { openCluster, type TestNamespace } from '../../../src/testing/index.ts';
import { sharedServers } from '../../support/shared-servers.ts';

const cluster = await openCluster({ kinds: vaultKinds });
afterAll(cluster.close);
const { vaultAddress: address, vaultToken: token } = sharedServers();
const settings = { vault: { address, token } };

/** Brings an engine and a key to Ready, then loses the objects with the cluster. The result restores them. */
async function loseCluster(namespace: TestNamespace) {
  const operator = await namespace.startOperator({ settings, installation: 'old' });
  await namespace.apply(engine, 'e', {});
  await namespace.apply(key, 'k', { engine: 'e', type: 'aes256-gcm96' });
  const backup = [
    { kind: key, object: await namespace.untilReady(key, 'k') },
    { kind: engine, object: await namespace.untilReady(engine, 'e') },
  ];
  await operator.halt();
  for (const { kind, object } of backup) {
    await namespace.patch(kind, object.metadata.name, { metadata: { finalizers: null } });
    await namespace.delete(kind, object.metadata.name);
  }
  return async () => {
    for (const { kind, object } of backup) {
      const { name, annotations, finalizers } = object.metadata;
      await namespace.create({ kind, name, spec: object.spec, metadata: { annotations, finalizers } });
    }
  };
}

describe.concurrent('a restore onto a new cluster', () => {
  test('reports orphans while it is empty, then adopts them and only renews the mark', () =>
    cluster.inNamespace(async (namespace) => {
      const restore = await loseCluster(namespace);
      const operator = await namespace.startOperator({ settings, installation: 'old' });
      await namespace.until('an orphan', () => operator.activity.some(({ type }) => type === 'orphan'));
      await restore();
      await namespace.untilReady(key, 'k');
      await namespace.untilReady(engine, 'e');
      expect(operator.providerWrites().map(({ path }) => path)).toEqual([
        `/v1/sys/mounts/managed/transit_engine/${namespace.name}/e/tune`,
      ]);
    }));

  test('under another installation name, stalls until told to adopt', () =>
    cluster.inNamespace(async (namespace) => {
      const restore = await loseCluster(namespace);
      await restore();
      const operator = await namespace.startOperator({ settings, installation: 'new' });
      await namespace.untilCondition(engine, 'e', { reason: 'Conflict', message: /installation "old"/ });
      expect(operator.providerWrites()).toEqual([]);
      await namespace.annotate(engine, 'e', { 'stateward.dev/adopt': 'true' });
      await namespace.untilReady(engine, 'e');
      await namespace.untilReady(key, 'k');
    }));
});
