import { afterAll, describe, test } from 'vitest';
import {
  pulsarConnection,
  pulsarGeoReplication,
  pulsarKinds,
  pulsarNamespace,
  pulsarPermission,
  pulsarTenant,
} from '../../../../src/providers/pulsar/index.ts';
import { newNamespace } from '../../../../src/sandbox/simulators/pulsar/index.ts';
import { openCluster } from '../../../../src/testing/index.ts';
import { sorted } from '../../../support/pulsar/broker.ts';
import { allIdle, connectionRef, connectionSpec, connectTo, simulate } from '../../../support/pulsar/manifests.ts';

const cluster = await openCluster({ kinds: pulsarKinds });
afterAll(cluster.close);

const grant = (action: string) => ({
  connectionRef,
  resourceType: 'namespace',
  resourceName: 'public/default',
  roles: ['app'],
  actions: [action],
});

describe.concurrent('what others rely on', () => {
  test('a role that two objects share is not cut while they are taken over, or when one is renamed', async (context) => {
    const sim = await simulate(context);
    const { grants } = sim.state.namespaces.get('public/default')!;
    const { ns, op } = await connectTo(cluster, context, sim);
    await op.stop();
    grants.set('app', ['produce', 'consume']);
    for (const action of ['produce', 'consume']) await ns.apply(pulsarPermission, action, grant(action));
    await op.start();
    for (const action of ['produce', 'consume']) await ns.untilReady(pulsarPermission, action);

    const unrecorded = op.faults.hold({ kind: 'PulsarPermission', name: 'renamed', verb: 'patch' }, { when: 'before' });
    await ns.apply(pulsarPermission, 'renamed', grant('produce'));
    await unrecorded.hit();
    await ns.delete(pulsarPermission, 'produce');
    await ns.untilGone(pulsarPermission, 'produce');
    unrecorded.clear();
    await ns.untilReady(pulsarPermission, 'renamed');
    context.expect([op.providerWrites(), sorted(grants.get('app'))]).toEqual([[], ['consume', 'produce']]);
  });

  test('an object that is being deleted does not undo what its successor has just granted', async (context) => {
    const sim = await simulate(context);
    const { ns, op, make } = await connectTo(cluster, context, sim);
    await make(pulsarPermission, 'old', grant('produce'));
    const write = op.faults.hold({ method: 'POST' }, { when: 'before' });
    await ns.apply(pulsarPermission, 'new', grant('consume'));
    await write.hit();
    const mark = op.mark();
    await ns.delete(pulsarPermission, 'old');
    await ns.until('a look by the old one', () => op.providerCalls({ method: 'GET' }, mark).at(0)?.status);
    write.clear();
    await ns.untilGone(pulsarPermission, 'old');
    await ns.untilReady(pulsarPermission, 'new');
    // Either may be the one that takes `produce` away, or both.
    context.expect(new Set(op.providerWrites(mark).map(({ text }) => text))).toEqual(new Set(['["consume"]']));
  });

  test('a refused value that is reverted leaves the policy that was set by hand', async (context) => {
    const sim = await simulate(context);
    const byHand = { retentionTimeInMinutes: 10_080, retentionSizeInMB: -1 };
    const { policies } = sim.state.namespaces.get('public/default')!;
    policies.retention = byHand;
    const { ns, make, fails } = await connectTo(cluster, context, sim);
    await ns.apply(pulsarNamespace, 'a', {
      connectionRef,
      name: 'public/default',
      retentionTime: '0',
      retentionSize: '1M',
    });
    await fails(pulsarNamespace, 'a', /code: 400/);
    await make(pulsarNamespace, 'a', { name: 'public/default' });
    context.expect(policies.retention).toEqual(byHand);
  });

  test('a resource has one holder, however its connections spell the address', async (context) => {
    const sim = await simulate(context);
    const { ns, op, make, fails } = await connectTo(cluster, context, sim);
    await ns.apply(pulsarConnection, 'same', connectionSpec(sim, { adminServiceURL: `${sim.url}//` }));
    await make(pulsarTenant, 'first', { name: 'shop' });
    await ns.apply(pulsarTenant, 'second', { name: 'shop', adminRoles: ['other'], connectionRef: { name: 'same' } });
    await fails(pulsarTenant, 'second', /first already stands for "shop"/);
    context.expect(op.providerWrites()).toHaveLength(1);
  });

  test('a cluster stays registered while a namespace replicates to it, through a rename too', async (context) => {
    const sim = await simulate(context);
    const { ns, op, make, fails } = await connectTo(cluster, context, sim);
    await ns.apply(pulsarConnection, 'remote', connectionSpec(sim, { clusterName: 'west' }));
    await make(pulsarGeoReplication, 'geo', { destinationConnectionRef: { name: 'remote' } });
    sim.state.namespaces.set('public/by-hand', newNamespace([sim.clusterName, 'west']));
    await ns.edit(pulsarConnection, 'remote', { clusterName: 'pacific' });
    await fails(pulsarGeoReplication, 'geo', /west stays registered while namespaces replicate to it: public\/by-hand/);
    context.expect([...sim.state.clusters.keys()]).toEqual([sim.clusterName, 'west', 'pacific']);
    sim.state.namespaces.delete('public/by-hand');
    await ns.until('the old record to go', () => !sim.state.clusters.has('west') && allIdle(op));
  });
});
