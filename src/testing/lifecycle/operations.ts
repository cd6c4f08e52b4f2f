import { z } from 'zod';
import type { KubeObject, WatchEvent } from '../../kubernetes/types.ts';
import type { Call, Match } from '../harness/calls.ts';
import { statusOf } from '../harness/objects.ts';
import { Part } from './part.ts';
import { type Bench, perform, type Play } from './play.ts';
import type { Abilities } from './world.ts';

const ATTEMPTS = 3;

/** `repair` is the update that drift leads to. */
export type Operation = 'create' | 'update' | 'repair' | 'delete';

/** What an operation does when nothing goes wrong. */
export interface Recording {
  readonly operation: Operation;
  readonly writes: readonly Call[];
  /** Those of the object under test. */
  readonly events: readonly WatchEvent[];
  /** The outline of the object at the end. */
  readonly outline: string;
}

export function operationsOf(can: Abilities): Operation[] {
  const all = { create: true, update: can.edit, repair: can.drift, delete: true };
  return (['create', 'update', 'repair', 'delete'] as const).filter((operation) => all[operation]);
}

/** Brings a play to where the operation starts. */
export async function prepare(play: Play, operation: Operation): Promise<Part> {
  const part = new Part(play);
  await play.begin();
  if (operation !== 'create') {
    play.story.push('apply');
    await part.apply();
    await part.expectReady();
    await part.untilUpToDate();
  }
  play.story.push(operation);
  return part;
}

export async function trigger(part: Part, operation: Operation): Promise<void> {
  if (operation === 'create') return part.apply();
  if (operation === 'update') return part.edit();
  if (operation === 'delete') return part.delete();
  await part.disturb('drift');
  return part.nudge();
}

/** Writes keep their order within a lane. Names and ids differ from run to run, and lanes may overtake one another. */
function laneOf(call: Call): string {
  return call.to === 'provider' ? 'provider' : `${call.verb} ${call.kind}${call.subresource ? '/status' : ''}`;
}

/** Finds a recorded write again in another run: it is the one that matches after `skip` others have. */
export function placeOf({ writes }: Recording, index: number, part: Part): { match: Match; skip: number } {
  const lanes = writes.map(laneOf);
  return {
    match: (call) => call.write && part.concerns(call) && laneOf(call) === lanes[index],
    skip: lanes.slice(0, index).filter((lane) => lane === lanes[index]).length,
  };
}

/** Only the latest status is ever written, so a run may do without any but the first. */
export function mayNotRecur({ writes }: Recording, index: number): boolean {
  const lanes = writes.map(laneOf);
  const lane = lanes[index] ?? '';
  return lane.endsWith('/status') && lanes.indexOf(lane) < index;
}

/** Repeats a run that came to a good end before the moment that it was to disturb. */
export async function insist(attempt: () => Promise<boolean>, isOptional: boolean): Promise<void> {
  for (let tries = 0; tries < ATTEMPTS; tries++) if (await attempt()) return;
  if (!isOptional) throw new Error(`${ATTEMPTS} runs ended before this moment, which the recorded run had`);
}

export function isOver(part: Part, { outline }: Recording): Promise<boolean> {
  return outline === 'gone' ? part.isReleased() : part.isConverged();
}

const recordSchema = z.looseObject({});

/** What two objects that had the same history have in common, whatever their names, ids and times. */
function outlineOf(object: KubeObject | undefined): string {
  if (!object) return 'gone';
  const { annotations = {}, finalizers } = object.metadata;
  const { 'stateward.dev/record': record = '{}', 'stateward.dev/reconcile-at': _, ...others } = annotations;
  const { conditions, ...fields } = statusOf(object);
  return JSON.stringify({
    finalizers,
    annotations: Object.keys(others).toSorted(),
    // A missing id or list of entries would show only later, at a deletion or an edit.
    record: Object.keys(recordSchema.parse(JSON.parse(record)))
      .filter((key) => key === 'id' || key === 'applied' || key === 'name')
      .toSorted(),
    phase: fields.phase,
    status: Object.keys(fields).toSorted(),
    conditions: conditions?.map(({ type, status, reason }) => `${type}=${status} ${reason ?? ''}`).toSorted(),
  });
}

/** Waits for the end that the recording had. */
export async function expectEnd(play: Play, part: Part, { outline }: Pick<Recording, 'outline'>): Promise<void> {
  await (outline === 'gone' ? part.expectGone() : part.expectReady());
  let found = '';
  play.witnesses.push(() => `Outline: ${found}`);
  await play.untilSeen('G8', `the object to end as it does without faults: ${outline}`, async () => {
    found = outlineOf(await part.find());
    return found === outline;
  });
}

export function record(bench: Bench, operation: Operation): Promise<Recording> {
  return perform(bench, {}, async (play) => {
    const part = await prepare(play, operation);
    const events: WatchEvent[] = [];
    const stopListening = play.operator.watches.tamper((event) => {
      if (part.isIt(event.object)) events.push(event);
      return [event];
    });
    const mark = play.operator.mark();
    await trigger(part, operation);
    await (operation === 'delete' ? part.expectGone() : part.expectReady());
    if (operation !== 'delete') await part.untilUpToDate();
    stopListening();
    // A write that lost a race is sent again, and in another run may win.
    const writes = play.operator.writes(mark).filter((call) => part.concerns(call) && call.outcome !== 'failed');
    if (operation !== 'delete') await part.expectQuiet();
    return { operation, writes, events, outline: outlineOf(await part.find()) };
  });
}
