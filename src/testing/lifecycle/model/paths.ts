import { TestModel } from '@xstate/test';
import { fromTransition, type TransitionSnapshot } from 'xstate';
import { adjacencyMapToArray, getAdjacencyMap } from 'xstate/graph';
import { type Edge, coveringPaths } from '../../covering-paths.ts';
import { retryUntilFaultIsMet } from '../fault-missed.ts';
import { lagPlan, type LagPlan } from '../lagging-reads.ts';
import { type Suite, withScenarioRun } from '../scenario-run.ts';
import type { Scenario } from '../scenario.ts';
import { ModelExecutor } from './executor.ts';
import {
  type Capabilities,
  describeEvent,
  eventsIn,
  needsResync,
  next,
  initialState,
  type ModelState,
  type ModelEvent,
} from './model.ts';

const PATH_LENGTH = 8;
const RESYNC_MS = 250;

type Snapshot = TransitionSnapshot<ModelState>;

interface Step {
  readonly before: ModelState;
  readonly event: ModelEvent;
  readonly state: Snapshot;
}

const keyOf = ({ object, resource, holds, blocker }: ModelState): string => [object, resource, holds, blocker].join();
const logicOf = (can: Capabilities) =>
  fromTransition((model: ModelState, event: ModelEvent) => next(model, event, can), initialState);

/** Returns paths that together take every event in every state of the model. */
export function modelPaths(can: Capabilities): Step[][] {
  const adjacency = getAdjacencyMap(logicOf(can), {
    events: ({ context }) => eventsIn(context, can),
    serializeState: ({ context }) => keyOf(context),
  });
  const edges = adjacencyMapToArray(adjacency).map(
    ({ state: { context: before }, event, nextState: state }): Edge<Step> => ({
      from: keyOf(before),
      to: keyOf(state.context),
      label: { before, event, state },
    }),
  );
  // Cover as many edges as possible without resyncs, because a resync would hide a change that the operator missed.
  const withoutResync = edges.filter(({ label }) => !needsResync(label.before, label.event));
  const first = coveringPaths(keyOf(initialState), withoutResync, { length: PATH_LENGTH });
  const taken = new Set(first.flat());
  const rest = coveringPaths(keyOf(initialState), edges, { length: PATH_LENGTH, wanted: (edge) => !taken.has(edge) });
  return [...first, ...rest].map((path) => path.map(({ label }) => label));
}

async function walk(suite: Suite, can: Capabilities, path: readonly Step[], lag: LagPlan): Promise<void> {
  const resyncs = path.some(({ before, event }) => needsResync(before, event));
  const lags = path.some(({ event }) => /lagging/i.test(describeEvent(event)));
  await withScenarioRun(
    suite,
    { ...(resyncs && { resyncMs: RESYNC_MS }), ...(lags && { settleMs: lag.settleMs }) },
    async (run) => {
      const executor = new ModelExecutor(run, lag);
      const remaining = path.values();
      let checked = 0;
      let failure: { readonly error: unknown } | undefined;
      // @xstate/test appends the whole path to an error's message, as JSON. The run lists the steps in words.
      const keepingError = (step: () => Promise<void>): Promise<void> =>
        step().catch((error: unknown) => {
          failure = { error };
          throw new Error('The path ends here');
        });
      const act = (): Promise<void> =>
        keepingError(async () => {
          const step = remaining.next().value;
          if (!step) throw new Error('The path has no further step');
          run.steps.push(describeEvent(step.event));
          await executor.act(step.before, step.event);
        });
      const check = ({ context }: Snapshot): Promise<void> =>
        keepingError(async () => {
          await executor.check(context);
          checked += 1;
        });

      const state = path.at(-1)?.state;
      if (!state) throw new Error('The path is empty');
      const events = Object.fromEntries(path.map(({ event }) => [event.type, act]));
      await new TestModel<Snapshot, ModelEvent, unknown>(logicOf(can))
        .testPath({ state, steps: [...path], weight: path.length }, { events, states: { '*': check } })
        .catch((error: unknown) => Promise.reject(failure ? failure.error : error));
      if (checked !== path.length) throw new Error(`Only ${checked} of ${path.length} steps were checked`);
    },
  );
}

export function modelScenarios(suite: Suite, can: Capabilities): Scenario[] {
  return modelPaths(can).map((path) => ({
    name: path.map(({ event }) => describeEvent(event)).join(' > '),
    steps: path.length,
    run: () => retryUntilFaultIsMet((earlier) => walk(suite, can, path, lagPlan(earlier))),
  }));
}
