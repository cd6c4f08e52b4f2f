/** Finds the other objects that hold a resource or ask for it, as facts for the conflict and succession decisions. */
import type { Claimant, Namesake, ResourceIdentity } from '../../../machines/decisions/facts.ts';
import { sameResource } from '../../../machines/decisions/identity.ts';
import { sameJson } from '../../api/json.ts';
import { accessStateOf, currentAccess } from '../cache/access.ts';
import type { CachedObject } from '../cache/cached-object.ts';
import { indexKey } from '../cache/dependency-index.ts';
import { annotationOf } from '../record/annotations.ts';
import type { ResourceClaim } from '../record/record.ts';
import type { ObjectRuntime } from './object-runtime.ts';

type Asker = Pick<ObjectRuntime, 'manager' | 'cached' | 'kind'>;

function indexKeysOf({ kind: { type } }: Asker, { name, id }: ResourceIdentity): string[] {
  return [indexKey.sameName(type.kind, name), ...(id === undefined ? [] : [indexKey.sameId(type.kind, id)])];
}

function claimOn(cached: CachedObject, resource: ResourceIdentity): Claimant['claim'] {
  const location = cached.access?.location ?? cached.access?.resource;
  const isFor = (claim: ResourceClaim | undefined): boolean => {
    if (!claim) return false;
    // Users can edit the record, so its server id counts only until the object's connection has answered.
    const serverId = location?.endpoint === claim.endpoint ? location.serverId : claim.serverId;
    return sameResource({ ...claim, serverId }, resource);
  };
  if (isFor(cached.record) || isFor(cached.pendingRecord)) return 'recorded';
  return isFor(cached.stored.restored) ? 'restored' : 'none';
}

export function claimantOf(cached: CachedObject, claim: Claimant['claim']): Claimant {
  const { namespace, creationTimestamp, uid } = cached.metadata;
  return { key: cached.key, namespace, creationOrder: `${creationTimestamp} ${uid}`, claim };
}

/** Whether the object's spec asks for the resource, as far as is known before it has connected. */
function asksFor(other: CachedObject, resource: ResourceIdentity): boolean {
  const { record, kind, parsedTarget, object } = other;
  if ((record && !kind.replaceable) || annotationOf(object, 'management') === 'observe') return false;
  if (!parsedTarget.valid || parsedTarget.value.name !== resource.name) return false;
  const location = other.access?.revision === other.revision ? other.access.location : undefined;
  return location === undefined || sameResource({ ...location, name: resource.name }, resource);
}

function asNamesake(other: CachedObject, resource: ResourceIdentity, target: unknown, since: number): Namesake[] {
  const claim = claimOn(other, resource);
  if (claim === 'none' && !asksFor(other, resource)) return [];
  const known = currentAccess(other);
  let access = accessStateOf(other, since);
  // Only an edited record, or a rename at the provider, gives one id to objects with two names.
  if (claim === 'recorded' && (other.pendingRecord ?? other.record)?.name !== resource.name) access = 'denied';
  // Access to the resource in an object's record does not prove access to another one that it asks for.
  if (claim === 'none' && other.record && known?.resource && sameResource(known.resource, resource))
    access = known.state;
  else if (claim === 'none' && other.record && access === 'proven') access = 'failing';
  return [
    {
      ...claimantOf(other, claim),
      deleting: other.deleting,
      access,
      fits: known?.fits === true,
      wouldManage: known?.wouldManage === true,
      asksToAdopt: known?.asksToAdopt ?? access === 'untried',
      sameTarget: other.parsedTarget.valid && sameJson(other.parsedTarget.value.target, target),
    },
  ];
}

/** `since` is when the asking actor started. `target` is the part of its spec that finds the resource. */
export function namesakesOf(asker: Asker, resource: ResourceIdentity, target: unknown, since: number): Namesake[] {
  const others = new Set(indexKeysOf(asker, resource).flatMap((key) => [...asker.manager.cache.byIndex(key)]));
  others.delete(asker.cached);
  return [...others].flatMap((other) => asNamesake(other, resource, target, since));
}

/** Makes a change of any namesake wake the asker, and starts those that still wait for their first reconcile. */
export function watchNamesakes(asker: Asker, resource: ResourceIdentity, namesakes: readonly Namesake[]): void {
  const { dependencies, cache } = asker.manager;
  for (const key of indexKeysOf(asker, resource)) dependencies.add(key, asker.cached.uid);
  for (const { key } of namesakes) {
    const other = cache.withKey(key);
    if (other?.record && !other.access) dependencies.wakeObject(other.uid);
  }
}
