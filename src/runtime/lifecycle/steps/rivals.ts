import type { Cause } from '../../../../machines/lifecycle.types.ts';
import type { CachedObject } from '../../cache/cached-object.ts';
import { indexKey } from '../../cache/dependency-index.ts';
import { sameJson } from '../../../api/json.ts';
import { Problem } from '../faults.ts';
import { annotationOf } from '../../record/annotations.ts';
import type { Subject } from '../subject.ts';
import { type ResourceClaim, sameLocation } from '../../record/record.ts';

/** An older namesake whose account hangs holds a younger one up for no longer than this. */
const ELDERS_WAIT_MS = 10_000;

/** One external resource. */
export type Identity = Pick<ResourceClaim, 'endpoint' | 'scope' | 'name'>;

export const sameIdentity = (a: Identity | undefined, b: Identity): boolean => a?.name === b.name && sameLocation(a, b);

const nameOf = ({ kind, metadata }: CachedObject): string => `${kind.type.kind} ${metadata.namespace}/${metadata.name}`;

const holds = (cached: CachedObject, identity: Identity): boolean =>
  sameIdentity(cached.record, identity) || sameIdentity(cached.intent, identity);

function isOlder(a: CachedObject, b: CachedObject): boolean {
  const [first, second] = [a.metadata.creationTimestamp, b.metadata.creationTimestamp];
  return first === second ? a.uid < b.uid : first < second;
}

/** Its spec asks for a resource of this name, and it would take one. */
function asksFor(cached: CachedObject, name: string): boolean {
  const isFree = !cached.record || cached.kind.replaceable === true;
  const takes = !cached.deleting && annotationOf(cached.object, 'management') !== 'observe';
  return isFree && takes && cached.parsedTarget.valid && cached.parsedTarget.value.name === name;
}

function namesakesOf({ manager, cached, kind }: Subject, name: string): CachedObject[] {
  return [...manager.cache.under(indexKey.sameName(kind.type.kind, name))].filter((other) => other !== cached);
}

function awaitNamesakes({ manager, cached, kind }: Subject, name: string): void {
  manager.dependencies.add(indexKey.sameName(kind.type.kind, name), cached.uid);
}

/** Notes where an object's spec points, for the sameName that are waiting to know. */
export function notePlace({ manager, cached, kind }: Subject, place: CachedObject['place']): void {
  if (sameJson(cached.place, place)) return;
  cached.place = place;
  if (cached.parsedTarget.valid)
    manager.dependencies.wake(indexKey.sameName(kind.type.kind, cached.parsedTarget.value.name), cached.uid);
}

/** Of two objects that name one resource, the recorded holder wins, else the older. Throws unless the subject does. */
export function assertUnrivalled(subject: Subject, identity: Identity): void {
  const { cached } = subject;
  const others = namesakesOf(subject, identity.name);
  const isHolder = sameIdentity(cached.record, identity);
  const elders = isHolder ? [] : others.filter((it) => it.managed && asksFor(it, identity.name) && isOlder(it, cached));
  const rival =
    others.find((it) => holds(it, identity) && (!isHolder || (!it.deleting && isOlder(it, cached)))) ??
    elders.find(({ place }) => typeof place === 'object' && sameLocation(place, identity));
  const mayWaitFor = ({ admittedAt }: CachedObject): boolean =>
    performance.now() - Math.max(subject.startedAt, admittedAt) < ELDERS_WAIT_MS;
  const unread = elders.some((it) => it.place === undefined && !it.record && mayWaitFor(it));
  if (!rival && !unread) return;
  awaitNamesakes(subject, identity.name);
  if (!rival) throw new Problem('wait', 'An older object names a resource of the same name.', { reason: 'Deciding' });
  const message = `${nameOf(rival)} already stands for ${JSON.stringify(identity.name)}. Delete one of the two objects, or change its name.`;
  throw new Problem('stall', message, { reason: 'Conflict' });
}

export interface Succession {
  /** Another object that holds the resource, or a live one that claims it. */
  readonly successor?: CachedObject;
  /** It cannot be told yet. */
  readonly unsure?: Cause;
}

/** Who else has a right to a resource that the subject is about to delete. */
export function successionOf(subject: Subject, holding: Identity & { readonly target: unknown }): Succession {
  const { cached } = subject;
  const others = namesakesOf(subject, holding.name);
  const isNear = (other: CachedObject): boolean => other.metadata.namespace === cached.metadata.namespace;
  const claimants = others.filter((other) => asksFor(other, holding.name));
  const successor =
    others.find((other) => holds(other, holding) && (!other.deleting || !cached.record)) ??
    claimants.find(({ place }) => typeof place === 'object' && sameLocation(place, holding)) ??
    claimants.find((other) => {
      const isTwin =
        isNear(other) && other.parsedTarget.valid && sameJson(other.parsedTarget.value.target, holding.target);
      return isTwin && !other.record && typeof other.place !== 'object';
    });
  if (successor) return { successor };

  // A rename in Git may rename a parent too, and the new object cannot tell where it points until that is settled.
  const unresolved = claimants.find((other) => {
    if (other.record || subject.pass?.controls.forced) return false;
    if (other.managed && other.place === undefined) return true;
    // What holds no data is not worth holding for a namesake that may never resolve.
    return isNear(other) && typeof other.place !== 'object' && !other.kind.replaceable;
  });
  if (!unresolved) return {};
  awaitNamesakes(subject, holding.name);
  const message =
    `${nameOf(unresolved)} names a resource of the same name, and it is not known yet whether that is this one. ` +
    'Fix or delete that object, or annotate this one with stateward.dev/deletion-policy=delete or keep.';
  return { unsure: { reason: 'PossibleSuccessor', message } };
}
