/**
 * Adds independent blocks to a kind. Each is read, compared and applied on its own and has its own condition, so one
 * that fails or waits does not stop the others. A failure is reported once the others have nothing left to apply.
 */
import { LRUCache } from 'lru-cache';
import {
  type Change,
  type ConditionState,
  type Connection,
  Failure,
  type Kind,
  type Outputs,
  type Receipt,
  type SpecContext,
  type StatusPart,
} from '../../api/index.ts';
import type { Part, PartObservation } from './part.ts';

/** What a kind's parts are given: its context, and the state that its own `observe` found. */
export type PartContext<Spec, Target, Session, Client, Resource> = SpecContext<Spec, Target, Session, Client> & {
  readonly resource: Resource;
};

/** The parts of a kind, in the order in which they are applied. */
export interface Parts<Ctx> {
  readonly parts: readonly Part<Ctx>[];
  /** The reason on the condition of a part that differs from the spec. `Updating` by default. */
  readonly updatingReason?: string;
  /** Whether a part's failure is about the whole resource, which is gone, say. It then ends the pass at once. */
  readonly concernsAll?: (failure: Failure) => boolean;
}

/** What one pass knows about one part. An unused part has neither `found` nor `failure`. */
interface Outcome<Ctx> {
  readonly part: Part<Ctx>;
  readonly found?: PartObservation<unknown>;
  readonly failure?: Failure;
  readonly changes: readonly Change[];
}

/** The state of a kind with parts. */
export interface PartsState<Resource, Ctx> {
  readonly resource: Resource;
  readonly outcomes: readonly Outcome<Ctx>[];
}

const MAX_UNREADABLE_OBJECTS = 10_000;

const URGENCY = ['retry', 'wait', 'stall'];

/** One failure for all. It is the one that is tried again soonest, and its message names the others too. */
function combined(failures: readonly Failure[]): Failure | undefined {
  const [first, ...others] = failures.toSorted((a, b) => URGENCY.indexOf(a.remedy) - URGENCY.indexOf(b.remedy));
  if (!first || others.length === 0) return first;
  return new Failure(first.remedy, [first, ...others].map(({ message }) => message).join(' '), first.options);
}

function conditionOf<Ctx>({ part, found, failure, changes }: Outcome<Ctx>, updating: string): ConditionState {
  if (failure) return { status: false, reason: failure.options.reason ?? 'ProviderError', message: failure.message };
  if (changes.length > 0) {
    return { status: false, reason: updating, message: `The provider differs from spec.${part.field}.` };
  }
  return { status: !found?.waiting, ...found?.waiting };
}

function merged(parts: readonly (StatusPart | undefined)[]): StatusPart {
  return {
    fields: Object.assign({}, ...parts.map((part) => part?.fields)),
    conditions: Object.assign({}, ...parts.map((part) => part?.conditions)),
  };
}

/** The kind with its parts. They are applied once the resource exists, and go with it when it is deleted. */
export function withParts<Spec, Target, Settings, Session, Client extends Connection, State>(
  kind: Kind<Spec, Target, Settings, Session, Client, State>,
  options: Parts<PartContext<Spec, Target, Session, Client, Exclude<State, undefined>>>,
): Kind<Spec, Target, Settings, Session, Client> {
  type Resource = Exclude<State, undefined>;
  type Ctx = PartContext<Spec, Target, Session, Client, Resource>;
  const { parts, updatingReason = 'Updating', concernsAll } = options;
  const { signature, outputs, owns, conventions } = kind;
  /** The status of each object whose last `observe` threw a part's failure, since `status` is not called after that. */
  const unreadable = new LRUCache<string, StatusPart>({ maxSize: MAX_UNREADABLE_OBJECTS, sizeCalculation: () => 1 });

  /** Gives a part's failure the part's condition. Anything else is thrown again. */
  function failureOf({ condition, failedReason }: Part<Ctx>, error: unknown): Failure {
    if (!(error instanceof Failure) || concernsAll?.(error)) throw error;
    const { options: given } = error;
    const label = { reason: given.reason ?? failedReason, condition: given.condition ?? condition };
    return new Failure(error.remedy, error.message, { ...given, ...label });
  }

  async function observePart(part: Part<Ctx>, context: Ctx): Promise<Outcome<Ctx>> {
    if (!part.isWanted(context) && !context.applied.some((entry) => part.owns?.(entry))) return { part, changes: [] };
    try {
      const found = await part.observe(context);
      return { part, found, changes: part.diff(context, found.state) };
    } catch (error) {
      return { part, failure: failureOf(part, error), changes: [] };
    }
  }

  async function applyParts(context: Ctx, outcomes: readonly Outcome<Ctx>[], own: Receipt | void): Promise<Receipt> {
    const receipts = [own ?? {}];
    const failures = [];
    for (const { part, found, changes } of outcomes) {
      if (!found || changes.length === 0) continue;
      try {
        receipts.push((await part.apply(context, found.state, changes)) ?? {});
      } catch (error) {
        failures.push(failureOf(part, error));
      }
    }
    // Throwing would lose the receipts, and with them that a one-off call was made. The next update reports the failure.
    const failure = combined(failures);
    if (failure && receipts.every(({ id, notes }) => id === undefined && notes === undefined)) throw failure;
    return {
      id: own?.id,
      notes: Object.assign({}, ...outcomes.map(({ found }) => found?.notes), ...receipts.map(({ notes }) => notes)),
      partial: failure !== undefined || receipts.some(({ partial }) => partial),
    };
  }

  function statusOf(
    context: SpecContext<Spec, Target, Session, Client>,
    { resource, outcomes }: PartsState<Resource, Ctx>,
  ): StatusPart {
    const partContext = { ...context, resource };
    const ofParts = outcomes.flatMap((outcome) => {
      const { part, found, failure, changes } = outcome;
      const isShown = part.isWanted(context) || failure !== undefined || changes.length > 0;
      const conditions = { [part.condition]: isShown ? conditionOf(outcome, updatingReason) : undefined };
      return [{ conditions }, failure ? undefined : part.status?.(partContext, found?.state)];
    });
    return merged([kind.status?.(context, resource, kind.diff(context, resource)), ...ofParts]);
  }

  const ofResource = (
    declared: Outputs<SpecContext<Spec, Target, Session, Client>, Resource, Session>,
  ): Outputs<SpecContext<Spec, Target, Session, Client>, PartsState<Resource, Ctx>, Session> => ({
    ...declared,
    wanted: (context, { resource }) => declared.wanted(context, resource),
  });

  const whole: Kind<Spec, Target, Settings, Session, Client, PartsState<Resource, Ctx>> = {
    ...kind,
    async observe(context) {
      const observation = await kind.observe(context);
      if (!observation.exists) return observation;
      const { state: resource, busy, owner } = observation;
      const { spec } = context;
      if (!isDefined(resource)) throw new TypeError(`${kind.type.kind} has parts, so its observe must give a state`);
      if (spec === undefined || busy || typeof owner === 'object') {
        return { ...observation, state: { resource, outcomes: [] } };
      }
      const partContext = { ...context, spec, resource };
      const outcomes = await Promise.all(parts.map((part) => observePart(part, partContext)));
      const found = outcomes.flatMap((outcome) => outcome.found ?? []);
      // Failing and waiting come last, so that neither blocks an edit that would end it.
      const isApplied =
        [kind.diff(partContext, resource), ...outcomes.map(({ changes }) => changes)].flat().length === 0;
      const failure = combined(outcomes.flatMap((outcome) => outcome.failure ?? []));
      if (isApplied && failure) {
        // Without a record, it is not yet decided that the resource is this object's to describe.
        if (context.held) unreadable.set(context.metadata.uid, statusOf(partContext, { resource, outcomes }));
        throw failure;
      }
      const waiting = isApplied ? found.find((each) => each.waiting)?.waiting : undefined;
      const rechecks = [observation, ...found].flatMap(({ recheckMs }) => recheckMs ?? []);
      return {
        ...observation,
        state: { resource, outcomes },
        notes: Object.assign({}, observation.notes, ...found.map(({ notes }) => notes)),
        busy: waiting && { activity: 'updating', ...waiting },
        recheckMs: rechecks.length > 0 ? Math.min(...rechecks) : undefined,
      };
    },
    diff: (context, { resource, outcomes }) => [
      ...kind.diff(context, resource),
      ...outcomes.flatMap(({ changes }) => changes),
    ],
    async update(context, { resource, outcomes }) {
      const changes = kind.diff(context, resource);
      const own = changes.length > 0 ? await kind.update(context, resource, changes) : undefined;
      return applyParts({ ...context, resource }, outcomes, own);
    },
    delete: (context, { resource }) => kind.delete(context, resource),
    objection: (context, { resource }, deletion) => kind.objection?.(context, resource, deletion),
    signature: signature && { ...signature, found: ({ resource }) => signature.found(resource) },
    outputs: outputs && ofResource(outputs),
    owns: owns?.map(ofResource),
    entries: (context, state) => [
      ...(kind.entries?.(context, state?.resource) ?? []),
      ...(state?.outcomes ?? []).flatMap(({ part, found }) =>
        state && found ? (part.entries?.({ ...context, resource: state.resource }, found.state) ?? []) : [],
      ),
    ],
    inheritedEntries: (object) => [kind, ...parts].flatMap((each) => each.inheritedEntries?.(object) ?? []),
    status: statusOf,
    conventions: {
      ...conventions,
      status(report, object) {
        const { condition, reason, ownReason = reason, message } = report;
        const failed = parts.find((part) => part.condition === condition);
        const ofParts = failed && (report.failed === 'observe' ? unreadable.get(object.metadata.uid) : undefined);
        const conditions = failed && { [failed.condition]: { status: false, reason: ownReason, message } };
        return merged([ofParts, { conditions }, conventions?.status?.(report, object)]);
      },
    },
  };
  return whole;
}

function isDefined<Value>(value: Value): value is Exclude<Value, undefined> {
  return value !== undefined;
}
