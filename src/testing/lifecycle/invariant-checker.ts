import type { KubeObject } from '../../kubernetes/types.ts';
import type { Kind } from '../../api/kind.ts';
import type { Call, KubeCall } from '../harness/calls.ts';
import { isReady } from '../harness/objects.ts';
import type { TestOperator } from '../harness/operator.ts';
import type { ObservedResource, ObjectFixture, Variant } from './fixture.ts';
import { describeResources, snapshotOf, matchesVariant } from './observed-resources.ts';
import { type Guarantee, Violation } from './violation.ts';

/** What the checker expects of an object, given what the user and the scenario have done so far. */
export interface Expectation {
  /** The variant that the spec asks for. Absent while the spec is invalid. */
  variant: Variant | undefined;
  /** The generation that `variant` belongs to. Absent while a change of it, or of the resource, is under way. */
  generation: number | undefined;
  /** The resource may outlive the finalizer. */
  keeps: boolean;
  /** Set when the resource belongs to somebody else. It must then stay exactly like this. */
  foreign: readonly ObservedResource[] | undefined;
  /** Somebody else's finalizer is on the object. */
  otherFinalizer: string | undefined;
  /** The resources that existed when the object was deleted. Set only if no call was in flight then. */
  leftAtDeletion: readonly ObservedResource[] | undefined;
  isDeleted: boolean;
}

export const noExpectation = (): Expectation => ({
  variant: undefined,
  generation: undefined,
  keeps: false,
  foreign: undefined,
  otherFinalizer: undefined,
  leftAtDeletion: undefined,
  isDeleted: false,
});

export const finalizerOf = (kind: Kind): string => kind.conventions?.finalizer ?? 'stateward.dev/finalizer';

function touchesSpec({ body }: KubeCall): boolean {
  if (Array.isArray(body)) return body.some(({ op, path }) => op !== 'test' && /^\/spec(\/|$)/.test(String(path)));
  return typeof body === 'object' && body !== null && 'spec' in body;
}

/**
 * Checks the guarantees that must hold at every instant. It reads the provider after a write has taken effect and
 * before the operator gets the reply, so it sees what a crash at that instant would leave.
 */
export class InvariantChecker {
  expected = noExpectation();
  readonly #kind: Kind;
  readonly #fixture: ObjectFixture;
  readonly #report: (error: unknown) => void;
  /** The object as the operator's last write left it. */
  #written: KubeObject | undefined;
  #id: ObservedResource['id'];
  /**
   * Counts the scenario's own changes to the resource, so that a read which overlaps one is not blamed on the
   * operator.
   */
  #epoch = 0;

  constructor(kind: Kind, fixture: ObjectFixture, operator: TestOperator, report: (error: unknown) => void) {
    this.#kind = kind;
    this.#fixture = fixture;
    this.#report = report;
    operator.faults.around({ write: true }, { after: (call) => this.#check(call).catch(report) });
  }

  /** Reads the resources from the provider, and checks them. */
  async look(): Promise<readonly ObservedResource[]> {
    const [known, epoch] = [this.#id, this.#epoch];
    const seen = snapshotOf((await this.#fixture.look?.()) ?? []);
    if (seen.length > 1) this.#violate('G2', `there are ${seen.length} resources: ${describeResources(seen)}`);
    const { foreign, isDeleted } = this.expected;
    if (foreign && epoch === this.#epoch && JSON.stringify(seen) !== JSON.stringify(foreign)) {
      this.#violate('G3', `somebody else's ${describeResources(foreign)} has become ${describeResources(seen)}`);
    }
    const isUndisturbed = epoch === this.#epoch && this.expected.generation !== undefined && !isDeleted;
    if (isUndisturbed && known !== undefined && !seen.some(({ id }) => id === known)) {
      this.#violate('G4', `the resource ${known} was destroyed, and there is now ${describeResources(seen)}`);
    }
    if (isUndisturbed) this.#id ??= seen[0]?.id;
    return seen;
  }

  /** Call this when the scenario has changed the resource itself, or has applied a new object. */
  forgetResource(): void {
    this.#id = undefined;
    this.#epoch += 1;
  }

  #holdsFinalizer(): boolean {
    return this.#written?.metadata.finalizers?.includes(finalizerOf(this.#kind)) ?? false;
  }

  #violate(guarantee: Guarantee, evidence: string): void {
    this.#report(new Violation(guarantee, `${this.#fixture.name}: ${evidence}`));
  }

  async #check(call: Call): Promise<void> {
    if (call.to === 'provider') return this.#checkProviderWrite(call);
    if (call.kind !== this.#kind.type.kind || call.name !== this.#fixture.name) return;
    if (call.verb !== 'patch' || touchesSpec(call)) this.#violate('G6', `the operator wrote the spec: ${call.label}`);
    if (!call.result) return;
    const [before, hadFinalizer] = [this.#written, this.#holdsFinalizer()];
    const { uid, resourceVersion, finalizers = [] } = call.result.metadata;
    // Replies can overtake one another.
    if (before?.metadata.uid === uid && Number(before.metadata.resourceVersion) > Number(resourceVersion)) return;
    this.#written = call.result;

    const { otherFinalizer } = this.expected;
    if (otherFinalizer !== undefined && !finalizers.includes(otherFinalizer)) {
      this.#violate('G1', `the operator removed the finalizer ${otherFinalizer}, which is not its own`);
    }
    if (hadFinalizer && !this.#holdsFinalizer()) await this.#checkRelease();
    const wasReady = isReady(before) && before?.metadata.generation === call.result.metadata.generation;
    if (call.subresource === 'status' && isReady(call.result) && !wasReady) await this.#checkReady(call.result);
  }

  async #checkProviderWrite(call: Call): Promise<void> {
    const { foreign, keeps, leftAtDeletion: left, variant } = this.expected;
    const couldBeApplied = left !== undefined && variant !== undefined && !matchesVariant(left, variant);
    const couldLeak = variant !== undefined && !this.#holdsFinalizer() && !this.expected.isDeleted;
    if (!couldLeak && !couldBeApplied) return;
    const seen = await this.look();
    if (couldBeApplied && (matchesVariant(seen, variant) || seen.length > left.length)) {
      this.#violate('G5', `after the object was deleted, ${call.label} made ${describeResources(seen)}`);
    }
    if (seen.length > 0 && !this.#holdsFinalizer() && !foreign && !keeps && !this.expected.isDeleted) {
      this.#violate('G1', `the finalizer is not saved, and after ${call.label} there is ${describeResources(seen)}`);
    }
  }

  async #checkRelease(): Promise<void> {
    const { expected } = this;
    const seen = await this.look();
    if (seen.length > 0 && expected === this.expected && !expected.keeps && !expected.foreign) {
      this.#violate('G1', `the finalizer was released, and there is still ${describeResources(seen)}`);
    }
  }

  async #checkReady({ metadata: { generation } }: KubeObject): Promise<void> {
    const { expected } = this;
    const epoch = this.#epoch;
    if (!this.#fixture.look || generation !== expected.generation) return;
    const seen = await this.look();
    if (epoch !== this.#epoch || generation !== expected.generation || expected.isDeleted) return;
    if (expected.variant === undefined) this.#violate('G7', 'Ready became True for a spec that cannot be applied');
    else if (expected.foreign) this.#violate('G3', "Ready became True for somebody else's resource");
    else if (!matchesVariant(seen, expected.variant))
      this.#violate('G7', `Ready became True, and there is ${describeResources(seen)}`);
  }
}
