import { z } from 'zod';
import type { StateChange } from './events.ts';

const transitionLine = z.object({
  kind: z.string(),
  namespace: z.string(),
  name: z.string(),
  uid: z.string(),
  state: z.string(),
  cause: z.object({ message: z.string() }).optional(),
});

/** Every pass goes through it, even one that finds nothing to do. */
const LOOKING = 'Observing';

function parseLine(line: string): z.infer<typeof transitionLine> | undefined {
  try {
    return transitionLine.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** Returns a function that takes the operator's log, a line at a time, and reports each object's changes of phase. */
export function followStates(report: (change: StateChange) => void): (line: string) => void {
  const phases = new Map<string, string>();
  return (line) => {
    const entry = parseLine(line);
    if (!entry) return;
    const { kind, namespace, name, uid, state, cause } = entry;
    const [to = state] = state.split('.');
    const from = phases.get(uid);
    if (to === from || to === LOOKING) return;
    phases.set(uid, to);
    report({ type: 'state', kind, namespace, name, from, to, message: cause?.message });
  };
}
