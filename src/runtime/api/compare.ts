import { isDeepStrictEqual } from 'node:util';
import { isFields } from '../json.ts';
import type { Change } from './observation.ts';

const sorted = (_key: string, item: unknown): unknown =>
  isFields(item) ? Object.fromEntries(Object.entries(item).toSorted(([a], [b]) => (a < b ? -1 : 1))) : item;

/**
 * JSON text that is equal for equal values: keys are sorted, members that are `undefined` are left out, and
 * `undefined` itself is `null`. The spelling does not change between releases, so it and its hashes may be stored.
 */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value ?? null, sorted);
}

/**
 * For `diff`: a change for each field of `wanted` whose `canonicalJson` differs in `found`, named `prefix` + field.
 * A field that is `undefined` in `wanted` is no opinion, and one that is `null` must be unset.
 */
export function changedFields<Fields extends object>(found: Fields, wanted: Fields, prefix = ''): Change[] {
  const current = new Map<string, unknown>(Object.entries(found));
  return Object.entries(wanted).flatMap(([name, to]) => {
    const from = current.get(name);
    const isMet = to === undefined || isDeepStrictEqual(from, to) || canonicalJson(from) === canonicalJson(to);
    return isMet ? [] : [{ field: prefix + name, from, to }];
  });
}
