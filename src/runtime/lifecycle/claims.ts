/** Reads the object's record for one resource, and works out the record to write next. */
import type { ClaimFacts, ResourceIdentity } from '../../../machines/decisions/facts.ts';
import { relationOf, sameAddress, type Relation } from '../../../machines/decisions/identity.ts';
import { createMayNotShowYet } from '../../../machines/decisions/settling.ts';
import type { LifecycleContext } from '../../../machines/lifecycle.types.ts';
import type { Connection } from '../../api/context.ts';
import type { CachedObject } from '../cache/cached-object.ts';
import type { ObjectRecord, ResourceClaim } from '../record/record.ts';
import { handles } from './handles.ts';

/** A claim, and the part of the record that it comes from. */
export interface SourcedClaim {
  readonly claim: ResourceClaim;
  readonly source: ClaimFacts['source'];
}

type WithReceipt = Pick<LifecycleContext, 'receipt'>;

/** The record, with what the provider has answered since it was written. */
export function recordOf({ record }: CachedObject, { receipt }: WithReceipt): ObjectRecord | undefined {
  if (!record || !receipt) return record;
  return { ...record, id: receipt.id ?? record.id, notes: { ...record.notes, ...receipt.notes } };
}

/** Leaves out the client's other members, which hold credentials. */
export const identityOf = ({ endpoint, scope, serverId }: Connection, name: string, id?: string): ResourceIdentity => ({
  endpoint,
  scope,
  serverId,
  name,
  id,
});

export function relationTo({ kind }: CachedObject, claim: ResourceClaim, name: string, client: Connection): Relation {
  const { endpoint, scope, formerScopeGone } = client;
  return relationOf(claim, { endpoint, scope, name, formerScopeGone }, kind.replaceable === true);
}

/** The claim that is about the named resource. */
export function claimFor(
  cached: CachedObject,
  chartContext: WithReceipt,
  name: string,
  client: Connection,
): SourcedClaim | undefined {
  const record = recordOf(cached, chartContext);
  const resource = identityOf(client, name);
  if (!record) {
    const { restored } = cached.stored;
    return restored && sameAddress(restored, resource) ? { claim: restored, source: 'restored' } : undefined;
  }
  const relation = relationTo(cached, record, name, client);
  if (relation === 'scopeGone')
    return { claim: { ...record, id: undefined, applied: undefined, notes: undefined }, source: 'current' };
  if (relation !== 'replaced') return { claim: record, source: 'current' };
  const former = record.former?.find((each) => sameAddress(each, resource));
  return former && { claim: former, source: 'former' };
}

export function claimFacts({ claim, source }: SourcedClaim): ClaimFacts {
  const { state, endpoint, scope, serverId, name, id, at } = claim;
  const writtenAt = performance.now() - (Date.now() - Date.parse(at));
  return { state, endpoint, scope, serverId, name, id, writtenAt, source };
}

/**
 * Builds the next record for the resource that the spec names. It keeps what is known about that resource. After a
 * rename, the old claim moves to `former`.
 */
export function nextRecord(
  cached: CachedObject,
  chartContext: LifecycleContext,
  changes: Partial<ObjectRecord>,
): ObjectRecord {
  const { parsedTarget, client, parents } = handles.request.unwrap(chartContext.resolved?.request);
  const { name, target } = parsedTarget;
  const record = recordOf(cached, chartContext);
  const sourcedClaim = claimFor(cached, chartContext, name, client);
  const now = new Date().toISOString();
  let former = record?.former?.filter((each) => each !== sourcedClaim?.claim);
  if (record && relationTo(cached, record, name, client) === 'replaced') {
    const { parents: _parents, former: _former, ...replaced } = record;
    const isRecent = createMayNotShowYet(
      chartContext,
      claimFacts({ claim: record, source: 'current' }),
      performance.now(),
    );
    // After a rename back to an earlier name, the resource that was confirmed may be that earlier one.
    const state = chartContext.confirmed && !sourcedClaim ? 'held' : record.state;
    former = [...(former ?? []), { ...replaced, state, at: isRecent ? now : record.at }];
  }
  return {
    state: 'held',
    at: now,
    ...sourcedClaim?.claim,
    endpoint: client.endpoint,
    scope: client.scope,
    name,
    target,
    parents: [...(record?.parents ?? []), ...parents],
    former,
    ...changes,
  };
}

/** The fields that turn a `creating` claim into a `held` one. */
export const HELD = { state: 'held', sent: undefined, beforeReady: undefined } as const;
