import type { Change } from '../../api/observation.ts';
import type { Entry } from '../../runtime/cache/entry.ts';
import { topic } from '../../runtime/cache/topics.ts';
import { HIDDEN } from '../../runtime/conceal.ts';
import { defaultInstallation } from '../../runtime/installation.ts';
import { isFields, isList } from '../../api/json.ts';
import { unacknowledged } from '../../runtime/object/policy.ts';
import { assertAllListed, openWorld } from '../../runtime/onlooker.ts';
import type { OperatorOptions } from '../../runtime/options.ts';
import { marksAt } from '../../runtime/schema.ts';
import type { World } from '../../runtime/world.ts';
import { type OutputWrite, type Placed, Rehearsal } from './rehearsal.ts';
import { type Action, type Outcome, rehearse } from './rehearse.ts';

const OBJECTS_AT_ONCE = 64;

/** What the operator would do for one object. It holds no credential. */
export interface PlannedObject {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  /** `file:line`, for an object from a manifest. */
  readonly source?: string | undefined;
  readonly action: Action;
  readonly adopts: boolean;
  readonly reason?: string | undefined;
  readonly message?: string | undefined;
  readonly changes: readonly Change[];
  /** Fields of the spec that are mistyped or not implemented, and not acknowledged. */
  readonly unapplied: readonly string[];
  readonly outputs: readonly OutputWrite[];
}

/** What the operator would do for the cluster's objects, or for `manifests` once they are applied. Changes nothing. */
export async function makePlan(options: OperatorOptions, manifests?: readonly Placed[]): Promise<PlannedObject[]> {
  const types = options.kinds.map(({ type }) => type);
  const rehearsal = new Rehearsal(options.kube, types, manifests ?? []);
  const { world, synced } = openWorld({ ...options, kube: rehearsal, timing: { ...options.timing, settleMs: 0 } });
  const work = async (): Promise<PlannedObject[]> => {
    await synced;
    assertAllListed(world);
    world.installation ??= await defaultInstallation(world);
    // Its writes go to the rehearsal alone.
    world.isLeader = () => true;
    const sources = new Map(
      manifests?.map((it) => [topic.object(it.object.kind, it.namespace, it.object.metadata.name), it.source]),
    );
    const asked = [...world.cache.all()].filter((entry) => (manifests ? sources.has(entry.key) : entry.managed));
    const outcomes = await rehearseAll(
      world,
      asked.filter(({ managed }) => managed),
    );
    return asked
      .toSorted((a, b) => types.indexOf(a.kind.type) - types.indexOf(b.kind.type) || (a.key < b.key ? -1 : 1))
      .map((entry) => ({ ...describe(entry, outcomes, rehearsal), source: sources.get(entry.key) }));
  };
  try {
    return await Promise.race([work(), rehearsal.failed]);
  } finally {
    world.close();
  }
}

/** Objects that wait are tried again, after what they wait for, until nothing more comes of it. */
async function rehearseAll(world: World, asked: readonly Entry[]): Promise<Map<string, Outcome>> {
  const outcomes = new Map<string, Outcome>();
  const known = new Set(asked);
  for (let round = asked, progressed = true; progressed && round.length > 0;) {
    progressed = false;
    const queue = round.values();
    const next: Entry[] = [];
    const drain = async (): Promise<void> => {
      for (const entry of queue) {
        const [earlier, outcome] = [outcomes.get(entry.key), await rehearse(world, entry)];
        outcomes.set(entry.key, { ...outcome, adopts: outcome.adopts || earlier?.adopts === true });
        progressed ||= outcome.action !== earlier?.action;
        if (outcome.action !== 'wait' && !(outcome.action === 'create' && outcome.cause)) continue;
        const { aim, kind } = entry;
        const namesakes = aim.valid ? world.cache.under(topic.namesakes(kind.type.kind, aim.value.name)) : [];
        for (const other of [...outcome.references.map((key) => world.cache.withKey(key)), ...namesakes]) {
          if (!other || known.has(other)) continue;
          known.add(other);
          next.unshift(other);
          progressed = true;
        }
        next.push(entry);
      }
    };
    await Promise.all(Array.from({ length: OBJECTS_AT_ONCE }, drain));
    round = next;
  }
  return outcomes;
}

/** It waits only for objects that would be created, so it would be created after them. */
function followsCreate(key: string, outcomes: ReadonlyMap<string, Outcome>, path: readonly string[] = []): boolean {
  const outcome = outcomes.get(key);
  if (outcome?.action !== 'wait' || path.includes(key)) return outcome?.action === 'create';
  const unusable = outcome.references.filter((other) => !outcomes.get(other)?.usable);
  return unusable.length > 0 && unusable.every((other) => followsCreate(other, outcomes, [...path, key]));
}

function describe(entry: Entry, outcomes: ReadonlyMap<string, Outcome>, rehearsal: Rehearsal): PlannedObject {
  const { namespace, name } = entry.metadata;
  const named = { kind: entry.kind.type.kind, namespace, name };
  const outcome = entry.managed ? outcomes.get(entry.key) : undefined;
  if (!outcome) {
    const message = 'It is outside --namespace or --selector, or belongs to another operator.';
    return {
      ...named,
      action: 'skip',
      adopts: false,
      reason: 'NotManaged',
      message,
      changes: [],
      unapplied: [],
      outputs: [],
    };
  }
  const { adopts, cause } = outcome;
  const action =
    !entry.deleting && !entry.record && !entry.kind.referenceOnly && followsCreate(entry.key, outcomes)
      ? 'create'
      : outcome.action;
  return {
    ...named,
    action: action === 'none' && adopts ? 'adopt' : action,
    adopts,
    reason: cause?.ownReason ?? cause?.reason,
    message: cause?.message,
    changes: action === 'create' ? leavesOf(entry, entry.object.spec, '') : outcome.changes,
    unapplied: entry.deleting || action === 'skip' ? [] : unappliedIn(entry),
    outputs: rehearsal.outputWrites.get(outcome.signal) ?? [],
  };
}

const unappliedIn = ({ object, survey }: Entry): string[] =>
  survey.unsupported.filter((field) => unacknowledged(object, [field]));

/** Each field that a spec sets, as a change from nothing. */
function leavesOf(entry: Entry, value: unknown, field: string): Change[] {
  const marks = marksAt(entry.kind.spec, field);
  // What an unimplemented field holds is not known, and it is not applied.
  if (value === undefined || marks.unsupported || entry.survey.unsupported.includes(field.replaceAll(/\[\d+\]/g, '')))
    return [];
  if (marks.sensitive) return [{ field, from: undefined, to: HIDDEN }];
  if (isFields(value)) {
    return Object.entries(value).flatMap(([key, item]) =>
      leavesOf(entry, item, field === '' ? key : `${field}.${key}`),
    );
  }
  if (isList(value) && value.some(isFields))
    return value.flatMap((item, index) => leavesOf(entry, item, `${field}[${index}]`));
  return [{ field, from: undefined, to: value }];
}
