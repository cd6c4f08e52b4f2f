import { afterAll, expect, onTestFinished, test } from 'vitest';
import { connect } from '../../../src/kubernetes/client.ts';
import { createEventRecorder } from '../../../src/kubernetes/events.ts';
import { startInformer } from '../../../src/kubernetes/informer.ts';
import { startLeaderElection } from '../../../src/kubernetes/leader.ts';
import { events, leases } from '../../../src/kubernetes/resources.ts';
import { configMaps, installCrd, newType, recordingLog } from '../../support/kubernetes/cluster.ts';
import { eventually } from '../../support/kubernetes/eventually.ts';
import { startLoadBalancer } from '../../support/kubernetes/load-balancer.ts';
import { startRestorableCluster } from '../../support/kubernetes/restorable-cluster.ts';

const cluster = await startRestorableCluster();
afterAll(cluster.stop);
const namespace = 'default';

async function open(url: string) {
  const client = connect({ kubeconfig: await cluster.kubeconfigFor(url) });
  onTestFinished(client.close);
  return client;
}

/**
 * An informer's view of the objects, as name and `spec.state`. Its calls wait while `gate.restoring` is pending, so that
 * however long the restore takes, it sees one cut watch and no run of failures, which would make it list again.
 */
function follow(client, type, gate) {
  const view = {};
  const { log, lines } = recordingLog();
  const informer = startInformer({
    client: { ...client, watch: (...call) => gate.restoring.then(() => client.watch(...call)) },
    type,
    scope: { namespace },
    log,

    onObject: ({ metadata, spec }) => (view[metadata.name] = spec.state),
    onGone: ({ name }) => delete view[name],
  });
  onTestFinished(informer.stop);
  return { view, lines };
}

test('after an etcd restore behind a load balancer, informers, the election and Events carry on', async () => {
  const balancer = await startLoadBalancer(cluster.url());
  onTestFinished(balancer.stop);
  const [client, type] = [await open(balancer.url), newType()];
  let admin = await open(cluster.url());
  const create = (name: string) => admin.create(type, namespace, { metadata: { name }, spec: { state: 'first' } });
  await installCrd(admin, type);
  const edited = await create('edited');
  await create('deleted');

  const { log } = recordingLog();
  const elect = (identity: string) => {
    const handlers = { onLeading() {}, onFollowing() {} };
    const election = startLeaderElection({ client, namespace, name: 'l', identity, log, leaseSeconds: 3, ...handlers });
    onTestFinished(election.halt);
    return election;
  };
  const earlier = elect('earlier');
  await eventually(() => expect(earlier.isLeader()).toBe(true));
  const snapshot = await cluster.snapshot();

  const replicas = [elect('a'), elect('b')];
  await earlier.release();
  const leaders = () => replicas.filter((replica) => replica.isLeader()).length;
  await eventually(() => expect(leaders()).toBe(1));
  const recorder = createEventRecorder({ client, log });
  const record = () => {
    recorder.record(edited, { type: 'Normal', reason: 'Tested', message: 'again', source: 'test' });
    return recorder.flush();
  };
  await record();
  const gate = { restoring: Promise.resolve() };
  const { view, lines } = follow(client, type, gate);
  await admin.create(configMaps, namespace, { metadata: { name: 'busy' } });
  for (let n = 0; n < 300; n++) await admin.patch(configMaps, { namespace, name: 'busy' }, { data: { n: `${n}` } });
  await admin.patch(type, edited.metadata, { spec: { state: 'second' } });
  await admin.delete(type, { namespace, name: 'deleted' });
  const lost = await create('lost');
  await eventually(() => expect(view).toEqual({ edited: 'second', lost: 'first' }));

  gate.restoring = cluster.restore(snapshot);
  balancer.switchTo(gate.restoring.then(cluster.url));
  await gate.restoring;
  admin = await open(cluster.url());
  const added = await eventually(() => create('added'));
  expect(Number(added.metadata.resourceVersion)).toBeLessThan(Number(lost.metadata.resourceVersion));

  await eventually(() => expect(view).toEqual({ edited: 'first', deleted: 'first', added: 'first' }));
  expect(lines.map(({ msg }) => msg)).toContainEqual(expect.stringContaining('went back'));
  await create('later');
  await eventually(() => expect(view).toHaveProperty('later'));

  await eventually(async () => {
    const { holderIdentity } = (await admin.get(leases, { namespace, name: 'l' })).spec;
    expect(replicas.map((replica) => replica.isLeader())).toEqual(['a', 'b'].map((name) => name === holderIdentity));
    expect(leaders()).toBe(1);
  });
  await record();
  expect((await admin.list(events, { namespace })).items.filter(({ reason }) => reason === 'Tested')).toMatchObject([
    { count: 2 },
  ]);
}, 180_000);
