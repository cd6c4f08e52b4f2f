/** Reads and rewrites `metadata.managedFields`, in which the API server records who set each field of an object. */
import { type Fields, fieldsOf, isFields, isList } from '../../api/json.ts';
import type { KubeObject, ManagedFields } from '../../kubernetes/types.ts';

export const FIELD_MANAGER = 'stateward';

const isOurs = ({ manager, operation }: ManagedFields): boolean => manager === FIELD_MANAGER && operation === 'Apply';

/** The set of fields that we have applied, less those that somebody else has changed or removed since. */
export const ourFields = ({ metadata }: KubeObject): Fields => metadata.managedFields?.find(isOurs)?.fieldsV1 ?? {};

/** The names of the fields directly in a field set. */
export const namesIn = (set: unknown): string[] =>
  Object.keys(fieldsOf(set)).flatMap((key) => (key.startsWith('f:') ? [key.slice(2)] : []));

/** Whether a member of a field set, `v:VALUE` or `k:KEY`, is about a list item. A key may hold a server's default. */
function isAbout(member: string, item: unknown): boolean {
  if (member.startsWith('v:')) return JSON.parse(member.slice(2)) === item;
  const given = fieldsOf(item);
  return Object.entries(fieldsOf(JSON.parse(member.slice(2)))).every(([key, value]) => (given[key] ?? value) === value);
}

const isLeaf = (set: unknown): boolean => isFields(set) && Object.keys(set).length === 0;

/** Whether our set has every field of a value. A set without members stands for a value that is owned whole. */
function covers(ours: unknown, others: unknown, value: unknown): boolean {
  if (value === undefined || value === null || isLeaf(ours)) return true;
  // An empty list or map may be in nobody's set. It has been changed only if somebody else owns it whole.
  if (typeof value === 'object' && Object.keys(value).length === 0) return !isLeaf(others);
  const below = (member: string, item: unknown): boolean =>
    covers(fieldsOf(ours)[member], fieldsOf(others)[member], item);
  if (isFields(value))
    return (
      !(ours === undefined && isLeaf(others)) &&
      Object.entries(value).every(([name, field]) => below(`f:${name}`, field))
    );
  if (!isList(value)) return false;
  const members = Object.keys(fieldsOf(ours)).filter((member) => /^[kv]:/.test(member));
  return (
    members.length >= value.length &&
    value.every((item) => members.some((member) => isAbout(member, item) && below(member, item)))
  );
}

/** Whether every field that we applied is still ours. Whoever changes or removes a field takes it out of our set. */
export function isStillOurs(existing: KubeObject, applied: Fields): boolean {
  const { managedFields: entries = [] } = existing.metadata;
  const ours = ourFields(existing);
  const others = entries.filter((entry) => !isOurs(entry)).map(({ fieldsV1 }) => fieldsV1);
  return !isLeaf(ours) && covers(ours, others.reduce(union, {}), applied);
}

const setOf = (value: unknown): Fields =>
  Object.fromEntries(Object.entries(fieldsOf(value)).map(([name, field]) => [`f:${name}`, setOf(field)]));

function union(a: unknown, b: unknown): Fields {
  const [left, right] = [fieldsOf(a), fieldsOf(b)];
  return Object.fromEntries(Object.keys({ ...left, ...right }).map((key) => [key, union(left[key], right[key])]));
}

/**
 * The entries that make us the only manager of some top-level fields, so that our next apply removes from them whatever
 * it does not set. Returns `undefined` if we are that already. What was set through a subresource, such as the replicas
 * that an autoscaler chose, keeps its manager.
 */
export function takeOver(existing: KubeObject, fields: readonly string[]): ManagedFields[] | undefined {
  const { managedFields: entries = [] } = existing.metadata;
  const members = fields.map((name) => `f:${name}`);
  const losesFields = (entry: ManagedFields): boolean =>
    !isOurs(entry) && !entry.subresource && members.some((member) => entry.fieldsV1?.[member] !== undefined);
  if (entries.some(isOurs) && !entries.some(losesFields)) return undefined;

  const part = ({ fieldsV1 = {} }: ManagedFields, isTaken: boolean): Fields =>
    Object.fromEntries(Object.entries(fieldsV1).filter(([member]) => members.includes(member) === isTaken));
  // An object that was restored from a backup may have fields without any manager.
  const present = setOf(Object.fromEntries(Object.entries(existing).filter(([name]) => fields.includes(name))));
  const taken = entries.filter(losesFields).map((entry) => part(entry, true));
  const fieldsV1 = [...taken, ourFields(existing)].reduce(union, entries.length === 0 ? present : {});
  const others = entries
    .filter((entry) => !isOurs(entry))
    .map((entry) => (losesFields(entry) ? { ...entry, fieldsV1: part(entry, false) } : entry));
  const { apiVersion } = existing;
  return [...others, { manager: FIELD_MANAGER, operation: 'Apply', apiVersion, fieldsType: 'FieldsV1', fieldsV1 }];
}
