import { canonicalJson } from '../../api/index.ts';

/** A list in one order and without repeats, for a provider that promises neither. Use it as a field's `normalize`. */
export function asSet<Item>(items: readonly Item[]): Item[] {
  const byText = new Map(items.map((item) => [canonicalJson(item), item]));
  return [...byText].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item);
}

/** Both directions of a field's conversion. Spread it into the field's row. */
export interface Conversion<Value> {
  toWire(value: Value): unknown;
  fromWire(value: unknown): Value | undefined;
}

/** For a field whose values have other names on the wire: `mapped({ active: 'enable', disabled: 'disable' })`. */
export function mapped<Name extends string>(wireValues: Readonly<Record<Name, unknown>>): Conversion<Name> {
  const isName = (name: string): name is Name => Object.hasOwn(wireValues, name);
  const names = Object.keys(wireValues).filter(isName);
  return {
    toWire: (name) => wireValues[name],
    fromWire: (value) => names.find((name) => wireValues[name] === value),
  };
}

/** For a list in the spec that is one text on the wire. */
export function joined(separator: string): Conversion<string[]> {
  return {
    toWire: (items) => items.join(separator),
    fromWire: (text) => (typeof text === 'string' && text !== '' ? text.split(separator) : []),
  };
}
