import { afterAll, describe, expect, test } from 'vitest';
import { leases } from '../../src/kubernetes/resources.ts';
import { vaultKinds, vaultTransitEngine as engine, vaultTransitKey as key } from '../../src/providers/vault/index.ts';
import { openCluster, type TestNamespace } from '../../src/testing/index.ts';
import { eventually } from '../support/kubernetes/eventually.ts';
import { replicaStarter } from '../support/production/replica.ts';
import { keysInVault, startVaultTap } from '../support/production/vault-tap.ts';

const cluster = await openCluster({ kinds: vaultKinds });
const vault = await startVaultTap();
afterAll(() => {
  vault.stop();
  return cluster.close();
});
const startReplica = await replicaStarter();

const spec = { engine: 'e', type: 'aes256-gcm96' };
const shard = (name: string) => ({ labels: { shard: name } });

async function deploy(home: TestNamespace, ...args: string[]) {
  const tap = vault.newLine();
  const replica = await startReplica(['--leader-elect', `--leader-election-namespace=${home.name}`, ...args], tap.env);
  await replica.untilLeading();
  const managed = async () =>
    (await replica.metrics()).flatMap(
      (line) => /^stateward_objects{kind="(\w+)".*} (\d+)/.exec(line)?.slice(1).join(' ') ?? [],
    );
  return {
    ...tap,
    untilManaging: (...kinds: string[]) => eventually(async () => expect(await managed()).toEqual(kinds)),
  };
}

describe.concurrent('two deployments', () => {
  test('with --namespace each lead on their own Lease, and touch only their own objects', async () => {
    const [a, b, neither] = await Promise.all([cluster.namespace(), cluster.namespace(), cluster.namespace()]);
    for (const namespace of [neither, a, b]) await namespace.apply(engine, 'e', {});
    const [first, second] = await Promise.all([deploy(a, `--namespace=${a.name}`), deploy(a, `--namespace=${b.name}`)]);
    await Promise.all([a.untilReady(engine, 'e'), b.untilReady(engine, 'e')]);

    expect(await a.list(leases)).toHaveLength(2);
    expect(first.writes.filter((write) => !write.includes(a.name))).toEqual([]);
    expect(second.writes.filter((write) => !write.includes(b.name))).toEqual([]);
    expect((await neither.get(engine, 'e')).metadata.finalizers).toBeUndefined();
  });

  test('with --selector resolve references and order deletion across each other', async () => {
    const namespace = await cluster.namespace();
    const [engines, keys] = await Promise.all(
      ['engines', 'keys'].map((name) => deploy(namespace, `--namespace=${namespace.name}`, `--selector=shard=${name}`)),
    );
    await namespace.apply(key, 'k', spec, shard('keys'));
    await namespace.untilPhase(key, 'k', 'Pending');
    await namespace.apply(engine, 'e', {}, shard('engines'));
    await namespace.untilReady(key, 'k');
    await engines!.untilManaging('VaultTransitEngine 1');
    await keys!.untilManaging('VaultTransitKey 1');

    await namespace.delete(engine, 'e');
    await namespace.untilCondition(engine, 'e', { status: 'False', message: /VaultTransitKey.*\bk\b/ });
    expect(await keysInVault(namespace.name, 'e')).toEqual(['k']);
    await namespace.delete(key, 'k');
    await namespace.untilGone(engine, 'e');
  });

  test('with --selector pass an object on without a write, and do not take its leaving for deletion', async () => {
    const namespace = await cluster.namespace();
    const [old, next] = await Promise.all(
      ['old', 'next'].map((name) => deploy(namespace, `--namespace=${namespace.name}`, `--selector=shard=${name}`)),
    );
    // An empty engine is the one resource that is removed when its object merely vanishes.
    await namespace.apply(engine, 'e', {}, shard('old'));
    const { finalizers } = (await namespace.untilReady(engine, 'e')).metadata;
    const written = [...old!.writes];

    await namespace.patch(engine, 'e', { metadata: shard('nobody') });
    await old!.untilManaging();
    expect((await namespace.get(engine, 'e')).metadata.finalizers).toEqual(finalizers);
    await namespace.patch(engine, 'e', { metadata: shard('next') });
    await namespace.apply(key, 'k', spec, shard('next'));
    await namespace.untilReady(key, 'k');
    expect(old!.writes).toEqual(written);
    expect(next!.writes.filter((write) => write.includes('/sys/mounts/'))).toEqual([]);
  });
});
