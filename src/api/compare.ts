import { isDeepStrictEqual } from 'node:util';
import { canonicalJson } from './json.ts';
import type { Change } from './observation.ts';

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
