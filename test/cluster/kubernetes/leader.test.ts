import { describe, expect, test } from 'vitest';
import { startLeaderElection } from '../../../src/kubernetes/leader.ts';
import { leases } from '../../../src/kubernetes/resources.ts';
import type { KubeClient } from '../../../src/kubernetes/types.ts';
import { recordingLog, sharedCluster } from '../../support/kubernetes/cluster.ts';
import { eventually } from '../../support/kubernetes/eventually.ts';

const cluster = await sharedCluster();
const { admin } = cluster;

/** Longer than any test may run, so that nothing passes by waiting for the Lease to expire. */
const FOREVER = 3600;

const leads = (replica: { isLeader(): boolean }) => eventually(() => expect(replica.isLeader()).toBe(true));

async function election(leaseSeconds: number) {
  const key = { namespace: await cluster.newNamespace(), name: 'lead' };
  const replicas: { isLeader(): boolean }[] = [];
  const history: string[] = [];
  return {
    key,
    history,
    spec: async () => (await admin.get(leases, key))?.spec as Record<string, unknown> | undefined,
    join: (identity: string, client: KubeClient = admin) => {
      const { log, lines } = recordingLog();
      const replica = startLeaderElection({
        ...key,
        client,
        identity,
        log,
        leaseSeconds,
        onLeading: () => history.push(`${identity} leads, one of ${replicas.filter((each) => each.isLeader()).length}`),
        onFollowing: () => history.push(`${identity} follows`),
      });
      replicas.push(replica);
      cluster.closeLater(replica.release);
      return { ...replica, lines };
    },
  };
}

describe.concurrent('leader election', () => {
  test('of five that start together one leads, and each release hands over at once', async () => {
    const { join, history, spec } = await election(FOREVER);
    const replicas = ['a', 'b', 'c', 'd', 'e'].map((identity) => join(identity));
    for (let turn = 0; turn < replicas.length; turn++) {
      await eventually(() => expect(replicas.filter((replica) => replica.isLeader()).length).toBe(1));
      await replicas.find((replica) => replica.isLeader())!.release();
    }
    expect(history.map((line) => line.slice(2))).toEqual(replicas.flatMap(() => ['leads, one of 1', 'follows']));
    expect(await spec()).toMatchObject({ leaseTransitions: 4 });
    expect(await spec()).not.toHaveProperty('holderIdentity');
  });

  test.each(['cut', 'silence'] as const)(
    'a leader stops before the standby starts when the network is %s',
    async (fault) => {
      const { join, history } = await election(6);
      const { client, network } = await cluster.behindNetwork();
      const first = join('a', client);
      await leads(first);
      const second = join('b');
      network[fault]();
      await leads(second);
      expect(history).toEqual(['a leads, one of 1', 'a follows', 'b leads, one of 1']);

      network.cut();
      network.heal();
      await second.release();
      await leads(first);
    },
  );

  test('a standby that leaves does not free the Lease', async () => {
    const { join, spec } = await election(FOREVER);
    await leads(join('a'));
    await join('b').release();
    expect(await spec()).toMatchObject({ holderIdentity: 'a' });
  });

  test('a leader steps down when the Lease is given to another', async () => {
    const { join, key, history } = await election(FOREVER);
    await leads(join('a'));
    await admin.patch(leases, key, { spec: { holderIdentity: 'another' } });
    await eventually(() => expect(history).toEqual(['a leads, one of 1', 'a follows']));
  });

  test('a deleted Lease is made again by its holder, who leads throughout', async () => {
    const { join, key, history, spec } = await election(FOREVER);
    let watching = false;
    const client: KubeClient = { ...admin, watch: (...call) => ((watching = true), admin.watch(...call)) };
    await leads(join('a', client));
    await eventually(() => expect(watching).toBe(true));
    await admin.delete(leases, key);
    await eventually(async () => expect(await spec()).toMatchObject({ holderIdentity: 'a' }));
    expect(history).toEqual(['a leads, one of 1']);
  });

  test('a missing right is logged with its cause', async () => {
    const { join } = await election(FOREVER);
    const kubeconfig = await cluster.writeKubeconfig({ user: { token: cluster.adminToken, as: 'nobody' } });
    const replica = join('a', cluster.open({ kubeconfig }));
    await eventually(() =>
      expect(replica.lines.map(({ msg }) => msg).join()).toContain('verb "get" on the resource "leases"'),
    );
    expect(replica.isLeader()).toBe(false);
  });
});
