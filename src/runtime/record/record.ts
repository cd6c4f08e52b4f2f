/** The annotation in which an object keeps what must survive a crash. docs/architecture.md describes its fields. */
import { z } from 'zod';
import type { Held } from '../../api/context.ts';
import { type Fields, fieldsOf } from '../../api/json.ts';
import type { KubeObject, ObjectMeta } from '../../kubernetes/types.ts';

export const RECORD = 'stateward.dev/record';
const VERSION = 1;

const claimSchema = z.object({
  /** `creating` is written ahead of a create. It stays for good where `held` would change no decision. */
  state: z.enum(['creating', 'held']),
  at: z.iso.datetime(),
  endpoint: z.string(),
  serverId: z.string().optional(),
  scope: z.string().optional(),
  name: z.string(),
  /** The part of the spec that `name` was worked out from. */
  target: z.unknown(),
  id: z.string().optional(),
  /** The id that the resource had before it vanished and was created again. A lagging read may still show that one. */
  vanished: z.string().optional(),
  /** The digest of what the create sent. */
  sent: z.string().optional(),
  /** The status was not Ready when the create was claimed, so a Ready status shows that the create succeeded. */
  beforeReady: z.literal(true).optional(),
  applied: z.array(z.string()).optional(),
  notes: z.record(z.string(), z.string()).optional(),
});

const recordSchema = claimSchema.extend({
  /** The objects whose deletion waits for this one, each as `Kind/namespace/name`. */
  parents: z.array(z.string()).optional(),
  /** The resources that the object held before a rename, until they are deleted. */
  former: z.array(claimSchema).optional(),
});

const keptForSchema = z.object({ name: z.string(), holder: z.string() });
const keptForListSchema = z.array(keptForSchema).catch([]);

/** One external resource that an object holds, or has asked the provider to create. */
export type ResourceClaim = Readonly<z.infer<typeof claimSchema>>;

/** The object's claim on the resource that its spec names, with its parents and its earlier claims. */
export type ObjectRecord = Readonly<z.infer<typeof recordSchema>>;

/**
 * Another object, `holder`, had the resource `name` first. This object deletes that resource only under
 * `deletion-policy: delete`.
 */
export type KeptFor = Readonly<z.infer<typeof keptForSchema>>;

/** All that the annotation says. */
export interface StoredRecord {
  /** Absent if there is none, if it is damaged, or if it was written for another uid. */
  readonly record?: ObjectRecord | undefined;
  /** The claim that this object had under another uid, before it was restored from a backup. */
  readonly restored?: ResourceClaim | undefined;
  readonly keptFor?: readonly KeptFor[] | undefined;
  /** A later release wrote it. */
  readonly isNewer?: boolean | undefined;
}

const NOTHING: StoredRecord = {};

const objectNameOf = ({ namespace = '', name }: ObjectMeta): string => `${namespace}/${name}`;

function fieldsIn({ annotations }: ObjectMeta): Fields | undefined {
  const text = annotations?.[RECORD];
  try {
    return text === undefined ? undefined : fieldsOf(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export function readRecord({ metadata }: KubeObject): StoredRecord {
  const stored = fieldsIn(metadata);
  const isOwn = stored?.['uid'] === metadata.uid;
  if (isOwn && typeof stored['v'] === 'number' && stored['v'] > VERSION) return { isNewer: true };
  if (stored?.['v'] !== VERSION) return NOTHING;
  const keptFor = stored['keptFor'] === undefined ? undefined : keptForListSchema.parse(stored['keptFor']);
  if (isOwn) return { record: recordSchema.safeParse(stored).data, keptFor };
  // A manifest that was copied to another name or namespace brings along a history that is not its own.
  const isCopy = stored['object'] !== undefined && stored['object'] !== objectNameOf(metadata);
  return { restored: isCopy ? undefined : claimSchema.safeParse(stored).data, keptFor };
}

const unlessEmpty = <Value extends object>(value: Value | undefined): Value | undefined =>
  value && Object.keys(value).length > 0 ? value : undefined;

/** Leaves out what is empty, so that equal records are equal as JSON. */
export function normalized(record: ObjectRecord): ObjectRecord {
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

/** The text of the annotation. Absent when there is nothing to store. */
export function writeRecord(
  metadata: ObjectMeta,
  record: ObjectRecord | undefined,
  protections: readonly KeptFor[] | undefined,
): string | undefined {
  const keptFor = unlessEmpty(protections);
  if (!record && !keptFor) return undefined;
  return JSON.stringify({ v: VERSION, uid: metadata.uid, object: objectNameOf(metadata), ...record, keptFor });
}

/** The text of the annotation with `keptFor` replaced. All else stays, also a claim from before a restore. */
export function writeKeptFor(metadata: ObjectMeta, protections: readonly KeptFor[]): string | undefined {
  const stored = fieldsIn(metadata);
  if (stored?.['v'] !== VERSION || stored['state'] === undefined) return writeRecord(metadata, undefined, protections);
  return JSON.stringify({ ...stored, keptFor: unlessEmpty(protections) });
}

/** Sets the `keptFor` entry of one resource, or removes it if there is no holder. */
export function withKeptFor(
  protections: readonly KeptFor[] | undefined,
  name: string,
  holder: string | undefined,
): KeptFor[] {
  const others = protections?.filter((each) => each.name !== name) ?? [];
  return holder === undefined ? others : [...others, { name, holder }];
}

export function asHeld({ endpoint, scope, name, id, applied = [], notes = {} }: ResourceClaim): Held {
  return { endpoint, scope, name, id, applied, notes };
}
