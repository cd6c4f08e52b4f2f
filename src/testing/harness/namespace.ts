import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { isKubeError } from '../../kubernetes/errors.ts';
import { events, isClusterScoped, secrets } from '../../kubernetes/resources.ts';
import type { KubeClient, KubeObject } from '../../kubernetes/types.ts';
import { fieldsOf } from '../../api/json.ts';
import type { Kind } from '../../api/kind.ts';
import type { Condition, Manifest, Typed } from './objects.ts';
import { conditionOf, describeObject, isCurrent, isReady, secretManifest, statusOf, typeOf } from './objects.ts';
import { TestOperator, type TestOperatorOptions } from './operator.ts';
import { until, type UntilOptions } from './until.ts';

const eventSchema = z.object({
  type: z.string(),
  reason: z.string(),
  message: z.string(),
  count: z.number().default(1),
  source: z.object({ component: z.string().optional() }),
  involvedObject: z.object({ kind: z.string(), name: z.string() }),
});

/** A Kubernetes Event, as the API server has it. */
export type SeenEvent = z.infer<typeof eventSchema>;

const secretSchema = z.object({ data: z.record(z.string(), z.string()).default({}) });

const TEST_LABEL = 'stateward.dev/test-namespace';

type Wait = Pick<UntilOptions, 'timeoutMs'>;

/** One test's own namespace, and what a user does in it. None of this goes through an operator's faults or logs. */
export class TestNamespace {
  readonly name: string;
  readonly kube: KubeClient;
  readonly #kinds: readonly Kind[];
  /** Cluster-scoped objects are in no namespace. Where a kind has them, a label tells one test's objects from another's. */
  readonly #labels: Readonly<Record<string, string>> | undefined;
  readonly #operators: TestOperator[] = [];

  constructor(name: string, kube: KubeClient, kinds: readonly Kind[]) {
    this.name = name;
    this.kube = kube;
    this.#kinds = kinds;
    this.#labels = kinds.some(({ type }) => isClusterScoped(type)) ? { [TEST_LABEL]: name } : undefined;
  }

  /** Returns an operator that manages only this test's objects, and has not started yet. */
  operator(options: TestOperatorOptions = {}): TestOperator {
    const scope = this.#labels
      ? { selector: `${TEST_LABEL}=${this.name}` }
      : { namespaces: [this.name], confined: true };
    const defaults = { kinds: this.#kinds, kube: this.kube, ...scope };
    const operator = new TestOperator({ ...defaults, installation: 'test', ...options });
    this.#operators.push(operator);
    return operator;
  }

  async startOperator(options?: TestOperatorOptions): Promise<TestOperator> {
    const operator = this.operator(options);
    await operator.start();
    return operator;
  }

  /** Creates the object, or replaces its spec and merges the metadata. */
  apply(kind: Typed, name: string, spec: unknown, metadata?: Manifest['metadata']): Promise<KubeObject> {
    return this.applyManifest({ kind, name, spec, metadata });
  }

  async applyManifest(manifest: Manifest): Promise<KubeObject> {
    const { kind, name, spec, metadata, fields } = manifest;
    if (!(await this.find(kind, name))) return this.create(manifest);
    if (metadata) await this.patch(kind, name, { metadata });
    const operations = Object.entries({ spec, ...fields }).flatMap(([field, value]) =>
      value === undefined ? [] : [{ op: 'add', path: `/${field}`, value }],
    );
    return this.patch(kind, name, operations);
  }

  /** Creates the object, and fails if it exists. */
  create({ kind, name, spec, metadata, fields }: Manifest): Promise<KubeObject> {
    const labels = this.#labels && { labels: { ...fieldsOf(metadata?.['labels']), ...this.#labels } };
    return this.kube.create(typeOf(kind), this.name, { metadata: { ...metadata, ...labels, name }, spec, ...fields });
  }

  /** Merges into the spec. `null` removes a field. */
  edit(kind: Typed, name: string, changes: object): Promise<KubeObject> {
    return this.patch(kind, name, { spec: changes });
  }

  /** Sets annotations. `null` removes one. */
  annotate(kind: Typed, name: string, annotations: Readonly<Record<string, string | null>>): Promise<KubeObject> {
    return this.patch(kind, name, { metadata: { annotations } });
  }

  /** Asks the operator to reconcile the object now. */
  nudge(kind: Typed, name: string): Promise<KubeObject> {
    return this.annotate(kind, name, { 'stateward.dev/reconcile-at': randomUUID() });
  }

  /** Patches the object. An array is sent as a JSON Patch, and anything else as a merge patch. */
  patch(kind: Typed, name: string, patch: object): Promise<KubeObject> {
    return this.kube.patch(typeOf(kind), { namespace: this.name, name }, patch);
  }

  /** Writes the status, as another operator would have. */
  patchStatus(kind: Typed, name: string, status: object): Promise<KubeObject> {
    return this.kube.patch(typeOf(kind), { namespace: this.name, name }, { status }, { subresource: 'status' });
  }

  /** Deletes the object without waiting. Unlike a plain delete, it never misses a finalizer that is being added. */
  async delete(kind: Typed, name: string): Promise<void> {
    const { finalizers = [], resourceVersion } = (await this.find(kind, name))?.metadata ?? {};
    const precondition = finalizers.length === 0 ? { resourceVersion } : {};
    try {
      await this.kube.delete(typeOf(kind), { namespace: this.name, name }, precondition);
    } catch (error) {
      if (!isKubeError(error, 'Conflict')) throw error;
      await this.delete(kind, name);
    }
  }

  /** Removes every finalizer, as a user does to force a deletion. Does nothing if the object is gone. */
  async removeFinalizers(kind: Typed, name: string): Promise<void> {
    try {
      await this.patch(kind, name, { metadata: { finalizers: null } });
    } catch (error) {
      if (!isKubeError(error, 'NotFound')) throw error;
    }
  }

  find(kind: Typed, name: string): Promise<KubeObject | undefined> {
    return this.kube.get(typeOf(kind), { namespace: this.name, name });
  }

  async get(kind: Typed, name: string): Promise<KubeObject> {
    const object = await this.find(kind, name);
    if (!object) throw new Error(`There is no ${typeOf(kind).kind} ${this.name}/${name}\n${this.explain()}`);
    return object;
  }

  async list(kind: Typed): Promise<readonly KubeObject[]> {
    return (await this.kube.list(typeOf(kind), { namespace: this.name })).items;
  }

  /** Creates a Secret, or replaces its data. */
  secret(name: string, data: Readonly<Record<string, string>>, metadata?: Manifest['metadata']): Promise<KubeObject> {
    return this.applyManifest(secretManifest(name, data, metadata));
  }

  /** Returns a Secret's decoded data, or `undefined` if there is no such Secret. */
  async readSecret(name: string): Promise<Record<string, string> | undefined> {
    const secret = await this.find(secrets, name);
    if (!secret) return undefined;
    const entries = Object.entries(secretSchema.parse(secret).data);
    return Object.fromEntries(entries.map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
  }

  /** Lists the Events of one object, or of all. */
  async events(kind?: Typed, name?: string): Promise<SeenEvent[]> {
    // Kubernetes keeps the Events of cluster-scoped objects in the namespace `default`.
    const namespace = kind && isClusterScoped(typeOf(kind)) ? 'default' : this.name;
    return (await this.kube.list(events, { namespace })).items
      .map((event) => eventSchema.parse(event))
      .filter(({ involvedObject: about }) => !kind || about.kind === typeOf(kind).kind)
      .filter(({ involvedObject: about }) => name === undefined || about.name === name);
  }

  /** Waits for a truthy answer, and returns it. */
  until<Result>(what: string, probe: () => Result | Promise<Result>, wait?: Wait): Promise<NonNullable<Result>> {
    return until(what, probe, { ...wait, explain: () => this.explain() });
  }

  untilObject(kind: Typed, name: string, test: (object: KubeObject) => unknown, wait?: Wait): Promise<KubeObject> {
    return this.#untilObject(kind, name, `satisfy ${String(test)}`, test, wait);
  }

  /** Waits until `Ready` is True for the current generation. */
  untilReady(kind: Typed, name: string, wait?: Wait): Promise<KubeObject> {
    return this.#untilObject(kind, name, 'be Ready', isReady, wait);
  }

  /** Waits until `status.phase` has this value for the current generation. */
  untilPhase(kind: Typed, name: string, phase: string, wait?: Wait): Promise<KubeObject> {
    const test = (object: KubeObject): boolean => statusOf(object).phase === phase && isCurrent(object);
    return this.#untilObject(kind, name, `be ${phase}`, test, wait);
  }

  /** Waits until a condition has the given values, and returns it. The default `type` is `Ready`. */
  async untilCondition(
    kind: Typed,
    name: string,
    wanted: { readonly type?: string; readonly status?: string; readonly reason?: string; readonly message?: RegExp },
    wait?: Wait,
  ): Promise<Condition> {
    const { type = 'Ready', status, reason, message } = wanted;
    const what = `have the condition ${[type, status, reason, message].filter(Boolean).join(' ')}`;
    return this.#untilFound(kind, name, what, wait, (object) => {
      const found = conditionOf(object, type);
      const fits =
        found !== undefined &&
        (status ?? found.status) === found.status &&
        (reason ?? found.reason) === found.reason &&
        (message?.test(found.message ?? '') ?? true);
      return fits ? found : undefined;
    });
  }

  async untilGone(kind: Typed, name: string, wait?: Wait): Promise<void> {
    await this.#untilFound(kind, name, 'be gone', wait, (object) => object === undefined);
  }

  untilEvent(kind: Typed, name: string, reason: string, wait?: Wait): Promise<SeenEvent> {
    const find = async (): Promise<SeenEvent | undefined> =>
      (await this.events(kind, name)).find((event) => event.reason === reason);
    const explain = async (): Promise<string> => `${JSON.stringify(await this.events(kind, name))}\n${this.explain()}`;
    return until(`an Event ${reason} on ${typeOf(kind).kind} ${name}`, find, { ...wait, explain });
  }

  /** Describes the last writes and log lines of this namespace's operators. */
  explain(): string {
    return this.#operators.map((operator) => operator.explain()).join('\n');
  }

  /** Halts this namespace's operators. The objects stay. */
  async close(): Promise<void> {
    await Promise.all(this.#operators.map((operator) => operator.halt()));
  }

  #untilObject(
    kind: Typed,
    name: string,
    what: string,
    test: (object: KubeObject) => unknown,
    wait: Wait | undefined,
  ): Promise<KubeObject> {
    return this.#untilFound(kind, name, what, wait, (object) => (object && test(object) ? object : undefined));
  }

  async #untilFound<Result>(
    kind: Typed,
    name: string,
    what: string,
    wait: Wait | undefined,
    pick: (object: KubeObject | undefined) => Result,
  ): Promise<NonNullable<Result>> {
    let last: KubeObject | undefined;
    const found = await until(
      `${typeOf(kind).kind} ${this.name}/${name} to ${what}`,
      async () => pick((last = await this.find(kind, name))),
      { ...wait, explain: () => `${describeObject(last)}\n${this.explain()}` },
    );
    // A write can show here before its writer has the reply, so wait until the operator has the reply too.
    await Promise.all(this.#operators.map((operator) => operator.untilAnswered({ kind: typeOf(kind).kind, name })));
    return found;
  }
}
