/** Entries that differ from an object's spec because another object asks for them, and how its status says so. */
import type { ConditionState, Referent } from '../../api/index.ts';
import type { EntryChange, Situation } from './plan.ts';

/** An entry that an object has left as other objects want it. */
export interface LeftEntry<Live> {
  /** As it is written in the record. */
  readonly key: string;
  readonly live: Live;
  readonly objects: readonly Referent[];
}

/** In the record, this marks an entry that the object has given up. It is remembered only for the status. */
const GIVEN_UP = 'left:';
const MAX_NAMED = 5;

/** The key in an entry of the record, if that entry was given up. */
export const givenUpKey = (text: string): string | undefined =>
  text.startsWith(GIVEN_UP) ? text.slice(GIVEN_UP.length) : undefined;

/** The entries that an object asks for or once did, that differ from its spec, and that stay for other objects. */
export function entriesLeft<Entry, Live>(
  { wanted, live, matches }: Pick<Situation<Entry, Live>, 'wanted' | 'live' | 'matches'>,
  recorded: readonly string[],
  changes: readonly EntryChange<Entry, Live>[],
  askersOf: (key: string, live: Live) => readonly Referent[],
): LeftEntry<Live>[] {
  const changing = new Set(changes.map(({ key }) => key));
  return [...new Set([...wanted.keys(), ...recorded])].flatMap((key) => {
    const [own, found] = [wanted.get(key), live.get(key)];
    if (found === undefined || changing.has(key) || (own !== undefined && matches(own, found))) return [];
    const objects = askersOf(key, found);
    return objects.length > 0 ? [{ key, live: found, objects }] : [];
  });
}

/**
 * What the record says of an entry that the spec has dropped. It stays the object's to remove until another object
 * has it on record, or it would stay for good if that object went away first.
 */
export function recordedAs({ key, objects }: LeftEntry<unknown>, applied: ReadonlySet<string>): string {
  const hasPassedOn = objects.some(({ held }) => held?.applied.includes(key));
  return applied.has(key) && !hasPassedOn ? key : GIVEN_UP + key;
}

function firstOf(items: readonly string[], separator: string): string {
  const more = items.length > MAX_NAMED ? [`and ${items.length - MAX_NAMED} more`] : [];
  return [...items.slice(0, MAX_NAMED), ...more].join(separator);
}

const describe = ({ object, metadata }: Referent): string => `${object.kind} ${metadata.namespace}/${metadata.name}`;

/** Returns `undefined`, which removes the condition, if nothing is left for another object. */
export function leftCondition<Live>(
  left: readonly LeftEntry<Live>[],
  labelOf: (entry: LeftEntry<Live>) => string,
): ConditionState | undefined {
  if (left.length === 0) return undefined;
  const items = left.map((entry) => `${labelOf(entry)} for ${firstOf(entry.objects.map(describe).toSorted(), ', ')}`);
  const message = `These differ from this spec, because other objects ask for them: ${firstOf(items, '; ')}.`;
  return { status: true, reason: 'LeftForOthers', message };
}
