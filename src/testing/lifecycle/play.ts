import { inspect } from 'node:util';
import { messageOf } from '../../kubernetes/errors.ts';
import { secrets } from '../../kubernetes/resources.ts';
import type { Kind } from '../../api/kind.ts';
import type { Timing } from '../../runtime/options.ts';
import { describeCall } from '../harness/calls.ts';
import type { TestCluster } from '../harness/cluster.ts';
import type { TestNamespace } from '../harness/namespace.ts';
import { describeObject, isReady, type Manifest, typeOf } from '../harness/objects.ts';
import type { TestOperator } from '../harness/operator.ts';
import { TimedOut, until } from '../harness/until.ts';
import type { Fixture, Stage } from './fixture.ts';
import { frozen } from './sightings.ts';
import { type Guarantee, Violation } from './violation.ts';

/** One kind under test, on a cluster that has its CRDs. */
export interface Bench {
  readonly cluster: TestCluster;
  readonly kind: Kind;
  readonly fixture: Fixture;
}

export const NEVER_MS = 3_600_000;
/** The longest that a probe which asks a server is put off while the operator shows no sign of life. */
const REFRESH_MS = 250;

const TELLING_LENGTH = 16;

/** No resync unless a scenario asks for it, since it would cover up a lost event. No write depends on timing. */
const timing: Partial<Timing> = { resyncMs: NEVER_MS, lingerMs: NEVER_MS };

export const kindsOf = ({ kind, fixture }: Omit<Bench, 'cluster'>): Kind[] => [
  ...new Set([kind, ...(fixture.kinds ?? [])]),
];

/** One scenario as it runs: a namespace, an operator, and the first thing that went wrong. */
export class Play {
  readonly kind: Kind;
  readonly namespace: TestNamespace;
  readonly stage: Stage;
  readonly operator: TestOperator;
  /** What has been done so far, in words. */
  readonly story: string[] = [];
  /** Each adds lines to the message of a failure. */
  readonly witnesses: ((message: string) => string)[] = [];
  readonly #kinds: readonly Kind[];
  #failure: { readonly error: unknown } | undefined;
  #bystanders: string | undefined;
  #watchesBystanders = true;
  /** The status of the fixture's object that is being waited for. */
  #awaited = '';

  constructor(bench: Bench, namespace: TestNamespace, stage: Stage, pace: Partial<Timing>) {
    this.kind = bench.kind;
    this.namespace = namespace;
    this.stage = stage;
    this.#kinds = kindsOf(bench);
    this.operator = namespace.operator({
      kinds: this.#kinds,
      // Adoption would cover up an operator that has forgotten what it made.
      adoption: 'explicit',
      ...stage.operator,
      timing: { ...timing, ...pace, ...stage.operator?.timing },
    });
  }

  readonly fail = (error: unknown): void => {
    this.#failure ??= { error };
  };

  throwIfFailed(): void {
    if (this.#failure) throw this.#failure.error;
  }

  /** Starts the operator, and waits until what is given is Ready. */
  async begin({ withDependency = true } = {}): Promise<void> {
    const { given = [], dependency } = this.stage;
    const manifests = dependency && withDependency ? [...given, dependency] : given;
    await Promise.all(manifests.map((manifest) => this.namespace.create(manifest)));
    await this.operator.start();
    for (const manifest of manifests) await this.#untilUsable(manifest);
    if (withDependency) await this.judgeBystanders();
  }

  async supplyDependency(): Promise<void> {
    const { dependency } = this.stage;
    if (!dependency) return;
    await this.namespace.create(dependency);
    await this.#untilUsable(dependency);
  }

  /** Waits for something that a guarantee promises. Ends at once when anything else has gone wrong. */
  async until(guarantee: Guarantee, what: string, probe: () => unknown): Promise<void> {
    const guarded = async (): Promise<unknown> => {
      this.throwIfFailed();
      return probe();
    };
    try {
      await until(what, guarded);
    } catch (error) {
      this.fail(error instanceof TimedOut ? new Violation(guarantee, error.message) : error);
    }
    this.throwIfFailed();
  }

  /** Like `until`, for a probe that asks a server: it is asked only when the operator has done something. */
  untilSeen(guarantee: Guarantee, what: string, probe: () => Promise<unknown>): Promise<void> {
    const { calls, activity } = this.operator;
    let asked = { after: -1, at: 0 };
    return this.until(guarantee, what, () => {
      const progress = calls.length + activity.length;
      const isDue = performance.now() - asked.at > REFRESH_MS;
      if (!isDue && (progress === asked.after || this.isWriting())) return false;
      asked = { after: this.isWriting() ? -1 : progress, at: performance.now() };
      return probe();
    });
  }

  /** Waits until no write is under way, so that the referee has judged them all. */
  untilJudged(): Promise<void> {
    return this.until('G8', 'the writes under way to end', () => !this.isWriting());
  }

  /** What is others' may go with a dependency that is deleted. */
  releaseBystanders(): void {
    this.#watchesBystanders = false;
  }

  /** The first look is what later ones must equal. */
  async judgeBystanders(): Promise<void> {
    if (!this.stage.bystanders || !this.#watchesBystanders) return;
    const now = JSON.stringify(frozen(await this.stage.bystanders()));
    this.#bystanders ??= now;
    if (now !== this.#bystanders) throw new Violation('G3', `what is others' was ${this.#bystanders}, and is ${now}`);
  }

  judgeSecrecy(): void {
    const { operator } = this;
    const written = operator.writes().filter((call) => call.to === 'kubernetes' && call.kind !== secrets.kind);
    const places = {
      'the log': operator.logs.join('\n'),
      'a write to Kubernetes': JSON.stringify(written.map(({ body }) => body)),
      'the activity feed': JSON.stringify(operator.activity),
      "the dashboard's view": JSON.stringify(operator.isRunning ? [...operator.current.objects()] : []),
    };
    for (const [index, credential] of (this.stage.credentials ?? []).entries()) {
      // A message that was shortened before it was cleaned shows a credential's beginning.
      const beginning = credential.slice(0, TELLING_LENGTH);
      const forms = [beginning, JSON.stringify(credential).slice(1, -1), Buffer.from(credential).toString('base64')];
      const place = Object.entries(places).find(([, text]) => forms.some((form) => text.includes(form)))?.[0];
      if (place !== undefined) throw new Violation('G10', `credential number ${index + 1} shows in ${place}`);
    }
  }

  explain(message: string): string {
    const underWay = this.operator.writes().filter(({ outcome }) => outcome === 'sent');
    return [
      `Path: ${this.story.join(' > ')}`,
      this.#awaited,
      ...this.witnesses.map((witness) => witness(message)),
      ...underWay.map((call) => `Under way: ${describeCall(call)}`),
      this.operator.explain(),
    ].join('\n');
  }

  isWriting(): boolean {
    return this.operator.calls.some(({ write, outcome }) => write && outcome === 'sent');
  }

  async #untilUsable({ kind, name }: Manifest): Promise<void> {
    const type = typeOf(kind);
    if (!this.#kinds.some((running) => running.type.kind === type.kind)) return;
    await this.untilSeen('G8', `the ${type.kind} ${name} of the fixture to be Ready`, async () => {
      const object = await this.namespace.find(kind, name);
      this.#awaited = describeObject(object);
      return isReady(object);
    });
    this.#awaited = '';
  }
}

/** Runs a scenario in a namespace of its own. A failure tells the path that led to it. */
export function perform<Result>(
  bench: Bench,
  pace: Partial<Timing>,
  scenario: (play: Play) => Promise<Result>,
): Promise<Result> {
  return bench.cluster.inNamespace(async (namespace) => {
    const stage = await bench.fixture.stage(namespace);
    const play = new Play(bench, namespace, stage, pace);
    try {
      const result = await scenario(play);
      play.throwIfFailed();
      await play.judgeBystanders();
      play.judgeSecrecy();
      return result;
    } catch (thrown) {
      const error = thrown instanceof Error ? thrown : new Error(inspect(thrown));
      throw Object.assign(error, {
        message: `${messageOf(error)}\n${play.explain(error.message).replaceAll(/\n+/g, '\n')}`,
      });
    } finally {
      await namespace.close();
      await stage.close?.();
    }
  });
}
