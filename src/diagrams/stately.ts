import type { AnyStateMachine } from 'xstate';
import { isFields, isList } from '../api/json.ts';
import { nameOf } from './outline.ts';

const NAMED = new Set(['guard', 'src', 'actions', 'entry', 'exit']);
/** They hold functions, and say nothing about the shape of a chart. */
const LEFT_OUT = new Set(['context', 'input', 'output', 'types', 'schemas', 'meta']);
/** Their keys are the author's own words. */
const MAPS = new Set(['states', 'on', 'after']);

function plain(value: unknown, isMap = false): unknown {
  if (isList(value)) return value.map((item) => plain(item));
  if (!isFields(value)) return value;
  const entries = Object.entries(value).filter(([key, item]) => item !== undefined && (isMap || !LEFT_OUT.has(key)));
  return Object.fromEntries(
    entries.map(([key, item]) => {
      if (!isMap && NAMED.has(key)) return [key, isList(item) ? item.map(nameOf) : nameOf(item)];
      return [key, plain(item, !isMap && MAPS.has(key))];
    }),
  );
}

/** The chart's definition with every function reduced to its name. */
export function asJson(machine: AnyStateMachine): string {
  return `${JSON.stringify(plain(machine.config), null, 2)}\n`;
}

/** One literal call, since Stately's importer drops states that come from a helper or another file. */
export function asStately(machine: AnyStateMachine): string {
  const definition = asJson(machine)
    .trimEnd()
    .replaceAll(/^(\s*)"([A-Za-z_]\w*)":/gm, '$1$2:');
  return `import { createMachine } from "xstate";\n\nexport const machine = createMachine(${definition});\n`;
}
