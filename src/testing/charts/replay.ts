import assert from 'node:assert/strict';
import { TestModel } from '@xstate/test';
import type { AnyEventObject, AnyMachineSnapshot, AnyStateMachine, InspectionEvent } from 'xstate';
import { createActor, fromPromise, SimulatedClock } from 'xstate';
import type { Edge } from '../covering-paths.ts';
import { type ChartGraph, describePath } from './explore.ts';
import { delayOf, describeTransition, invokesOf } from './structure.ts';

/** Node fires a longer timer at once. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

/** What real actors were seen to do. */
export interface Coverage {
  readonly states: Set<string>;
  readonly transitions: Set<string>;
  paths: number;
  steps: number;
}

interface Deferred {
  readonly resolve: (output: unknown) => void;
  readonly reject: (error: unknown) => void;
}

const mapNames = <Value>(named: object, make: (name: string) => Value): Record<string, Value> =>
  Object.fromEntries(Object.keys(named).map((name) => [name, make(name)]));

type Path = readonly Edge<AnyEventObject>[];

/** A path that is being replayed. */
interface Run {
  readonly path: Path;
  readonly clock: SimulatedClock;
  readonly pending: Map<string, Deferred>;
  /** How many of its steps have begun. */
  position: number;
}

/** Returns the chart with its invoked actors and its timers replaced by ones that the path controls. */
function bind(machine: AnyStateMachine, current: () => Run): AnyStateMachine {
  // The clock counts steps, so that of several timers the one that the path names runs out first.
  const untilItsStep = (name: string) => (args: unknown, params: unknown) => {
    const { path, position, clock } = current();
    const given: unknown = machine.implementations.delays[name];
    const ms: unknown = typeof given === 'function' ? given(args, params) : given;
    assert(typeof ms === 'number' && ms >= 0 && ms <= LONGEST_DELAY_MS, `The delay ${name} is ${String(ms)} ms`);
    const due = path.findIndex(({ label }, index) => index >= position && delayOf(label.type) === name);
    return due === -1 ? LONGEST_DELAY_MS : due + 1 - clock.now();
  };
  const deferred = fromPromise(
    ({ self }) => new Promise((resolve, reject) => current().pending.set(self.id, { resolve, reject })),
  );
  return machine.provide({
    actors: mapNames(machine.implementations.actors, () => deferred),
    delays: mapNames(machine.implementations.delays, untilItsStep),
  });
}

/** Runs each path on a real actor and a simulated clock, and checks that it goes where the graph says. */
export async function replay(
  machine: AnyStateMachine,
  graph: ChartGraph,
  edgePaths: readonly Path[],
  coverage: Coverage,
): Promise<void> {
  const begin = (path: Path): Run => ({ path, clock: new SimulatedClock(), pending: new Map(), position: 0 });
  let run = begin([]);
  const bound = bind(machine, () => run);
  for (const path of edgePaths) {
    run = begin(path);
    await follow(bound, graph, run, coverage);
    coverage.paths += 1;
    coverage.steps += path.length;
  }
}

async function follow(bound: AnyStateMachine, graph: ChartGraph, run: Run, coverage: Coverage): Promise<void> {
  const { path, clock, pending } = run;
  const inspect = (inspected: InspectionEvent): void => {
    if (inspected.type !== '@xstate.microstep') return;
    for (const taken of inspected._transitions) {
      coverage.transitions.add(describeTransition(taken));
      coverage.states.add(taken.source.id);
    }
  };
  const actor = createActor(bound, { input: graph.input, clock, inspect });
  actor.subscribe({ error: () => {} });

  const perform = async ({ event }: { event: AnyEventObject }): Promise<void> => {
    const [, ending, id = ''] = /^xstate\.(done|error)\.actor\.(.+)$/.exec(event.type) ?? [];
    if (event.type === 'xstate.init') return void actor.start();
    run.position += 1;
    if (delayOf(event.type) !== undefined) return clock.set(run.position);
    if (ending === undefined) return actor.send(event);
    const invoke = pending.get(id);
    assert(invoke, `${id} was not invoked`);
    pending.delete(id);
    if (ending === 'done') invoke.resolve(event['output']);
    else invoke.reject(event['error']);
    await Promise.resolve();
  };

  let checked = 0;
  const compare = (expected: AnyMachineSnapshot): void => {
    const actual: AnyMachineSnapshot = actor.getSnapshot();
    if (actual.status === 'error' && expected.status !== 'error') throw actual.error;
    assert.deepEqual([actual.value, actual.status], [expected.value, expected.status]);
    for (const id of invokesOf(actual).keys()) assert(pending.has(id), `The state goes on, although ${id} has ended`);
    for (const node of actual._nodes) coverage.states.add(node.id);
    checked += 1;
  };

  const steps = [{ label: { type: 'xstate.init' }, to: graph.start.key }, ...path].flatMap(({ label, to }) => {
    const state = graph.situations.get(to)?.snapshot;
    return state ? [{ event: label, state }] : [];
  });
  const state = steps.at(-1)?.state ?? graph.start.snapshot;
  // `createTestModel` refuses charts that invoke or wait. The class under it does not.
  const model = new TestModel<AnyMachineSnapshot, AnyEventObject, unknown>(bound, {
    serializeState: ({ value }) => JSON.stringify(value),
  });
  const events = Object.fromEntries(steps.map(({ event }) => [event.type, perform]));
  try {
    await model.testPath({ state, steps, weight: path.length }, { states: { '*': compare }, events });
  } catch (cause) {
    throw new Error(`${bound.id}: a real actor left this path\n${describePath(graph, path.slice(0, run.position))}`, {
      cause,
    });
  } finally {
    actor.stop();
  }
  // @xstate/test passes over a step that it finds no executor or check for.
  assert.deepEqual([run.position, checked], [path.length, path.length + 1]);
}
