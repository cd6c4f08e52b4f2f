import { pino } from 'pino';
import { Pool } from 'undici';
import { connect } from '../../src/kubernetes/client.ts';
import { createEventRecorder, type EventRecorder } from '../../src/kubernetes/events.ts';
import { apiVersionOf, customResourceDefinitions, qualifiedName } from '../../src/kubernetes/resources.ts';
import type { KubeClient, KubeObject, ResourceType, Scope } from '../../src/kubernetes/types.ts';
import { pulsarKinds, pulsarTenant } from '../../src/providers/pulsar/index.ts';
import { FreshRead } from '../../src/runtime/cache/fresh-read.ts';
import { when } from './clock.ts';
import { type PulsarStage, TENANT_INFO, tenantSpec } from './pulsar.ts';
import { inParallel, NAMESPACE } from './stage.ts';

const { type } = pulsarTenant;
const CONCURRENCY = pulsarTenant.provider.limits?.concurrency;
const PAGE_SIZE = 500;

/** A bare client that makes Stateward's reads, writes and provider calls for each tenant, with no watch and no decision. */
export class Floor {
  readonly #stage: PulsarStage;
  readonly #kube: KubeClient;
  readonly #pool: Pool;
  /** Every contender writes four Events at a time, and lets them trail behind. */
  readonly #events: EventRecorder;
  readonly #uids = new Map<string, string>();
  /** The reads that deletions share, as they do in Stateward. */
  readonly #lists = pulsarKinds.map((kind) => new FreshRead(() => this.#list(kind.type, { metadataOnly: true })));
  readonly #crd = new FreshRead(() =>
    this.#list(customResourceDefinitions, {
      fieldSelector: `metadata.name=${qualifiedName(type)}`,
      metadataOnly: true,
    }),
  );
  #underWay = 0;

  constructor(stage: PulsarStage) {
    this.#stage = stage;
    this.#kube = connect({ kubeconfig: stage.kubeconfig });
    this.#pool = new Pool(stage.broker.url, { connections: CONCURRENCY });
    this.#events = createEventRecorder({ client: this.#kube, log: pino({ level: 'silent' }) });
    stage.defer(() => Promise.all([this.#kube.close(), this.#pool.destroy()]));
  }

  /** From now on, it acts on each create and delete as soon as the API server has accepted it. */
  follow(): void {
    this.#stage.tenants.follower = {
      applied: (object) => this.#begin(this.#create(object)),
      deleted: (name) => this.#begin(this.#remove(name)),
    };
  }

  /** Lists the objects that exist already, and creates their tenants. */
  createListed(): void {
    const create = (object: KubeObject): Promise<void> => this.#create(object);
    this.#begin(this.#list(type, {}).then((objects) => inParallel(objects, create, CONCURRENCY)));
  }

  /** Resolves when nothing is under way, not even an Event. */
  async idle(): Promise<void> {
    await when(() => this.#underWay === 0, this.#stage.signal);
    await this.#events.flush();
  }

  #begin(work: Promise<unknown>): void {
    this.#underWay += 1;
    work.then(() => (this.#underWay -= 1), this.#stage.fail);
  }

  async #list(listed: ResourceType, scope: Scope): Promise<KubeObject[]> {
    const objects: KubeObject[] = [];
    let token: string | undefined;
    do {
      const page = await this.#kube.list(listed, { ...scope, limit: PAGE_SIZE, continue: token });
      objects.push(...page.items);
      token = page.continue;
    } while (token);
    return objects;
  }

  async #call(method: string, name: string, json?: object): Promise<void> {
    const path = `/admin/v2/tenants/${name}`;
    const { body } = await this.#pool.request({ method, path, body: JSON.stringify(json) });
    await body.dump();
  }

  #announce(name: string, reason: string): void {
    const metadata = { namespace: NAMESPACE, name, uid: this.#uids.get(name) ?? '' };
    const object = { apiVersion: apiVersionOf(type), kind: type.kind, metadata };
    this.#events.record(object, { type: 'Normal', reason, message: reason, source: 'floor' });
  }

  async #create({ metadata }: KubeObject): Promise<void> {
    const { name, uid } = metadata;
    const at = new Date().toISOString();
    this.#uids.set(name, uid);
    await this.#call('GET', name);
    const endpoint = this.#stage.broker.url;
    const record = { v: 1, uid, state: 'creating', at, endpoint, name, target: tenantSpec(name) };
    const annotations = { 'stateward.dev/record': JSON.stringify(record) };
    const finalizers = ['cloud.streamnative.io/finalizer'];
    await this.#kube.patch(type, metadata, { metadata: { annotations, finalizers } });
    await this.#call('PUT', name, TENANT_INFO);
    this.#announce(name, 'Created');
    await this.#call('GET', name);
    const ready = { type: 'Ready', status: 'True', reason: 'Reconciled', message: '', lastTransitionTime: at };
    const status = { phase: 'Idle', observedGeneration: 1, conditions: [{ ...ready, observedGeneration: 1 }] };
    await this.#kube.patch(type, metadata, { status }, { subresource: 'status' });
  }

  async #remove(name: string): Promise<void> {
    const key = { namespace: NAMESPACE, name };
    await this.#crd.after(performance.now());
    await this.#call('GET', name);
    const since = performance.now();
    await Promise.all([this.#crd, ...this.#lists].map((read) => read.after(since)));
    await this.#kube.get(type, key);
    await this.#call('DELETE', name);
    await this.#call('GET', name);
    this.#announce(name, 'Deleted');
    await this.#kube.patch(type, key, { metadata: { finalizers: [] } });
  }
}
