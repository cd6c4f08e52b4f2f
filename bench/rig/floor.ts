import { Pool } from 'undici';
import { connect } from '../../src/kubernetes/client.ts';
import { events } from '../../src/kubernetes/resources.ts';
import type { KubeObject } from '../../src/kubernetes/types.ts';
import { pulsarTenant } from '../../src/providers/pulsar/index.ts';
import { when } from './clock.ts';
import { type PulsarStage, TENANT_INFO, tenantSpec } from './pulsar.ts';
import { NAMESPACE } from './stage.ts';

/** Makes Stateward's writes and calls for each tenant, with no watch and no decision. The result waits for the last. */
export function startFloor(stage: PulsarStage): () => Promise<unknown> {
  const kube = connect({ kubeconfig: stage.kubeconfig });
  const pool = new Pool(stage.broker.url, { connections: pulsarTenant.provider.limits?.concurrency });
  stage.defer(() => Promise.all([kube.close(), pool.destroy()]));
  const { type } = pulsarTenant;
  const uids = new Map<string, string>();
  let underWay = 0;

  function begin(work: Promise<unknown>): void {
    underWay += 1;
    work.then(() => (underWay -= 1), stage.fail);
  }

  async function call(method: string, name: string, json?: object): Promise<void> {
    const { body } = await pool.request({ method, path: `/admin/v2/tenants/${name}`, body: JSON.stringify(json) });
    await body.dump();
  }

  function announce(name: string, reason: string): void {
    const apiVersion = `${type.group}/${type.version}`;
    const involvedObject = { apiVersion, kind: type.kind, namespace: NAMESPACE, name, uid: uids.get(name) };
    const metadata = { name: `${name}.${reason.toLowerCase()}` };
    begin(kube.create(events, NAMESPACE, { metadata, involvedObject, type: 'Normal', reason, message: reason }));
  }

  async function create({ metadata }: KubeObject): Promise<void> {
    const { name, uid } = metadata;
    const at = new Date().toISOString();
    uids.set(name, uid);
    await call('GET', name);
    const record = { v: 1, uid, state: 'creating', at, endpoint: stage.broker.url, name, target: tenantSpec(name) };
    const annotations = { 'stateward.dev/record': JSON.stringify(record) };
    await kube.patch(type, metadata, { metadata: { annotations, finalizers: ['cloud.streamnative.io/finalizer'] } });
    await call('PUT', name, TENANT_INFO);
    announce(name, 'Created');
    await call('GET', name);
    const ready = { type: 'Ready', status: 'True', reason: 'Reconciled', message: '', lastTransitionTime: at };
    const status = { phase: 'Idle', observedGeneration: 1, conditions: [{ ...ready, observedGeneration: 1 }] };
    await kube.patch(type, metadata, { status }, { subresource: 'status' });
  }

  async function remove(name: string): Promise<void> {
    await call('GET', name);
    await call('DELETE', name);
    await call('GET', name);
    announce(name, 'Deleted');
    await kube.patch(type, { namespace: NAMESPACE, name }, { metadata: { finalizers: [] } });
  }

  stage.tenants.follower = { applied: (object) => begin(create(object)), deleted: (name) => begin(remove(name)) };
  return () => when(() => underWay === 0, stage.signal);
}
