import { afterAll, describe, expect, test } from 'vitest';
import { leases } from '../../src/kubernetes/resources.ts';
import { vaultKinds, vaultTransitEngine as engine, vaultTransitKey as key } from '../../src/providers/vault/index.ts';
import { isReady, openCluster } from '../../src/testing/index.ts';
import { sharedCluster } from '../support/kubernetes/cluster.ts';
import { eventually } from '../support/kubernetes/eventually.ts';
import { replicaStarter } from '../support/production/replica.ts';
import { keysInVault, startVaultTap } from '../support/production/vault-tap.ts';

const KEYS = 200;
const GATE_WIDTH = key.provider.limits?.concurrency ?? 32;

const cluster = await openCluster({ kinds: vaultKinds });
afterAll(cluster.close);
const shared = await sharedCluster();
const startReplica = await replicaStarter();

/** Two replicas for a new namespace. The first leads, and reaches the API server through a network of its own. */
async function twoReplicas() {
  const namespace = await cluster.namespace();
  const { network } = await shared.behindNetwork();
  const vault = await startVaultTap();
  shared.closeLater(() => vault.stop());
  const join = async (variables = {}) => {
    const tap = vault.newLine();
    const args = [
      '--leader-elect',
      `--namespace=${namespace.name}`,
      '--confined',
      `--leader-election-namespace=${namespace.name}`,
    ];
    return { ...(await startReplica(args, { ...tap.env, ...variables })), tap };
  };
  const leader = await join({ KUBECONFIG: await shared.writeKubeconfig({ server: network.url }) });
  await leader.untilLeading();
  const standby = await join();
  await standby.untilStandingBy();
  await namespace.apply(engine, 'e', {});
  await namespace.untilReady(engine, 'e');
  return { namespace, network, vault, leader, standby };
}

type Replicas = Awaited<ReturnType<typeof twoReplicas>>;

const faults: Record<string, { begin(replicas: Replicas): unknown; end?(replicas: Replicas): unknown }> = {
  killed: { begin: ({ leader }) => leader.kill() },
  frozen: {
    begin: ({ leader }) => process.kill(leader.pid, 'SIGSTOP'),
    end: ({ leader }) => process.kill(leader.pid, 'SIGCONT'),
  },
  'cut off from the API server': {
    begin: ({ network }) => network.silence(),
    end({ network }) {
      network.cut();
      network.heal();
    },
  },
};

describe.concurrent('two replicas', () => {
  test.each(Object.keys(faults))(
    `make each of ${KEYS} keys once when the leader is %s`,
    { timeout: 300_000 },
    async (fault) => {
      const replicas = await twoReplicas();
      const { namespace, leader, standby } = replicas;
      const names = Array.from({ length: KEYS }, (_, index) => `key-${index}`).toSorted();
      await Promise.all(
        names.map((name) => namespace.create({ kind: key, name, spec: { engine: 'late', type: 'aes256-gcm96' } })),
      );
      // Their engine comes last, so that no held call times out while the keys are still being applied.
      leader.tap.holdFromWrite(100);
      await namespace.apply(engine, 'late', {});

      // With every place in its gate taken, each further call is one that the leader has yet to start.
      await eventually(() => expect(leader.tap.held()).toBeGreaterThanOrEqual(GATE_WIDTH));
      expect(standby.tap.writes).toEqual([]);
      const written = [...leader.tap.writes];
      await faults[fault]!.begin(replicas);
      await standby.untilLeading();
      leader.tap.release();
      await faults[fault]!.end?.(replicas);

      await eventually(
        async () => {
          const waiting = (await namespace.list(key)).filter((object) => !isReady(object));
          expect(
            waiting.length,
            `${JSON.stringify(waiting[0]?.status)}
${standby.output().slice(-2000)}`,
          ).toBe(0);
        },
        200_000,
        500,
      );
      if (leader.isRunning()) await leader.untilStandingBy();
      expect(leader.tap.writes).toEqual(written);
      expect((await keysInVault(namespace.name, 'late'))?.toSorted()).toEqual(names);
      const created = [written, standby.tap.writes].map((writes) =>
        writes.flatMap((write) => /\/keys\/(key-\d+)$/.exec(write)?.[1] ?? []),
      );
      expect(created.map((made) => made.length > 0)).toEqual([true, true]);
      expect(created.flat().toSorted()).toEqual(names);
      await Promise.all([leader.kill(), standby.kill()]);
    },
  );

  test('hand the Lease over on SIGTERM, and the standby starts from its warm cache', async () => {
    const { namespace, leader, standby } = await twoReplicas();
    const holder = async () => ((await namespace.list(leases))[0]!.spec as { holderIdentity?: string }).holderIdentity;
    const before = await holder();
    expect(await standby.metrics()).toEqual(expect.arrayContaining(['stateward_leader 0', 'stateward_synced 1']));

    expect(await leader.terminate(40_000)).toEqual({ code: 0, signal: null });
    expect(await holder()).not.toBe(before);
    await standby.untilLeading();
    await eventually(async () =>
      expect(await standby.metrics()).toContain(
        'stateward_objects{kind="VaultTransitEngine",state="Idle",ready="true"} 1',
      ),
    );
    expect(standby.tap.writes).toEqual([]);
  });

  test('stay live and ready while Vault is down, and count its failures', async () => {
    const { namespace, leader, vault } = await twoReplicas();
    vault.stop();
    await namespace.nudge(engine, 'e');
    await namespace.untilPhase(engine, 'e', 'Retrying');
    expect((await leader.metrics()).join('\n')).toMatch(/^stateward_provider_calls_total{.*outcome="no_reply"} [1-9]/m);
    expect([(await leader.get('/healthz')).status, (await leader.get('/readyz')).status]).toEqual([200, 200]);
  });
});
