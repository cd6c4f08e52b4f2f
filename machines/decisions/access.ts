/** Decides what an object's attempts show about its access to the provider, and whom it may therefore affect. */
import type { Access, AccessState, Fault, ResourceIdentity } from './facts.ts';
import { sameAddress, sameLocation } from './identity.ts';
import { NOT_GRANTED } from './isolation.ts';

/** With the default backoff, this many attempts take about two minutes. */
const MAX_FAILING_ATTEMPTS = 8;

/**
 * Updates an object's access after `resolve`. An object without a record must prove its access again after an edit or a
 * change of address. An object with a record keeps it.
 */
export function accessAfterResolve(
  before: Access | undefined,
  object: Pick<Access, 'revision' | 'location' | 'asksToAdopt'> & { readonly hasRecord: boolean },
): Access {
  const { revision, location, asksToAdopt, hasRecord } = object;
  const hasMoved = location !== undefined && before?.resource !== undefined && !sameLocation(before.resource, location);
  const isStillValid = before !== undefined && (hasRecord || (before.revision === revision && !hasMoved));
  return { ...(isStillValid ? before : { state: 'untried' }), revision, location, asksToAdopt };
}

/** The access of an object that the provider has answered about its resource. "Not found" is such an answer too. */
export const accessAfterRead = (
  before: Access,
  resource: ResourceIdentity,
  intentions?: Pick<Access, 'fits' | 'wouldManage'>,
): Access => ({ ...before, ...intentions, state: 'proven', resource });

/** The access of an object whose reconcile has stopped short of its goal, with or without a fault. */
export function accessAfterFailure(before: Access, fault: Fault | undefined, attempts: number): Access {
  if (fault?.reason === NOT_GRANTED) return { ...before, state: 'denied' };
  const failedToRead = fault?.failed === 'resolve' || fault?.failed === 'observe';
  if (failedToRead && (fault.httpStatus === 401 || fault.httpStatus === 403)) return { ...before, state: 'denied' };
  if (before.state === 'proven') return before;
  return { ...before, state: fault?.remedy === 'retry' && attempts < MAX_FAILING_ATTEMPTS ? 'failing' : 'lacking' };
}

/** Users can edit a record, so it proves nothing if the object's own read was of another name, place or id. */
export function contradictsRead(record: ResourceIdentity | undefined, read: ResourceIdentity | undefined): boolean {
  if (!record || !read) return false;
  return !sameAddress(record, read) || (record.id !== undefined && read.id !== undefined && record.id !== read.id);
}

/**
 * Whether an object in another namespace counts as a child, or as another user of a shared list. Within a namespace
 * every object counts, because its author could use any Secret there.
 */
export function countsAcrossNamespaces(holdsResource: boolean, access: AccessState): boolean {
  // After a restart, a holder keeps its rights while it makes its first attempts.
  return holdsResource && access !== 'lacking' && access !== 'denied';
}

/**
 * The access that other objects assume for an object whose actor runs in this process. `isOverdue` says that its first
 * attempt is taking too long.
 */
export function accessOfManaged(
  shown: AccessState | undefined,
  recordIsContradicted: boolean,
  isOverdue: boolean,
): AccessState {
  if (shown === 'proven' && recordIsContradicted) return 'lacking';
  return (shown ?? 'untried') === 'untried' && isOverdue ? 'failing' : (shown ?? 'untried');
}

/** Another deployment may run the object's actor, and then only the status shows whether it has access. */
export function accessOfUnmanaged(holdsResource: boolean, statusShowsAccess: boolean, isOverdue: boolean): AccessState {
  if (!holdsResource) return 'lacking';
  if (statusShowsAccess) return 'proven';
  return isOverdue ? 'lacking' : 'untried';
}

/**
 * Whether the entries that an object in another namespace wants in a shared list count. Its spec alone cannot show
 * which list that is, because a name may lead elsewhere with other credentials. So once it has read its resource, its
 * record must name that one.
 */
export function countsAsPeer(record: ResourceIdentity | undefined, read: ResourceIdentity | undefined): boolean {
  return read === undefined || (record !== undefined && (record.id === undefined || record.id === read.id));
}
