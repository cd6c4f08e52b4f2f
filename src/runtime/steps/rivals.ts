import type { Cause } from '../../../machines/lifecycle.types.ts';
import type { Entry } from '../cache/entry.ts';
import { topic } from '../cache/topics.ts';
import { sameJson } from '../../api/json.ts';
import { Problem } from '../object/faults.ts';
import { annotationOf } from '../object/policy.ts';
import type { Subject } from '../object/subject.ts';
import { type Holding, samePlace } from '../record.ts';

/** An older namesake whose account hangs holds a younger one up for no longer than this. */
const ELDERS_WAIT_MS = 10_000;

/** One external resource. */
export type Identity = Pick<Holding, 'endpoint' | 'scope' | 'name'>;

export const sameIdentity = (a: Identity | undefined, b: Identity): boolean => a?.name === b.name && samePlace(a, b);

const nameOf = ({ kind, metadata }: Entry): string => `${kind.type.kind} ${metadata.namespace}/${metadata.name}`;

const holds = (entry: Entry, identity: Identity): boolean =>
  sameIdentity(entry.record, identity) || sameIdentity(entry.intent, identity);

function isOlder(a: Entry, b: Entry): boolean {
  const [first, second] = [a.metadata.creationTimestamp, b.metadata.creationTimestamp];
  return first === second ? a.uid < b.uid : first < second;
}

/** Its spec asks for a resource of this name, and it would take one. */
function asksFor(entry: Entry, name: string): boolean {
  const isFree = !entry.record || entry.kind.replaceable === true;
  const takes = !entry.deleting && annotationOf(entry.object, 'management') !== 'observe';
  return isFree && takes && entry.aim.valid && entry.aim.value.name === name;
}

function namesakesOf({ world, entry, kind }: Subject, name: string): Entry[] {
  return [...world.cache.under(topic.namesakes(kind.type.kind, name))].filter((other) => other !== entry);
}

function awaitNamesakes({ world, entry, kind }: Subject, name: string): void {
  world.readers.add(topic.namesakes(kind.type.kind, name), entry.uid);
}

/** Notes where an object's spec points, for the namesakes that are waiting to know. */
export function notePlace({ world, entry, kind }: Subject, place: Entry['place']): void {
  if (sameJson(entry.place, place)) return;
  entry.place = place;
  if (entry.aim.valid) world.readers.wake(topic.namesakes(kind.type.kind, entry.aim.value.name), entry.uid);
}

/** Of two objects that name one resource, the recorded holder wins, else the older. Throws unless the subject does. */
export function assertUnrivalled(subject: Subject, identity: Identity): void {
  const { entry } = subject;
  const others = namesakesOf(subject, identity.name);
  const isHolder = sameIdentity(entry.record, identity);
  const elders = isHolder ? [] : others.filter((it) => it.managed && asksFor(it, identity.name) && isOlder(it, entry));
  const rival =
    others.find((it) => holds(it, identity) && (!isHolder || (!it.deleting && isOlder(it, entry)))) ??
    elders.find(({ place }) => typeof place === 'object' && samePlace(place, identity));
  const mayWaitFor = ({ admittedAt }: Entry): boolean =>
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
  readonly successor?: Entry;
  /** It cannot be told yet. */
  readonly unsure?: Cause;
}

/** Who else has a right to a resource that the subject is about to delete. */
export function successionOf(subject: Subject, holding: Identity & { readonly target: unknown }): Succession {
  const { entry } = subject;
  const others = namesakesOf(subject, holding.name);
  const isNear = (other: Entry): boolean => other.metadata.namespace === entry.metadata.namespace;
  const claimants = others.filter((other) => asksFor(other, holding.name));
  const successor =
    others.find((other) => holds(other, holding) && (!other.deleting || !entry.record)) ??
    claimants.find(({ place }) => typeof place === 'object' && samePlace(place, holding)) ??
    claimants.find((other) => {
      const isTwin = isNear(other) && other.aim.valid && sameJson(other.aim.value.target, holding.target);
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
