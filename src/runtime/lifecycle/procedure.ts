/** Runs a kind's own chart, such as the ordered calls that change an Atlas cluster, inside one step. */
import { type AnyStateMachine, createActor, type InputFrom, type OutputFrom, type StateValue, toPromise } from 'xstate';
import type { ObjectRuntime } from './object-runtime.ts';

/** A state as a path with dots. */
export function stateName(value: StateValue | undefined): string {
  if (typeof value !== 'object') return value ?? '';
  return Object.entries(value)
    .map(([name, inner]) => `${name}.${stateName(inner)}`)
    .join(' ');
}

export async function runProcedure<Chart extends AnyStateMachine>(
  { lifetime: { signal }, recorder }: Pick<ObjectRuntime, 'lifetime' | 'recorder'>,
  chart: Chart,
  input: InputFrom<Chart>,
): Promise<OutputFrom<Chart>> {
  signal.throwIfAborted();
  const actor = createActor<AnyStateMachine>(chart, { input });
  const stop = (): void => void actor.stop();
  actor.subscribe({ next: ({ value }) => recorder.procedureEntered(chart.id, stateName(value)), error: () => {} });
  signal.addEventListener('abort', stop);
  try {
    const finished = toPromise(actor);
    actor.start();
    const output: OutputFrom<Chart> = await finished;
    signal.throwIfAborted();
    return output;
  } finally {
    signal.removeEventListener('abort', stop);
  }
}
