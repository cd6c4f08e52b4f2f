import { TestModel } from '@xstate/test';
import { fromTransition, type TransitionSnapshot } from 'xstate';
import { adjacencyMapToArray, getAdjacencyMap } from 'xstate/graph';
import { type Edge, tours } from '../tours.ts';
import { type Bench, perform } from './play.ts';
import type { Scenario } from './scenario.ts';
import { LAG_TIMING, WorldStage } from './world-stage.ts';
import {
  type Abilities,
  describeEvent,
  eventsIn,
  needsResync,
  next,
  unborn,
  type World,
  type WorldEvent,
} from './world.ts';

const PATH_LENGTH = 8;
const RESYNC_MS = 250;

type Snapshot = TransitionSnapshot<World>;

interface Move {
  readonly before: World;
  readonly event: WorldEvent;
  readonly state: Snapshot;
}

const keyOf = ({ object, resource, holds, trouble }: World): string => [object, resource, holds, trouble].join();
const logicOf = (can: Abilities) =>
  fromTransition((world: World, event: WorldEvent) => next(world, event, can), unborn);

/** Paths that together take every event in every state of the world. */
export function worldPaths(can: Abilities): Move[][] {
  const adjacency = getAdjacencyMap(logicOf(can), {
    events: ({ context }) => eventsIn(context, can),
    serializeState: ({ context }) => keyOf(context),
  });
  const edges = adjacencyMapToArray(adjacency).map(
    ({ state: { context: before }, event, nextState: state }): Edge<Move> => ({
      from: keyOf(before),
      to: keyOf(state.context),
      label: { before, event, state },
    }),
  );
  // As much as possible runs without resyncs, which would cover up a change that the operator has missed.
  const prompt = edges.filter(({ label }) => !needsResync(label.before, label.event));
  const first = tours(keyOf(unborn), prompt, { length: PATH_LENGTH });
  const taken = new Set(first.flat());
  const rest = tours(keyOf(unborn), edges, { length: PATH_LENGTH, wanted: (edge) => !taken.has(edge) });
  return [...first, ...rest].map((tour) => tour.map(({ label }) => label));
}

async function walk(bench: Bench, can: Abilities, path: readonly Move[]): Promise<void> {
  const resyncs = path.some(({ before, event }) => needsResync(before, event));
  const lags = path.some(({ event }) => /lagging/i.test(describeEvent(event)));
  await perform(bench, { ...(resyncs && { resyncMs: RESYNC_MS }), ...(lags && LAG_TIMING) }, async (play) => {
    const stage = new WorldStage(play);
    const moves = path.values();
    let judged = 0;
    let failure: { readonly error: unknown } | undefined;
    // @xstate/test appends the whole path to an error's message, as JSON. The play tells it in words.
    const keepingError = (step: () => Promise<void>): Promise<void> =>
      step().catch((error: unknown) => {
        failure = { error };
        throw new Error('The path ends here');
      });
    const act = (): Promise<void> =>
      keepingError(async () => {
        const move = moves.next().value;
        if (!move) throw new Error('The path has no further step');
        play.story.push(describeEvent(move.event));
        await stage.act(move.before, move.event);
      });
    const judge = ({ context }: Snapshot): Promise<void> =>
      keepingError(async () => {
        await stage.judge(context);
        judged += 1;
      });

    const state = path.at(-1)?.state;
    if (!state) throw new Error('The path is empty');
    const events = Object.fromEntries(path.map(({ event }) => [event.type, act]));
    await new TestModel<Snapshot, WorldEvent, unknown>(logicOf(can))
      .testPath({ state, steps: [...path], weight: path.length }, { events, states: { '*': judge } })
      .catch((error: unknown) => Promise.reject(failure ? failure.error : error));
    if (judged !== path.length) throw new Error(`Only ${judged} of ${path.length} steps were judged`);
  });
}

export function worldScenarios(bench: Bench, can: Abilities): Scenario[] {
  return worldPaths(can).map((path) => ({
    name: path.map(({ event }) => describeEvent(event)).join(' > '),
    steps: path.length,
    run: () => walk(bench, can, path),
  }));
}
