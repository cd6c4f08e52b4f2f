import { isDeepStrictEqual } from 'node:util';
import { canonicalJson, type Change } from '../../index.ts';

export function isSame(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(a, b) || canonicalJson(a) === canonicalJson(b);
}

/** Atlas promises no order for its lists, and drops repeats. */
export function asSet<Item>(items: readonly Item[]): Item[] {
  const byText = new Map(items.map((item) => [canonicalJson(item), item]));
  return [...byText].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item);
}

export function touches(changes: readonly Change[], field: string): boolean {
  return changes.some(
    (change) => change.field === field || change.field.startsWith(`${field}.`) || change.field.startsWith(`${field}[`),
  );
}
