import { createHash } from 'node:crypto';

export type Fields = Readonly<Record<string, unknown>>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isList(value: unknown): value is readonly unknown[] {
  return Array.isArray(value);
}

export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {});

/** Reads only own properties, because a key may be a user's text, such as `constructor`. */
const own = (fields: Fields, key: string): unknown => (Object.hasOwn(fields, key) ? fields[key] : undefined);

/** Equal as JSON: the order of keys does not count, and neither does a key whose value is `undefined`. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (isList(a)) return isList(b) && a.length === b.length && a.every((item, index) => sameJson(item, b[index]));
  if (!isFields(a) || !isFields(b)) return false;
  for (const key in a) if (!sameJson(a[key], own(b, key))) return false;
  for (const key in b) if (own(a, key) === undefined && b[key] !== undefined) return false;
  return true;
}

const sorted = (_key: string, item: unknown): unknown =>
  isFields(item) ? Object.fromEntries(Object.entries(item).toSorted(([a], [b]) => (a < b ? -1 : 1))) : item;

/**
 * JSON text that is equal for equal values: keys are sorted, members that are `undefined` are left out, and
 * `undefined` itself is `null`. The spelling does not change between releases, so it and its hashes may be stored.
 */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value ?? null, sorted);
}

/** A short hash that is equal for equal JSON. */
export function digest(value: unknown): string {
  const text = value === undefined ? '' : canonicalJson(value);
  return createHash('sha256').update(text).digest('hex').slice(0, 20);
}

/** The merge patch (RFC 7386) that turns one object into another. */
export function mergePatch(from: Fields, to: Fields): Record<string, unknown> {
  const patch: Record<string, unknown> = {};
  for (const key in from) if (own(to, key) === undefined && from[key] !== undefined) patch[key] = null;
  for (const key in to) {
    const [before, after] = [own(from, key), to[key]];
    if (isFields(before) && isFields(after)) {
      const inner = mergePatch(before, after);
      if (Object.keys(inner).length > 0) patch[key] = inner;
    } else if (after !== undefined && !sameJson(before, after)) {
      patch[key] = after;
    }
  }
  return patch;
}

/** The paths at which two values differ. */
export function differingPaths(a: unknown, b: unknown): string[] {
  const paths: string[] = [];
  const compare = (left: unknown, right: unknown, path: string): void => {
    if (isFields(left) && isFields(right)) {
      for (const key of new Set([...Object.keys(left), ...Object.keys(right)])) {
        compare(own(left, key), own(right, key), path === '' ? key : `${path}.${key}`);
      }
    } else if (!sameJson(left, right)) {
      paths.push(path);
    }
  };
  compare(a, b, '');
  return paths;
}
