import type { AnyEventObject, AnyStateMachine } from 'xstate';
import { type Edge, coveringPaths } from '../covering-paths.ts';
import { explore } from './explore.ts';
import type { ChartProfile } from './profile.ts';
import { type Coverage, replay } from './replay.ts';
import { describeTransition, statesOf, transitionsOf } from './structure.ts';

const PATH_LENGTH = 40;

/** How much of a chart `checkChart` has covered. */
export interface ChartReport {
  readonly states: number;
  readonly transitions: number;
  /** Combinations of a state, a context and what the rules remember. The rules hold in each. */
  readonly situations: number;
  /** The number of paths that were replayed on a real actor. */
  readonly paths: number;
  readonly steps: number;
}

/**
 * Checks the profile's rules on every path through a chart, and replays paths that take every event in every
 * state. Rejects if a rule is broken, a state is a dead end or cannot be reached, or a transition is never taken.
 */
export async function checkChart(machine: AnyStateMachine, profile: ChartProfile = {}): Promise<ChartReport> {
  const coverage: Coverage = { states: new Set(), transitions: new Set(), paths: 0, steps: 0 };
  const chosen = new Set<string>();
  const known = new Set<string>();
  for (const input of profile.inputs ?? [undefined]) {
    const graph = explore(machine, profile, input, known);
    const wanted = new Set<Edge<AnyEventObject>>(
      graph.edges.filter(({ move }) => !chosen.has(move) && chosen.add(move)),
    );
    const edgePaths = coveringPaths(graph.start.key, graph.edges, {
      length: PATH_LENGTH,
      wanted: (edge) => wanted.has(edge),
    });
    await replay(machine, graph, edgePaths.length > 0 ? edgePaths : [[]], coverage);
    for (const key of graph.situations.keys()) known.add(key);
  }

  const states = statesOf(machine);
  const transitions = states.flatMap(transitionsOf).map(describeTransition);
  const isReached = (id: string): boolean => [...coverage.states].some((seen) => `${seen}.`.startsWith(`${id}.`));
  const gaps = [
    ...states.filter(({ id }) => !isReached(id)).map(({ id }) => `never reached: ${id}`),
    ...transitions.filter((name) => !coverage.transitions.has(name)).map((name) => `never taken: ${name}`),
  ];
  if (gaps.length > 0) {
    const advice = 'Remove what is dead, or give its profile the inputs, events and outputs that lead there.';
    throw new Error(`${machine.id} is not covered. ${advice}\n  ${gaps.join('\n  ')}`);
  }
  const { paths, steps } = coverage;
  return { states: states.length - 1, transitions: transitions.length, situations: known.size, paths, steps };
}
