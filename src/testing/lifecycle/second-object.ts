import { randomUUID } from 'node:crypto';
import type { Kind } from '../../api/kind.ts';
import type { Adoption } from '../../api/provider.ts';
import { isClusterScoped } from '../../kubernetes/resources.ts';
import type { KubeObject } from '../../kubernetes/types.ts';
import type { TestNamespace } from '../harness/namespace.ts';
import { describeObject, isReady, type Manifest, typeOf } from '../harness/objects.ts';
import type { NamesakeFixture, ScenarioSetup } from './fixture.ts';
import { kindsOf, type ScenarioRun, type Suite } from './scenario-run.ts';
import type { Guarantee } from './violation.ts';

const PLACES = ['the same namespace', 'another namespace'] as const;

/** Where a second object is. It has another name in the same namespace, and the same name in another. */
export type Place = (typeof PLACES)[number];

/** A cluster-scoped object is in no namespace, so a second one can differ only in its name. */
export const placesFor = ({ type }: Kind): readonly Place[] =>
  isClusterScoped(type) ? ['the same namespace'] : PLACES;

const nameIn = (place: Place, name: string): string => (place === 'the same namespace' ? `${name}-2` : name);

/** The objects that a scenario applies ahead of the object under test. */
export const prerequisitesOf = ({ given = [], dependency }: ScenarioSetup): Manifest[] =>
  dependency ? [...given, dependency] : [...given];

/** What a second object needs to reach the same resource from this place, if the fixture allows that. */
export function withAccessIn(place: Place, setup: ScenarioSetup, kinds: readonly Kind[]): NamesakeFixture | undefined {
  if (place === 'the same namespace') return {};
  if (setup.inOtherNamespace !== undefined) return setup.inOtherNamespace || undefined;
  const given = prerequisitesOf(setup);
  const hasResource = ({ kind }: Manifest): boolean =>
    kinds.some(({ type, referenceOnly }) => type.kind === typeOf(kind).kind && !referenceOnly);
  return given.some(hasResource) ? undefined : { given };
}

/** Whether the kind gives a second object in this place the identity of the object under test. */
export function sharesIdentity(suite: Suite, setup: ScenarioSetup, place: Place): boolean {
  const { kind } = suite;
  const identityOf = (namespace: string, name: string, spec: unknown): string => {
    const metadata = { namespace, name, uid: randomUUID(), resourceVersion: '1', creationTimestamp: '' };
    return kind.identity({ target: kind.target.parse(spec), metadata });
  };
  const { name, original } = setup;
  const { spec = original.spec } = withAccessIn(place, setup, kindsOf(suite)) ?? {};
  const namespace = place === 'the same namespace' ? 'first' : 'second';
  return identityOf('first', name, original.spec) === identityOf(namespace, nameIn(place, name), spec);
}

/** An object of the same kind beside the object under test: a namesake, or a copy of its manifest. */
export class SecondObject {
  readonly namespace: TestNamespace;
  readonly name: string;
  readonly #run: ScenarioRun;
  #seen: KubeObject | undefined;

  private constructor(run: ScenarioRun, namespace: TestNamespace, name: string) {
    this.#run = run;
    this.namespace = namespace;
    this.name = name;
    run.diagnostics.push(
      () => `Second object: ${describeObject(this.#seen)}\nIts chart: ${this.#states().slice(-20).join(' > ')}`,
    );
  }

  /** Begins the run, with an operator that also manages the second object's namespace. */
  static async begin(run: ScenarioRun, place: Place, adoption: Adoption = 'explicit'): Promise<SecondObject> {
    const namespace = place === 'the same namespace' ? run.namespace : await run.cluster.namespace();
    const scope = namespace === run.namespace ? {} : { namespaces: [run.namespace.name, namespace.name] };
    await run.begin({ operator: { adoption, ...scope } });
    return new SecondObject(run, namespace, nameIn(place, run.setup.name));
  }

  /** Whether the operator has called the kind's `create` for it. */
  get hasCreated(): boolean {
    return this.#states().includes('Creating.Calling');
  }

  /** Applies it, and waits until the operator has reconciled it once. */
  async apply(fixture: NamesakeFixture | undefined, metadata?: Manifest['metadata']): Promise<KubeObject> {
    if (!fixture) throw new Error('A fixture must offer the same members in every scenario');
    const { kind, setup } = this.#run;
    const { given = [], spec = setup.original.spec } = fixture;
    for (const manifest of given) await this.namespace.create(manifest);
    const object = await this.namespace.create({ kind, name: this.name, spec, metadata });
    await this.reconcile();
    return object;
  }

  /** Sets the annotation `stateward.dev/NAME`, or removes it with `null`. */
  async annotate(name: string, value: string | null): Promise<void> {
    await this.namespace.annotate(this.#run.kind, this.name, { [`stateward.dev/${name}`]: value });
  }

  delete(): Promise<void> {
    return this.namespace.delete(this.#run.kind, this.name);
  }

  /** Asks for a reconcile, and waits until one that started after this call has ended. */
  async reconcile(): Promise<KubeObject> {
    const run = this.#run;
    const { operator, kind } = run;
    const { metadata } = await this.namespace.nudge(kind, this.name);
    const isDelivered = (): boolean =>
      operator.watches.versionOf(kind.type.kind, this.namespace.name) >= Number(metadata.resourceVersion);
    await run.until('G8', 'a reconcile of the second object', () => {
      return isDelivered() && operator.isAtRest(kind.type.kind, this.name, this.#run.namespaceOf(this.namespace));
    });
    await run.untilWritesChecked();
    return (this.#seen = await this.namespace.get(kind, this.name));
  }

  /** Waits until the object, or its absence, passes a test. */
  until(guarantee: Guarantee, what: string, test: (object: KubeObject | undefined) => boolean): Promise<void> {
    return this.#run.untilSeen(guarantee, `the second object to ${what}`, async () =>
      test((this.#seen = await this.namespace.find(this.#run.kind, this.name))),
    );
  }

  expectReady(): Promise<void> {
    return this.until('G8', 'be Ready', isReady);
  }

  async expectGone(): Promise<void> {
    await this.until('G8', 'be gone', (object) => object === undefined);
    await this.#run.untilWritesChecked();
  }

  #states(): string[] {
    return this.#run.operator.statesOf(this.#run.kind.type.kind, this.name, this.#run.namespaceOf(this.namespace));
  }
}
