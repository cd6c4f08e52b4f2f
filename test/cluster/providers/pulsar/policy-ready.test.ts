import { afterAll, test } from 'vitest';
import { pulsarKinds, pulsarTopic } from '../../../../src/providers/pulsar/index.ts';
import { conditionOf, openCluster } from '../../../../src/testing/index.ts';
import { connectionRef, connectTo, simulate } from '../../../support/pulsar/manifests.ts';

const cluster = await openCluster({ kinds: pulsarKinds });
afterAll(cluster.close);

test('PolicyReady is there only while there is a topic of ours to apply policies to', async (context) => {
  const { expect } = context;
  const { ns, op, fails } = await connectTo(cluster, context, await simulate(context));
  const policyReady = async (name: string) => conditionOf(await ns.get(pulsarTopic, name), 'PolicyReady');

  await ns.apply(pulsarTopic, 'early', { connectionRef, name: 'public/missing/orders' });
  await fails(pulsarTopic, 'early', /public\/missing/);
  expect(await policyReady('early')).toBeUndefined();

  const noCreate = op.faults.fail({ method: 'PUT' }, { body: { reason: 'no ledger' } });
  await ns.apply(pulsarTopic, 'a', { connectionRef, name: 'orders', partitions: 2 });
  await fails(pulsarTopic, 'a', /no ledger/);
  expect(await policyReady('a')).toBeUndefined();
  noCreate.clear();
  await ns.untilReady(pulsarTopic, 'a');
  expect(await policyReady('a')).toMatchObject({ status: 'True', reason: 'Reconciled' });

  await ns.apply(pulsarTopic, 'twin', { connectionRef, name: 'orders', partitions: 2 });
  await fails(pulsarTopic, 'twin', /already stands for/);
  expect(await policyReady('twin')).toBeUndefined();
  await ns.delete(pulsarTopic, 'twin');
  await ns.untilGone(pulsarTopic, 'twin');

  await ns.edit(pulsarTopic, 'a', { partitions: 1 });
  await fails(pulsarTopic, 'a', /cannot lose any/);
  expect(await policyReady('a')).toMatchObject({ status: 'False', reason: 'ReconcileError' });

  op.faults.fail({ method: 'DELETE' }, { body: { reason: 'still fenced' } });
  await ns.delete(pulsarTopic, 'a');
  await fails(pulsarTopic, 'a', /still fenced/);
  expect(await policyReady('a')).toBeUndefined();
});
