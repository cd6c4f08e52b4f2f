import { isDeepStrictEqual } from 'node:util';
import { canonicalJson, type Change } from '../../api/index.ts';

export function isSame(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(a, b) || canonicalJson(a) === canonicalJson(b);
}

export function touches(changes: readonly Change[], field: string): boolean {
  return changes.some(
    (change) => change.field === field || change.field.startsWith(`${field}.`) || change.field.startsWith(`${field}[`),
  );
}
