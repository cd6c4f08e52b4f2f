import { isDeepStrictEqual } from 'node:util';
import type { Change } from '../../index.ts';

/** JSON with sorted keys and without `undefined`, so that equal values give equal text. */
export function canonical(value: unknown): string {
  return JSON.stringify(value ?? null, (_key, inner: unknown) =>
    typeof inner === 'object' && inner !== null && !Array.isArray(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner,
  );
}

export function isSame(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(a, b) || canonical(a) === canonical(b);
}

/** Atlas promises no order for its lists, and drops repeats. */
export function asSet<Item>(items: readonly Item[]): Item[] {
  const byText = new Map(items.map((item) => [canonical(item), item]));
  return [...byText].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item);
}

/** A change for each field of `wanted` that differs. A field that is `undefined` there is no opinion. */
export function changedFields<Fields extends object>(prefix: string, live: Fields, wanted: Fields): Change[] {
  const current = new Map<string, unknown>(Object.entries(live));
  return Object.entries(wanted)
    .filter(([name, to]) => to !== undefined && !isSame(current.get(name), to))
    .map(([name, to]) => ({ field: prefix + name, from: current.get(name), to }));
}

export function touches(changes: readonly Change[], field: string): boolean {
  return changes.some(
    (change) => change.field === field || change.field.startsWith(`${field}.`) || change.field.startsWith(`${field}[`),
  );
}
