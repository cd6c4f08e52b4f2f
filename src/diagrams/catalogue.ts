import type { AnyStateMachine } from 'xstate';
import { informerMachine } from '../../machines/informer.ts';
import { leaderMachine } from '../../machines/leader.ts';
import { lifecycleMachine } from '../../machines/lifecycle.ts';
import { supervisorMachine } from '../../machines/supervisor.ts';
import type { Kind } from '../api/kind.ts';

/** Every chart that an operator for these kinds runs, by its id. */
export function chartsOf(kinds: readonly Kind[]): ReadonlyMap<string, AnyStateMachine> {
  const procedures = kinds.flatMap(({ charts = [] }) => charts);
  const charts: readonly AnyStateMachine[] = [
    lifecycleMachine,
    supervisorMachine,
    informerMachine,
    leaderMachine,
    ...procedures,
  ];
  return new Map(charts.map((chart) => [chart.id, chart]));
}
