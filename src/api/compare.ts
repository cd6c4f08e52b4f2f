import { isDeepStrictEqual } from 'node:util';
import { canonicalJson } from './json.ts';
import type { Change } from './observation.ts';

/**
 * Compares two objects for a kind's `diff`. It returns a change, named `prefix` + field, for each field of `wanted`
 * whose `canonicalJson` differs in `found`. A field that is `undefined` in `wanted` is not compared, and one that is
 * `null` must be unset in `found`.
 */
export function changedFields<Fields extends object>(found: Fields, wanted: Fields, prefix = ''): Change[] {
  const current = new Map<string, unknown>(Object.entries(found));
  return Object.entries(wanted).flatMap(([name, to]) => {
    const from = current.get(name);
    const isMet = to === undefined || isDeepStrictEqual(from, to) || canonicalJson(from) === canonicalJson(to);
    return isMet ? [] : [{ field: prefix + name, from, to }];
  });
}
