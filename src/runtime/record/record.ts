import { z } from 'zod';
import type { KubeObject } from '../../kubernetes/types.ts';
import type { Connection, Held } from '../../api/context.ts';
import { fieldsOf } from '../../api/json.ts';

export const RECORD = 'stateward.dev/record';
const VERSION = 1;

const holdingSchema = z.object({
  /** `creating` is written ahead of a create. It stays for good where `held` would change no decision. */
  state: z.enum(['creating', 'held']),
  at: z.iso.datetime(),
  endpoint: z.string(),
  scope: z.string().optional(),
  name: z.string(),
  /** The part of the spec that `name` was worked out from. */
  target: z.unknown(),
  id: z.string().optional(),
  /** The id that it had before it vanished and was made again. A lagging read may still show that one. */
  vanished: z.string().optional(),
  /** The digest of what the create sent. */
  sent: z.string().optional(),
  applied: z.array(z.string()).optional(),
  notes: z.record(z.string(), z.string()).optional(),
});

const recordSchema = holdingSchema.extend({
  /** The objects whose deletion waits for this one, each as `Kind/namespace/name`. */
  parents: z.array(z.string()).optional(),
  /** What it held before a rename, until that is deleted. */
  former: z.array(holdingSchema).optional(),
});

/** One external resource that an object holds, or has asked for. */
export type ResourceClaim = Readonly<z.infer<typeof holdingSchema>>;

/** What the guarantees need across a crash. */
export type ObjectRecord = Readonly<z.infer<typeof recordSchema>>;

export type Location = Pick<Connection, 'endpoint' | 'scope'>;

/** `newer` is a record that a later release wrote. One that is damaged, or bound to another uid, counts as none. */
export function readRecord({ metadata }: KubeObject): ObjectRecord | 'newer' | undefined {
  const text = metadata.annotations?.[RECORD];
  if (text === undefined) return undefined;
  let stored;
  try {
    stored = fieldsOf(JSON.parse(text));
  } catch {
    return undefined;
  }
  if (stored['uid'] !== metadata.uid) return undefined;
  if (typeof stored['v'] === 'number' && stored['v'] > VERSION) return 'newer';
  return stored['v'] === VERSION ? recordSchema.safeParse(stored).data : undefined;
}

/** Leaves out what is empty, so that equal records are equal as JSON. */
export function tidy(record: ObjectRecord): ObjectRecord {
  const unlessEmpty = <Value extends object>(value: Value | undefined): Value | undefined =>
    value && Object.keys(value).length > 0 ? value : undefined;
  const set = (items: readonly string[] = []): string[] | undefined => unlessEmpty([...new Set(items)].toSorted());
  const { applied, notes, parents, former } = record;
  return {
    ...record,
    applied: set(applied),
    notes: unlessEmpty(notes),
    parents: set(parents),
    former: unlessEmpty(former),
  };
}

export function writeRecord(uid: string, record: ObjectRecord): string {
  return JSON.stringify({ v: VERSION, uid, ...record });
}

export function sameLocation(a: Location, b: Location): boolean {
  return a.endpoint === b.endpoint && a.scope === b.scope;
}

export function describeLocation({ endpoint, scope }: Location): string {
  return scope === undefined ? endpoint : `${endpoint} (${scope})`;
}

export function asHeld({ endpoint, scope, name, id, applied = [], notes = {} }: ResourceClaim): Held {
  return { endpoint, scope, name, id, applied, notes };
}
