import { afterAll, describe, test, type TestContext } from 'vitest';
import {
  pulsarConnection,
  pulsarGeoReplication,
  pulsarNamespace,
  pulsarTenant,
} from '../../../../src/providers/pulsar/index.ts';
import { newTopic } from '../../../../src/sandbox/simulators/pulsar/index.ts';
import { openCluster } from '../../../../src/testing/index.ts';
import { sorted } from '../../../support/pulsar/broker.ts';
import {
  allIdle,
  connectionRef,
  connectionSpec,
  connectTo,
  described,
  simulate,
} from '../../../support/pulsar/manifests.ts';

const cluster = await openCluster({ kinds: [pulsarConnection, pulsarGeoReplication, pulsarTenant, pulsarNamespace] });
afterAll(cluster.close);

const toRemote = { destinationConnectionRef: { name: 'remote' } };
const viaGeo = { geoReplicationRefs: [{ name: 'geo' }] };

/** The clusters `east`, behind the connection `pulsar`, and `west`, behind `remote`. */
async function stage(context: TestContext, remote: object = {}) {
  const [sim, west] = [
    await simulate(context, { clusterName: 'east' }),
    await simulate(context, { clusterName: 'west' }),
  ];
  const world = await connectTo(cluster, context, sim);
  await world.ns.apply(pulsarConnection, 'remote', connectionSpec(west, remote));
  const allowed = (name: string) => sorted(sim.state.tenants.get(name)?.allowedClusters);
  return { ...world, sim, west, allowed };
}

describe.concurrent('a tenant', () => {
  test('has its first edit applied, and one that exists already is brought to the spec', async (context) => {
    const { sim, make, change } = await stage(context);
    sim.state.tenants.set('old', { adminRoles: ['stale'], allowedClusters: ['east'] });
    await make(pulsarTenant, 'old', { name: 'old' });
    await make(pulsarTenant, 'new', { name: 'new', adminRoles: ['a'] });
    await change(pulsarTenant, 'new', { adminRoles: ['b', 'b'] });
    context.expect(['old', 'new'].map((name) => sim.state.tenants.get(name)?.adminRoles)).toEqual([[], ['b']]);
  });

  test('that fails holds up no other, and one that is kept stays', async (context) => {
    const { ns, sim, make, fails, remove } = await stage(context);
    await ns.apply(pulsarTenant, 'a', { connectionRef, name: 'a', allowedClusters: ['nowhere'] });
    await fails(pulsarTenant, 'a', /code: 412 reason: Clusters do not exist\. The broker must know each of nowhere/);
    await make(pulsarTenant, 'b', { name: 'b', lifecyclePolicy: 'KeepAfterDeletion' });
    for (const name of ['a', 'b']) await remove(pulsarTenant, name);
    context.expect([...sim.state.tenants.keys()]).toEqual(['public', 'b']);
  });

  test('that names no cluster follows the broker’s list', async (context) => {
    const { ns, op, sim, make, look, remove, allowed } = await stage(context);
    await make(pulsarTenant, 'all', { name: 'all' });
    await make(pulsarTenant, 'one', { name: 'one', allowedClusters: ['east'] });
    sim.state.clusters.set('north', {});
    await look(pulsarConnection, 'pulsar');
    await look(pulsarTenant, 'all');
    context.expect(allowed('all')).toEqual(['east', 'north']);
    await make(pulsarGeoReplication, 'geo', toRemote);
    await context.expect.poll(() => allowed('all')).toEqual(['east', 'north', 'west']);
    await remove(pulsarGeoReplication, 'geo');
    await context.expect.poll(() => allowed('all')).toEqual(['east', 'north']);
    await ns.until('rest', () => allIdle(op));

    // Added on both by hand, ahead of the connection's next look: the older list must not take it away.
    sim.state.clusters.set('south', {});
    sim.state.tenants.get('all')?.allowedClusters.push('south');
    context.expect((await look(pulsarTenant, 'all')).providerWrites).toEqual([]);
    context.expect(allowed('one')).toEqual(['east']);
  });

  test('gets both clusters of a geo-replication once each, and follows a renamed destination', async (context) => {
    const { expect } = context;
    const { ns, sim, make, fails, allowed } = await stage(context);
    await ns.apply(pulsarTenant, 'a', { connectionRef, name: 'a', allowedClusters: ['west'], ...viaGeo });
    await fails(pulsarTenant, 'a', /PulsarGeoReplication .*geo does not exist/);
    await make(pulsarGeoReplication, 'geo', toRemote);
    await ns.untilReady(pulsarTenant, 'a');
    expect(sim.log.find(({ method, path }) => method === 'PUT' && path.endsWith('/tenants/a'))?.body).toEqual({
      adminRoles: [],
      allowedClusters: ['east', 'west'],
    });

    await ns.edit(pulsarTenant, 'a', { allowedClusters: null });
    await ns.edit(pulsarConnection, 'remote', { clusterName: 'pacific' });
    await expect
      .poll(() => [allowed('a'), [...sim.state.clusters.keys()]])
      .toEqual([
        ['east', 'pacific'],
        ['east', 'pacific'],
      ]);
    await ns.edit(pulsarConnection, 'remote', { clusterName: null });
    await fails(pulsarTenant, 'a', /PulsarConnection remote has no spec\.clusterName/);
  });

  test('refuses a geo-replication that starts at another cluster', async (context) => {
    const { ns, sim, make, fails } = await stage(context);
    await make(pulsarGeoReplication, 'geo', {
      connectionRef: { name: 'remote' },
      destinationConnectionRef: connectionRef,
    });
    await ns.apply(pulsarTenant, 'a', { connectionRef, name: 'a', ...viaGeo });
    await fails(pulsarTenant, 'a', /replicates from PulsarConnection remote and not from pulsar/);
    context.expect(sim.state.tenants.has('a')).toBe(false);
  });
});

describe.concurrent('a geo-replication', () => {
  test('follows the destination’s Secret, and keeps the members that no spec covers', async (context) => {
    const token = { secretRef: { name: 'west', key: 'token' } };
    const { ns, sim, make } = await stage(context, { authentication: { token } });
    const record = () => sim.state.clusters.get('west');
    // The operator itself cannot log in at the destination with these, which is no obstacle.
    await ns.secret('west', { token: 'first-token' });
    await make(pulsarGeoReplication, 'geo', toRemote);
    Object.assign(record()!, { listenerName: 'external' });
    await ns.secret('west', { token: 'second-token' });
    await context.expect
      .poll(record)
      .toMatchObject({ authenticationParameters: 'token:second-token', listenerName: 'external' });
  });

  test('that is to be kept leaves its old record when the destination is renamed', async (context) => {
    const { ns, op, sim, make } = await stage(context);
    await make(pulsarGeoReplication, 'geo', { ...toRemote, lifecyclePolicy: 'KeepAfterDeletion' });
    await ns.edit(pulsarConnection, 'remote', { clusterName: 'pacific' });
    await ns.until('the new record', () => sim.state.clusters.has('pacific') && allIdle(op));
    context.expect([...sim.state.clusters.keys()]).toEqual(['east', 'west', 'pacific']);
  });

  test('takes single addresses, and the whole authentication, from clusterParamsOverride', async (context) => {
    const { expect } = context;
    const { ns, op, sim, west, make, change } = await stage(context, {
      brokerClientTrustCertsFilePath: '/certs/ca.crt',
    });
    const authentication = { authPlugin: 'example.Plugin', authParameters: 'override-secret' };
    await make(pulsarGeoReplication, 'geo', {
      ...toRemote,
      clusterParamsOverride: { brokerServiceURL: 'pulsar://127.0.0.1:1', authentication },
    });
    expect(sim.state.clusters.get('west')).toMatchObject({
      serviceUrl: west.url,
      brokerServiceUrl: 'pulsar://127.0.0.1:1',
      authenticationPlugin: 'example.Plugin',
      authenticationParameters: 'override-secret',
    });
    const secure = { serviceSecureURL: 'https://127.0.0.1:2', brokerServiceSecureURL: 'pulsar+ssl://127.0.0.1:3' };
    await change(pulsarGeoReplication, 'geo', { clusterParamsOverride: secure });
    expect(sim.state.clusters.get('west')).toMatchObject({
      serviceUrlTls: secure.serviceSecureURL,
      brokerServiceUrlTls: secure.brokerServiceSecureURL,
      brokerClientTlsEnabled: true,
      brokerClientTrustCertsFilePath: '/certs/ca.crt',
    });
    expect(sim.state.clusters.get('west')).not.toHaveProperty('serviceUrl');
    expect(JSON.stringify([op.logs, op.activity, await ns.events()])).not.toContain('override-secret');
  });

  test.for([
    ['by its name', {}],
    ['by its address', { clusterName: null }],
  ] as const)('never touches the source’s own record, known %s', async ([, source], context) => {
    const { ns, op, fails, remove } = await stage(context, { clusterName: 'east' });
    await ns.edit(pulsarConnection, 'pulsar', source);
    await ns.untilReady(pulsarConnection, 'pulsar');
    await ns.apply(
      pulsarGeoReplication,
      'geo',
      { connectionRef, ...toRemote },
      { finalizers: ['cloud.streamnative.io/finalizer'] },
    );
    await fails(pulsarGeoReplication, 'geo', /clusterName, east, is the source's own/);
    await remove(pulsarGeoReplication, 'geo');
    context.expect(op.providerWrites()).toEqual([]);
  });
});

describe.concurrent('a replicated namespace', () => {
  test('goes on replicating while its topics hold up its deletion', async (context) => {
    const { ns, sim, make, fails } = await stage(context);
    sim.state.clusters.set('west', {});
    sim.state.tenants.set('shop', { allowedClusters: ['east', 'west'] });
    await make(pulsarNamespace, 'a', { name: 'shop/a', replicationClusters: ['west', 'east'] });
    sim.state.topics.set('persistent://shop/a/orders', newTopic(2));
    await ns.delete(pulsarNamespace, 'a');
    await fails(pulsarNamespace, 'a', /still has topics, such as persistent:\/\/shop\/a\/orders/);
    context.expect(sim.state.namespaces.get('shop/a')?.policies.replication).toHaveLength(2);
    sim.state.topics.clear();
    await ns.untilGone(pulsarNamespace, 'a');
  });

  test('whose clusters are dropped asks for the connection’s clusterName, unless it has only one', async (context) => {
    const { ns, sim, make, change, fails } = await stage(context);
    sim.state.clusters.set('west', {});
    sim.state.tenants.set('shop', { allowedClusters: ['east', 'west'] });
    await ns.edit(pulsarConnection, 'pulsar', { clusterName: null });
    await make(pulsarNamespace, 'one', { name: 'shop/one', replicationClusters: ['east'] });
    await make(pulsarNamespace, 'two', { name: 'shop/two', replicationClusters: ['east', 'west'] });
    await change(pulsarNamespace, 'one', { replicationClusters: null });
    await ns.edit(pulsarNamespace, 'two', { replicationClusters: null });
    await fails(pulsarNamespace, 'two', /PulsarConnection pulsar has no spec\.clusterName/);
    await ns.edit(pulsarConnection, 'pulsar', { clusterName: 'east' });
    await ns.untilReady(pulsarNamespace, 'two');
    context.expect(sim.state.namespaces.get('shop/two')?.policies.replication).toEqual(['east']);
  });

  test('that someone moved to another cluster is not deleted there', async (context) => {
    const { ns, op, sim, west, make, fails } = await stage(context);
    sim.state.clusters.set('west', { serviceUrl: west.url });
    await make(pulsarNamespace, 'a', { name: 'public/a' });
    sim.state.namespaces.get('public/a')!.policies.replication = ['west'];
    const mark = op.mark();
    await ns.delete(pulsarNamespace, 'a');
    await fails(pulsarNamespace, 'a', /code: 307 .*set by someone else/);
    context.expect([...new Set(described(op.providerWrites(mark)))]).toEqual(['DELETE /namespaces/public/a']);
    context.expect(west.log.filter(({ method }) => method !== 'GET')).toEqual([]);
  });
});
