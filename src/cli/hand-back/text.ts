import { describeKey } from '../../kubernetes/resources.ts';
import { type Paint, printable } from '../../terminal-text.ts';

/** One object or output, as it is printed. */
export interface Entry {
  readonly kind: string;
  readonly namespace: string | undefined;
  readonly name: string;
  readonly changes: readonly string[];
  readonly risks: readonly string[];
}

export function entriesAsText(entries: readonly Entry[], paint: Paint): string {
  const lines = entries.flatMap(({ kind, namespace, name, changes, risks }) => [
    printable(`${kind} ${describeKey({ namespace, name })}`),
    ...changes.map((change) => `  - ${printable(change)}`),
    ...risks.map((risk) => paint('red', `  ! ${printable(risk)}`)),
  ]);
  return lines.length === 0 ? '' : `${lines.join('\n')}\n\n`;
}
