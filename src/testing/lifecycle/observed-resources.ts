import type { ObservedResource, Variant } from './fixture.ts';

const isObject = (value: unknown): value is Readonly<Record<string, unknown>> =>
  typeof value === 'object' && value !== null;

/** Objects may have further fields. Arrays match item by item, and `undefined` asks for a field's absence. */
export function contains(found: unknown, wanted: unknown): boolean {
  if (!isObject(wanted) || !isObject(found)) return Object.is(found, wanted);
  if (Array.isArray(wanted) && !(Array.isArray(found) && found.length === wanted.length)) return false;
  return Object.entries(wanted).every(([field, value]) => contains(found[field], value));
}

/** Whether there is exactly one resource, and it is as the variant says. */
export function matchesVariant(resources: readonly ObservedResource[], { state }: Variant): boolean {
  return resources.length === 1 && contains(resources[0]?.state, state);
}

export const describeResources = (resources: readonly ObservedResource[]): string =>
  resources.length === 0 ? 'nothing' : JSON.stringify(resources).slice(0, 1500);

/** Copies a value as plain JSON, since a simulator may return objects that it changes later. */
export function snapshotOf<Value>(value: Value): Value {
  const plain = (_key: string, item: unknown): unknown =>
    item instanceof Map ? Object.fromEntries(item) : item instanceof Set ? [...item] : item;
  return value === undefined ? value : JSON.parse(JSON.stringify(value, plain));
}
