import type {
  AnyActorScope,
  AnyEventObject,
  AnyMachineSnapshot,
  AnyStateMachine,
  ExecutableActionObject,
} from 'xstate';
import { fromTransition, initialTransition } from 'xstate';
import { adjacencyMapToArray, getAdjacencyMap } from 'xstate/graph';
import { z } from 'zod';
import { messageOf } from '../../kubernetes/errors.ts';
import { type Edge, shortestPaths } from '../covering-paths.ts';
import type { ChartProfile, ChartStep } from './profile.ts';
import { delayOf, describeEvent, describeTransition, eventsIn, invokesOf } from './structure.ts';

const MAX_STEPS = 500_000;

/** A state of the chart, with what the rules remember of the path that led to it. */
export interface Situation {
  readonly key: string;
  readonly snapshot: AnyMachineSnapshot;
  readonly memories: readonly unknown[];
  /** The message of the rule that the last step broke, if it broke one. */
  readonly broken?: string | undefined;
  /** The transitions that the step which led here took. */
  readonly taken?: readonly string[];
}

export interface ChartEdge extends Edge<AnyEventObject> {
  /** This key is equal for edges that take the same transitions on the same event. */
  readonly move: string;
}

/** Every situation that one input can lead to. */
export interface ChartGraph {
  readonly input: unknown;
  readonly start: Situation;
  readonly situations: ReadonlyMap<string, Situation>;
  readonly edges: readonly ChartEdge[];
}

const spawned = z.object({ id: z.string() });

function stepOf(
  before: AnyMachineSnapshot | undefined,
  event: AnyEventObject,
  [snapshot, actions]: readonly [AnyMachineSnapshot, readonly ExecutableActionObject[]],
): ChartStep {
  const [, ending, endedId = ''] = /^xstate\.(done|error)\.actor\.(.+)$/.exec(event.type) ?? [];
  const wereRunning = before ? invokesOf(before) : new Map<string, string>();
  const running = invokesOf(snapshot);
  const startedIds = actions.flatMap(({ type, params }) =>
    type === 'xstate.spawnChild' ? [spawned.parse(params).id] : [],
  );
  const actor = wereRunning.get(endedId) ?? endedId;
  return {
    event,
    snapshot,
    done: ending === 'done' ? { actor, output: event['output'] } : undefined,
    failed: ending === 'error' ? { actor, error: event['error'] } : undefined,
    waited: delayOf(event.type),
    started: startedIds.flatMap((id) => running.get(id) ?? []),
    abandoned: [...wereRunning].flatMap(([id, name]) =>
      id !== endedId && (!running.has(id) || startedIds.includes(id)) ? [name] : [],
    ),
    actions: actions.map(({ type }) => type).filter((type) => !type.startsWith('xstate.')),
  };
}

function situationAfter(step: ChartStep, remembered: readonly unknown[], profile: ChartProfile): Situation {
  const { snapshot } = step;
  const isRethrown = profile.rethrows && step.failed;
  let broken = snapshot.status === 'error' && !isRethrown ? `The chart fails: ${messageOf(snapshot.error)}` : undefined;
  const memories = (profile.rules ?? []).map((rule, index) => {
    try {
      return rule.next(remembered[index], step);
    } catch (error) {
      broken ??= `Broken: ${rule.name}. ${messageOf(error)}`;
      return remembered[index];
    }
  });
  const context: unknown = profile.distinguish && !broken ? profile.distinguish(snapshot.context) : snapshot.context;
  return {
    snapshot,
    memories,
    broken,
    key: JSON.stringify([snapshot.value, snapshot.status, context, memories, broken]),
  };
}

export function describePath(graph: ChartGraph, path: readonly Edge<AnyEventObject>[]): string {
  const stateAt = (key: string): string => JSON.stringify(graph.situations.get(key)?.snapshot.value);
  const steps = path.map(({ label, to }) => `  ${describeEvent(label)} -> ${stateAt(to)}`);
  return [`  input ${JSON.stringify(graph.input)} -> ${stateAt(graph.start.key)}`, ...steps].join('\n');
}

/**
 * Follows every event in every situation, with the chart's own guards. Throws with a shortest path that breaks a rule.
 * It stops at `known` situations, which another input has led to.
 */
export function explore(
  machine: AnyStateMachine,
  profile: ChartProfile,
  input: unknown,
  known: ReadonlySet<string>,
): ChartGraph {
  const first = stepOf(undefined, { type: 'xstate.init', input }, initialTransition(machine, input));
  const start = situationAfter(first, profile.rules?.map((rule) => rule.initial) ?? [], profile);
  let steps = 0;
  const watched = fromTransition(({ snapshot, memories }: Situation, event: AnyEventObject, scope) => {
    if ((steps += 1) > (profile.mostSteps ?? MAX_STEPS)) {
      throw new Error(`${machine.id} has no end of situations: cap its counters in \`distinguish\``);
    }
    // XState's own `transition` makes a new actor system at each call, which is most of its cost.
    const actions: ExecutableActionObject[] = [];
    const recordingScope: AnyActorScope = { ...scope, actionExecutor: (action) => void actions.push(action) };
    const taken: string[] = [];
    const inspection = scope.system.inspect((inspected) => {
      if (inspected.type === '@xstate.microstep') taken.push(...inspected._transitions.map(describeTransition));
    });
    const next: AnyMachineSnapshot = machine.transition(snapshot, event, recordingScope);
    inspection.unsubscribe();
    return { ...situationAfter(stepOf(snapshot, event, [next, actions]), memories, profile), taken };
  }, start);
  const adjacency = getAdjacencyMap(watched, {
    events: ({ context }) => (context.broken || known.has(context.key) ? [] : eventsIn(context.snapshot, profile)),
    serializeState: ({ context }) => context.key,
    serializeEvent: describeEvent,
  });

  const situations = new Map(Object.values(adjacency).map(({ state: { context } }) => [context.key, context]));
  const edges = adjacencyMapToArray(adjacency).map(({ state, event, nextState }) => ({
    from: state.context.key,
    label: event,
    to: nextState.context.key,
    move: JSON.stringify([state.context.snapshot.value, describeEvent(event), nextState.context.taken]),
  }));
  const graph = { input, start, situations, edges };
  const bad = [...situations.values()].find(({ broken }) => broken) ?? findDeadEnd(graph, profile, known);
  if (!bad) return graph;
  const path = describePath(graph, shortestPaths(start.key, edges)(bad.key));
  throw new Error(`${machine.id}: ${bad.broken ?? 'No way leads from here to rest or to an end.'}\n${path}`);
}

function findDeadEnd(
  { situations, edges }: ChartGraph,
  { restsIn = [] }: ChartProfile,
  known: ReadonlySet<string>,
): Situation | undefined {
  const isRest = ({ key, snapshot }: Situation): boolean =>
    known.has(key) || snapshot.status !== 'active' || restsIn.some((state) => snapshot.matches(state));
  const sources = new Map<string, string[]>([...situations.keys()].map((key) => [key, []]));
  for (const { from, to, label } of edges) {
    // A chart that fails does not count as having come to rest.
    if (situations.get(to)?.snapshot.status !== 'error' || !label.type.startsWith('xstate.error'))
      sources.get(to)?.push(from);
  }
  const canRest = new Set([...situations.values()].filter(isRest).map(({ key }) => key));
  for (const key of canRest) for (const source of sources.get(key) ?? []) canRest.add(source);
  return [...situations.values()].find(({ key }) => !canRest.has(key));
}
