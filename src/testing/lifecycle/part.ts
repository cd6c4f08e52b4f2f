import { isKubeError } from '../../kubernetes/errors.ts';
import type { KubeObject } from '../../kubernetes/types.ts';
import { type Call, describeCall, isEvent } from '../harness/calls.ts';
import { conditionOf, describeObject, isCurrent, isReady, statusOf } from '../harness/objects.ts';
import type { Sighting, Subject, Variant } from './fixture.ts';
import type { Play } from './play.ts';
import { finalizerOf, noIntent, Referee } from './referee.ts';
import { describeSightings, frozen, shows } from './sightings.ts';
import { type Guarantee, Violation } from './violation.ts';

const OTHER_FINALIZER = 'example.com/somebody-else';
const SHOWN_STATES = 40;
const ONLY_LOOKING = new Set(['Pending.Resolving', 'Observing.Reading', 'Observing.Publishing']);

export type Disturbance = 'drift' | 'remove' | 'plant' | 'usurp';

function saysWhy(object: KubeObject): boolean {
  const { status, reason, message } = conditionOf(object) ?? {};
  return isCurrent(object) && status === 'False' && Boolean(reason) && Boolean(message);
}

/** One object in a play: what a user does to it, and what the guarantees then promise. */
export class Part {
  readonly subject: Subject;
  readonly referee: Referee;
  readonly #play: Play;
  readonly #kindName: string;
  /** The last valid one. */
  #variant: Variant;
  #seen: { object?: KubeObject | undefined; resources?: readonly Sighting[] } = {};

  constructor(play: Play, subject: Subject = play.stage) {
    this.#play = play;
    this.#kindName = play.kind.type.kind;
    this.subject = subject;
    this.#variant = subject.original;
    this.referee = new Referee(play.kind, subject, play.operator, play.fail);
    const isNamedIn = (message: string): boolean => message.split(/[\s:]/).includes(subject.name);
    play.witnesses.push((message) => (subject === play.stage || isNamedIn(message) ? this.#explain() : ''));
  }

  get variant(): Variant {
    return this.#variant;
  }

  get otherVariant(): Variant {
    const { original, edited = original } = this.subject;
    return this.#variant === original ? edited : original;
  }

  async apply(options: { annotations?: Record<string, string>; withOtherFinalizer?: boolean } = {}): Promise<void> {
    const { name, original, metadata = {} } = this.subject;
    const otherFinalizer = options.withOtherFinalizer ? OTHER_FINALIZER : undefined;
    const { foreign } = this.referee.intent;
    this.#variant = original;
    this.referee.intent = { ...noIntent(), variant: original, generation: 1, otherFinalizer, foreign };
    this.referee.forgetResource();
    const annotations = { ...Object(metadata['annotations']), ...options.annotations };
    const finalizers = otherFinalizer && [otherFinalizer];
    const manifest = { kind: this.#play.kind, name, spec: original.spec };
    await this.#play.namespace.create({ ...manifest, metadata: { ...metadata, annotations, finalizers } });
  }

  /** To the other variant. An object that is gone already is left alone. */
  async edit(): Promise<void> {
    this.#variant = this.otherVariant;
    await this.#setSpec(this.#variant.spec, this.#variant);
  }

  invalidate(): Promise<void> {
    return this.#setSpec(this.subject.invalid, undefined);
  }

  revert(): Promise<void> {
    return this.#setSpec(this.#variant.spec, this.#variant);
  }

  /** Sets or removes the annotation `stateward.dev/NAME`. */
  async control(name: string, value: string | null): Promise<void> {
    await this.#play.namespace.annotate(this.#play.kind, this.subject.name, { [`stateward.dev/${name}`]: value });
  }

  /** Returns once a pass that knows of it has ended. */
  async setManagement(value: string | null): Promise<void> {
    await this.control('management', value);
    await this.untilUpToDate();
    await this.#play.until('G8', 'a pass to end', () => this.#isAtRest());
  }

  /** Waits until the operator has been told of the object as it is now. */
  async untilUpToDate(): Promise<void> {
    const version = Number((await this.find())?.metadata.resourceVersion ?? 0);
    const { watches } = this.#play.operator;
    await this.#play.until('G8', 'the watch to deliver a change', () => watches.versionOf(this.#kindName) >= version);
  }

  isIt({ kind, metadata }: KubeObject): boolean {
    return kind === this.#kindName && metadata.name === this.subject.name;
  }

  async nudge(): Promise<void> {
    await this.#play.namespace.nudge(this.#play.kind, this.subject.name);
  }

  /** `isCalm` says that no call is under way or can start before the operator hears of the deletion. */
  async delete({ isCalm = true, keeps = false } = {}): Promise<void> {
    const leftAtDeletion = isCalm ? await this.look() : undefined;
    Object.assign(this.referee.intent, { isDeleted: true, keeps, leftAtDeletion });
    await this.#play.namespace.delete(this.#play.kind, this.subject.name);
  }

  /** Changes the provider behind the operator's back, between two of its passes. */
  async disturb(how: Disturbance): Promise<void> {
    const { operator } = this.#play;
    const { intent } = this.referee;
    const { generation } = intent;
    let resume = (): void => {};
    await this.#play.until('G8', 'a pass to end', () => {
      const isBetween = how === 'plant' || (!this.#isBusy() && !this.#play.isWriting());
      if (isBetween) resume = operator.faults.hold({ to: 'provider' }, { times: Infinity }).clear;
      return isBetween;
    });
    intent.generation = undefined;
    await this.subject[how]?.();
    this.referee.forgetResource();
    const seen = frozen((await this.subject.look?.()) ?? []);
    const isAsSaid = how === 'remove' ? seen.length === 0 : seen.length === 1;
    if (!isAsSaid || (how === 'drift' && shows(seen, this.#variant))) {
      throw new Error(`The fixture's ${how} does not do what it says: it leaves ${describeSightings(seen)}`);
    }
    Object.assign(intent, { generation, foreign: how === 'plant' || how === 'usurp' ? seen : undefined });
    resume();
  }

  async look(): Promise<readonly Sighting[]> {
    this.#seen.resources = await this.referee.look();
    this.#play.throwIfFailed();
    return this.#seen.resources;
  }

  async find(): Promise<KubeObject | undefined> {
    this.#seen.object = await this.#play.namespace.find(this.#play.kind, this.subject.name);
    return this.#seen.object;
  }

  /** The object is Ready, the provider has its spec, and its outputs exist. */
  async isConverged(): Promise<boolean> {
    const object = await this.find();
    if (!isReady(object) || statusOf(object).phase !== 'Idle') return false;
    if (this.subject.look && !shows(await this.look(), this.#variant)) return false;
    return (await this.#outputs()).length === (this.subject.outputs?.length ?? 0) && !this.#hasWorkInHand();
  }

  async expectReady(guarantee: Guarantee = 'G8'): Promise<void> {
    const what = `${this.subject.name} to be Ready, with ${JSON.stringify(this.#variant.state)} in the provider`;
    await this.#play.untilSeen(guarantee, what, () => this.isConverged());
    await this.#play.untilJudged();
    if (this.subject.look && !this.#isHeld(this.#seen.object))
      throw new Violation('G1', `${this.subject.name} is Ready with no finalizer`);
  }

  /** The status says, of this generation, that it is not Ready and why. */
  async expectTrouble(...phases: readonly string[]): Promise<void> {
    await this.#play.untilSeen('G7', `the status to say why ${this.subject.name} is not Ready`, async () => {
      const object = await this.#findKept();
      return saysWhy(object) && phases.includes(statusOf(object).phase ?? '');
    });
  }

  /** The deletion waits, and the status says why. */
  async expectHeld(guarantee: Guarantee): Promise<void> {
    await this.#play.untilSeen('G7', `the status to say why the deletion of ${this.subject.name} waits`, async () => {
      const object = await this.find();
      if (!object || !this.#isHeld(object)) {
        throw new Violation(guarantee, `the finalizer of ${this.subject.name} was released, and should have stayed`);
      }
      return saysWhy(object);
    });
  }

  async expectPhase(phase: string): Promise<void> {
    await this.#play.untilSeen('G7', `${this.subject.name} to be ${phase}`, async () => {
      const object = await this.#findKept();
      return statusOf(object).phase === phase && isCurrent(object);
    });
  }

  async isReleased(): Promise<boolean> {
    return !this.#isHeld(await this.find());
  }

  /** Our finalizer is released, and nothing is left but what was to be kept. */
  async expectGone(): Promise<void> {
    const play = this.#play;
    const { intent } = this.referee;
    await play.untilSeen('G8', `the finalizer of ${this.subject.name} to be released`, () => this.isReleased());
    await play.untilJudged();
    if (intent.otherFinalizer !== undefined) {
      if (!this.#seen.object) throw new Violation('G1', `the finalizer ${intent.otherFinalizer} was removed`);
      intent.otherFinalizer = undefined;
      await play.namespace.patch(play.kind, this.subject.name, { metadata: { finalizers: null } });
    }
    await play.until('G8', `the actor of ${this.subject.name} to stop`, () => !this.#hasActor());
    await this.expectNothingLeft();
  }

  async expectNothingLeft(): Promise<void> {
    const { intent } = this.referee;
    const left = await this.look();
    if (intent.keeps || intent.foreign) return;
    if (left.length > 0)
      throw new Violation('G1', `${this.subject.name} is gone, and there is still ${describeSightings(left)}`);
    const outputs = await this.#outputs();
    if (outputs.length > 0)
      throw new Violation('G1', `${this.subject.name} is gone, and its outputs stay: ${outputs.join()}`);
  }

  /** A further pass writes nothing, and neither does a restart if `restart` is given. */
  async expectQuiet({ restart = false } = {}): Promise<void> {
    const { operator } = this.#play;
    const lookAgain = async (): Promise<void> => {
      await this.#play.until('G8', 'the operator to see the object', () => this.#hasActor());
      await Promise.all([operator.untilLooked(this.#kindName, this.subject.name), this.nudge()]);
      await this.#play.untilJudged();
    };
    await this.#play.until('G6', `${this.subject.name} to come to rest`, () => !this.#isBusy());
    const mark = operator.mark();
    // Events are written in the background, so those of earlier passes may still turn up during this one.
    await (restart ? operator.restart() : lookAgain());
    const markForEvents = operator.mark();
    await lookAgain();
    const noise = operator
      .writes(mark)
      .filter((call) => this.concerns(call) || (call.index >= markForEvents && this.#isItsEvent(call)));
    if (noise.length > 0)
      throw new Violation('G6', `${this.subject.name} was at rest, and wrote: ${noise.map(describeCall).join(', ')}`);
  }

  /** Whether a call is to the provider, or about this object or its outputs. Events are not counted. */
  concerns(call: Call): boolean {
    if (call.to === 'provider') return true;
    const isOutput =
      call.kind === this.#play.kind.outputs?.type.kind && this.subject.outputs?.includes(call.name ?? '');
    return isOutput || (call.kind === this.#kindName && call.name === this.subject.name);
  }

  #isItsEvent(call: Call): boolean {
    return call.to === 'kubernetes' && isEvent(call) && call.name?.startsWith(`${this.subject.name}.`) === true;
  }

  /** After drift, the status may say Ready all along, and the provider look right before the repair has ended. */
  #hasWorkInHand(): boolean {
    const states = this.#play.operator.statesOf(this.#kindName, this.subject.name);
    return states.findLast((state) => !ONLY_LOOKING.has(state)) !== 'Idle';
  }

  #isAtRest(): boolean {
    return this.#play.operator.isAtRest(this.#kindName, this.subject.name);
  }

  #isBusy(): boolean {
    const state = this.#play.operator.statesOf(this.#kindName, this.subject.name).at(-1);
    return state !== 'Pending.Queued' && !this.#isAtRest();
  }

  #hasActor(): boolean {
    const views = [...this.#play.operator.current.objects()];
    return views.some(
      ({ kind, name, phase }) => kind === this.#kindName && name === this.subject.name && phase !== 'Finalized',
    );
  }

  #isHeld(object: KubeObject | undefined): boolean {
    return object?.metadata.finalizers?.includes(finalizerOf(this.#play.kind)) ?? false;
  }

  async #findKept(): Promise<KubeObject> {
    const object = await this.find();
    if (!object) throw new Violation('G1', `${this.subject.name} is gone, although its finalizer should have stayed`);
    return object;
  }

  async #outputs(): Promise<string[]> {
    const { kind, namespace } = this.#play;
    const type = kind.outputs?.type;
    if (!type) return [];
    const found = await Promise.all((this.subject.outputs ?? []).map((name) => namespace.find(type, name)));
    return found.flatMap((output) => (output && !output.metadata.deletionTimestamp ? [output.metadata.name] : []));
  }

  async #setSpec(spec: unknown, variant: Variant | undefined): Promise<void> {
    const { intent } = this.referee;
    // The operator may answer before the API server answers us, so the generation is worked out ahead.
    Object.assign(intent, { variant, generation: intent.generation && intent.generation + 1 });
    try {
      const replacement = [{ op: 'add', path: '/spec', value: spec }];
      const { metadata } = await this.#play.namespace.patch(this.#play.kind, this.subject.name, replacement);
      if (!intent.isDeleted && metadata.generation !== intent.generation) {
        throw new Error(`The fixture's spec ${JSON.stringify(spec)} changes nothing that the API server stores`);
      }
    } catch (error) {
      if (!(intent.isDeleted && isKubeError(error, 'NotFound'))) throw error;
    }
  }

  #explain(): string {
    const states = this.#play.operator.statesOf(this.#kindName, this.subject.name);
    const shown = [...(states.length > SHOWN_STATES ? ['...'] : []), ...states.slice(-SHOWN_STATES)];
    return [
      `Chart of ${this.subject.name}: ${shown.join(' > ')}`,
      `Last seen: ${describeObject(this.#seen.object)}`,
      `Last seen in the provider: ${describeSightings(this.#seen.resources ?? [])}`,
    ].join('\n');
  }
}
