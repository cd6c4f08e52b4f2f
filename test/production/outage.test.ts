import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, test } from 'vitest';
import { vaultKinds, vaultTransitEngine as engine, vaultTransitKey as key } from '../../src/providers/vault/index.ts';
import { openCluster } from '../../src/testing/index.ts';
import { startNetwork } from '../support/kubernetes/network.ts';
import { replicaStarter } from '../support/production/replica.ts';
import { keysInVault } from '../support/production/vault-tap.ts';

const OUTAGE_MS = 60_000;

const cluster = await openCluster({ kinds: vaultKinds, own: true });
afterAll(cluster.close);
const startReplica = await replicaStarter();

test(
  'after 60 s without an API server, the same process catches up',
  { timeout: 300_000 },
  async ({ onTestFinished }) => {
    const plane = cluster.controlPlane!;
    const network = await startNetwork(plane.url);
    onTestFinished(() => network.stop());
    const replica = await startReplica(['--leader-elect'], {
      KUBECONFIG: await plane.writeKubeconfig({ url: network.url }),
    });
    const namespace = await cluster.namespace();
    const spec = { engine: 'e', type: 'aes256-gcm96' };
    await namespace.apply(engine, 'e', {});
    for (const name of ['deleted', 'edited']) await namespace.apply(key, name, spec);
    for (const name of ['deleted', 'edited']) await namespace.untilReady(key, name);

    await plane.killApiServer();
    await Promise.all([sleep(OUTAGE_MS), replica.untilStandingBy()]);
    expect((await replica.get('/healthz')).status).toBe(200);

    // Users get through before the operator does, so that it has something to catch up with.
    network.cut();
    await plane.startApiServer();
    await namespace.until('the CRDs to be served', () => namespace.list(key).catch(() => undefined));
    await namespace.delete(key, 'deleted');
    await namespace.edit(key, 'edited', { exportable: true });
    await namespace.apply(key, 'created', spec);
    network.heal();

    await namespace.untilGone(key, 'deleted');
    for (const name of ['created', 'edited']) await namespace.untilReady(key, name);
    expect(await keysInVault(namespace.name, 'e')).toEqual(['created', 'edited']);
    await replica.untilLeading();
    expect((await replica.metrics()).join('\n')).toMatch(
      /^stateward_watch_restarts_total{kind="VaultTransitKey"} [1-9]/m,
    );
  },
);
