import type { Cause } from '../../../../machines/lifecycle.types.ts';
import type { Connection } from '../../../api/context.ts';
import type { Change, Observation, Present } from '../../../api/observation.ts';
import type { Adoption } from '../../../api/provider.ts';
import { digest } from '../../../api/json.ts';
import type { LivePass } from '../pass.ts';
import type { Controls } from '../../record/annotations.ts';
import type { Subject } from '../subject.ts';
import { type ResourceClaim, type ObjectRecord, RECORD, sameLocation } from '../../record/record.ts';
import { sameIdentity } from './rivals.ts';

/** The record, with what the provider has answered since it was written. */
export function recordOf({ cached: { record }, receipt }: Subject): ObjectRecord | undefined {
  if (!record || !receipt) return record;
  return { ...record, id: receipt.id ?? record.id, notes: { ...record.notes, ...receipt.notes } };
}

/**
 * How a record stands to where the spec points now.
 * - `displaced`: an edit names another resource, of a kind that may be replaced
 * - `renamed`: the same, of a kind that may not
 * - `moved`: the name is the same, and the endpoint or scope is not
 * - `uprooted`: its scope is gone, and the resource with it
 */
export function relationOf(
  { kind }: Subject,
  record: ResourceClaim,
  name: string,
  client: Connection,
): 'same' | 'displaced' | 'renamed' | 'moved' | 'uprooted' {
  if (record.name !== name) return kind.replaceable ? 'displaced' : 'renamed';
  if (sameLocation(record, client)) return 'same';
  if (record.endpoint !== client.endpoint) return 'moved';
  if (client.formerScopeGone) return 'uprooted';
  return kind.replaceable ? 'displaced' : 'moved';
}

/** The part of the record that is about the resource which the spec names. */
export function holdingFor(subject: Subject, name: string, client: Connection): ResourceClaim | undefined {
  const record = recordOf(subject);
  if (!record) return undefined;
  const relation = relationOf(subject, record, name, client);
  if (relation === 'uprooted') return { ...record, id: undefined, applied: undefined, notes: undefined };
  if (relation !== 'displaced') return record;
  return record.former?.find((former) => former.name === name && sameLocation(former, client));
}

export function adoptionOf({ manager, kind }: Subject): Adoption {
  return manager.options.adoption ?? kind.provider.adoption ?? 'existing';
}

/**
 * Where anything found under the name would be adopted, and a lost resource made again, `creating` and `held` lead
 * to the same decisions. The record then stays `creating`, which saves a write for each object, until the resource
 * is seen in a state that a later process could take for a stranger's.
 */
export function needsHeld(subject: Subject, controls: Controls): boolean {
  if (adoptionOf(subject) !== 'existing' || !controls.recreate) return true;
  const { pass, cached } = subject;
  if (pass?.deleting !== false || !pass.found || !cached.record) return false;
  return !isAsSent(subject, cached.record, pass.found.state, pass.changes);
}

/** Whether the create in the record could have made this. */
function isAsSent({ kind }: Subject, holding: ResourceClaim, state: unknown, changes: readonly Change[] = []): boolean {
  if (kind.signature) return holding.sent === digest(kind.signature.found(state));
  return !changes.some(({ refused }) => refused);
}

/** Whether the operator that ran before managed this object's resource. A copy carries another object's record. */
export function wasManagedBefore({ cached, kind }: Subject): boolean {
  if (!cached.inherited || cached.metadata.annotations?.[RECORD] !== undefined) return false;
  return kind.conventions?.managedBefore?.(cached.object) ?? true;
}

/**
 * Whether a read that starts now may miss a create. Ask before the read: its answer may be as old as that.
 * A dead process's call ended before this actor started.
 */
export function mayNotShowYet(subject: Subject, holding: ResourceClaim | undefined): boolean {
  if (!holding) return false;
  const now = performance.now();
  const recordedAt = holding.state === 'held' ? now - (Date.now() - Date.parse(holding.at)) : Infinity;
  return now < (subject.createEndedAt ?? Math.min(recordedAt, subject.startedAt)) + subject.settleMs;
}

/** While reads may lag, the resource that vanished is not taken for the one that replaces it. */
export function withoutGhost(
  seen: Observation<unknown>,
  holding: ResourceClaim | undefined,
  settling: boolean,
): Observation<unknown> {
  const isGhost =
    settling && seen.exists && seen.id !== undefined && seen.id === holding?.vanished && seen.id !== holding.id;
  return isGhost ? { exists: false } : seen;
}

export type Ownership = 'ours' | 'adoptable' | { readonly foreign: Cause };

/**
 * Whose a resource is. `adoptable` is taken only if no change is refused. `changes` is absent during deletion, which
 * must then find that out by itself.
 */
export function ownershipOf(
  subject: Subject,
  controls: Controls,
  holding: ResourceClaim | undefined,
  found: Present<unknown>,
  changes: readonly Change[] | undefined,
): Ownership {
  const { owner, id, state } = found;
  if (owner === 'us') return 'ours';
  if (owner) {
    if (controls.seize && !owner.final && changes) return 'adoptable';
    const remedy = owner.final ? '' : ' To take it over, annotate this object with stateward.dev/adopt=true.';
    return { foreign: { reason: 'Conflict', message: `${owner.other.replace(/\.?$/, '.')}${remedy}` } };
  }
  const isAnother = holding?.id !== undefined && id !== undefined && holding.id !== id;
  if (holding && !isAnother) {
    // What this process has confirmed is the record's own resource, and none that it held before.
    const isConfirmed = subject.confirmed && sameIdentity(subject.cached.record, holding);
    if (holding.state === 'held' || holding.id !== undefined || isConfirmed) return 'ours';
    if (isAsSent(subject, holding, state, changes)) return 'ours';
  }
  if (!holding && wasManagedBefore(subject)) return 'adoptable';
  const adoption = adoptionOf(subject);
  // What replaced our resource was never ours, so deletion does not adopt it.
  if ((controls.adopt || adoption === 'existing') && (changes || !isAnother)) return 'adoptable';
  if (adoption === 'matching' && changes?.length === 0) return 'adoptable';
  const fields = adoption === 'matching' && changes ? ` It differs in ${fieldsIn(changes)}.` : '';
  const message =
    `A resource of this name exists already, and this object did not create it.${fields} ` +
    'To take it over, annotate the object with stateward.dev/adopt=true.';
  return { foreign: { reason: 'Conflict', message, adoptionRefused: true } };
}

export const fieldsIn = (changes: readonly Change[]): string =>
  [...new Set(changes.map(({ field }) => field))].join(', ');

/** The record for what the pass wants, keeping what is known about it and whatever it displaces. */
export function recordFor(subject: Subject, pass: LivePass, changes: Partial<ObjectRecord>): ObjectRecord {
  const record = recordOf(subject);
  const { name, client, applied } = pass.context();
  const holding = holdingFor(subject, name, client);
  let former = record?.former?.filter((each) => each !== holding);
  if (record && relationOf(subject, record, name, client) === 'displaced') {
    const { parents: _parents, former: _former, ...displaced } = record;
    const at = mayNotShowYet(subject, record) ? new Date().toISOString() : record.at;
    // After a rename back, it may be the earlier resource that was confirmed.
    const state = subject.confirmed && !holding ? 'held' : record.state;
    former = [...(former ?? []), { ...displaced, state, at }];
  }
  return {
    state: 'held',
    at: new Date().toISOString(),
    applied: [...applied],
    ...holding,
    ...pass.wanted,
    parents: [...(record?.parents ?? []), ...pass.parents],
    former,
    ...changes,
  };
}
