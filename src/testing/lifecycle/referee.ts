import type { KubeObject } from '../../kubernetes/types.ts';
import type { Kind } from '../../api/kind.ts';
import type { Call, KubeCall } from '../harness/calls.ts';
import { isReady } from '../harness/objects.ts';
import type { TestOperator } from '../harness/operator.ts';
import type { Sighting, Subject, Variant } from './fixture.ts';
import { describeSightings, frozen, shows } from './sightings.ts';
import { type Guarantee, Violation } from './violation.ts';

/** What the user has asked of an object, and what has been done behind the operator's back. */
export interface Intent {
  /** Absent while the spec is invalid. */
  variant: Variant | undefined;
  /** The generation that `variant` belongs to. Absent while a change of it, or of the resource, is under way. */
  generation: number | undefined;
  /** The resource may outlive the finalizer. */
  keeps: boolean;
  /** The resource is not this object's, and must stay just so. */
  foreign: readonly Sighting[] | undefined;
  /** Somebody else's finalizer is on the object. */
  otherFinalizer: string | undefined;
  /** What there was when the object was deleted, if no call was under way then. */
  leftAtDeletion: readonly Sighting[] | undefined;
  isDeleted: boolean;
}

export const noIntent = (): Intent => ({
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
 * Judges what must hold at every instant. It looks at the provider between a write taking effect and the operator
 * hearing of it, so it sees what a crash at that instant would leave.
 */
export class Referee {
  intent = noIntent();
  readonly #kind: Kind;
  readonly #subject: Subject;
  readonly #report: (error: unknown) => void;
  /** The object as the operator's last write left it. */
  #written: KubeObject | undefined;
  #id: Sighting['id'];
  /** Counts disturbances, so that a look which overlaps one is not held against the operator. */
  #epoch = 0;

  constructor(kind: Kind, subject: Subject, operator: TestOperator, report: (error: unknown) => void) {
    this.#kind = kind;
    this.#subject = subject;
    this.#report = report;
    operator.faults.around({ write: true }, { after: (call) => this.#judge(call).catch(report) });
  }

  /** Looks at the provider, and judges what it sees. */
  async look(): Promise<readonly Sighting[]> {
    const [known, epoch] = [this.#id, this.#epoch];
    const seen = frozen((await this.#subject.look?.()) ?? []);
    if (seen.length > 1) this.#flag('G2', `there are ${seen.length} resources: ${describeSightings(seen)}`);
    const { foreign, isDeleted } = this.intent;
    if (foreign && epoch === this.#epoch && JSON.stringify(seen) !== JSON.stringify(foreign)) {
      this.#flag('G3', `somebody else's ${describeSightings(foreign)} has become ${describeSightings(seen)}`);
    }
    const isSameStory = epoch === this.#epoch && this.intent.generation !== undefined && !isDeleted;
    if (isSameStory && known !== undefined && !seen.some(({ id }) => id === known)) {
      this.#flag('G4', `the resource ${known} was destroyed, and there is now ${describeSightings(seen)}`);
    }
    if (isSameStory) this.#id ??= seen[0]?.id;
    return seen;
  }

  /** The resource was changed behind the operator's back, or this is a new object. */
  forgetResource(): void {
    this.#id = undefined;
    this.#epoch += 1;
  }

  #holdsFinalizer(): boolean {
    return this.#written?.metadata.finalizers?.includes(finalizerOf(this.#kind)) ?? false;
  }

  #flag(guarantee: Guarantee, evidence: string): void {
    this.#report(new Violation(guarantee, `${this.#subject.name}: ${evidence}`));
  }

  async #judge(call: Call): Promise<void> {
    if (call.to === 'provider') return this.#judgeProviderWrite(call);
    if (call.kind !== this.#kind.type.kind || call.name !== this.#subject.name) return;
    if (call.verb !== 'patch' || touchesSpec(call)) this.#flag('G6', `the operator wrote the spec: ${call.label}`);
    if (!call.result) return;
    const [before, hadFinalizer] = [this.#written, this.#holdsFinalizer()];
    const { uid, resourceVersion, finalizers = [] } = call.result.metadata;
    // Replies can overtake one another.
    if (before?.metadata.uid === uid && Number(before.metadata.resourceVersion) > Number(resourceVersion)) return;
    this.#written = call.result;

    const { otherFinalizer } = this.intent;
    if (otherFinalizer !== undefined && !finalizers.includes(otherFinalizer)) {
      this.#flag('G1', `the operator removed the finalizer ${otherFinalizer}, which is not its own`);
    }
    if (hadFinalizer && !this.#holdsFinalizer()) await this.#judgeRelease();
    const wasReady = isReady(before) && before?.metadata.generation === call.result.metadata.generation;
    if (call.subresource === 'status' && isReady(call.result) && !wasReady) await this.#judgeReady(call.result);
  }

  async #judgeProviderWrite(call: Call): Promise<void> {
    const { foreign, keeps, leftAtDeletion: left, variant } = this.intent;
    const couldBeApplied = left !== undefined && variant !== undefined && !shows(left, variant);
    const couldLeak = variant !== undefined && !this.#holdsFinalizer() && !this.intent.isDeleted;
    if (!couldLeak && !couldBeApplied) return;
    const seen = await this.look();
    if (couldBeApplied && (shows(seen, variant) || seen.length > left.length)) {
      this.#flag('G5', `after the object was deleted, ${call.label} made ${describeSightings(seen)}`);
    }
    if (seen.length > 0 && !this.#holdsFinalizer() && !foreign && !keeps && !this.intent.isDeleted) {
      this.#flag('G1', `the finalizer is not saved, and after ${call.label} there is ${describeSightings(seen)}`);
    }
  }

  async #judgeRelease(): Promise<void> {
    const { intent } = this;
    const seen = await this.look();
    if (seen.length > 0 && intent === this.intent && !intent.keeps && !intent.foreign) {
      this.#flag('G1', `the finalizer was released, and there is still ${describeSightings(seen)}`);
    }
  }

  async #judgeReady({ metadata: { generation } }: KubeObject): Promise<void> {
    const { intent } = this;
    const epoch = this.#epoch;
    if (!this.#subject.look || generation !== intent.generation) return;
    const seen = await this.look();
    if (epoch !== this.#epoch || generation !== intent.generation || intent.isDeleted) return;
    if (intent.variant === undefined) this.#flag('G7', 'Ready became True for a spec that cannot be applied');
    else if (intent.foreign) this.#flag('G3', "Ready became True for somebody else's resource");
    else if (!shows(seen, intent.variant))
      this.#flag('G7', `Ready became True, and there is ${describeSightings(seen)}`);
  }
}
