import type { Cause } from '../../../machines/lifecycle.types.ts';
import { type CachedObject, isReady } from '../cache/cached-object.ts';
import { indexKey } from '../cache/dependency-index.ts';
import type { Reference } from '../../api/kind.ts';
import { assertSynced, findCached, lookupsFor } from './lookups.ts';
import type { Subject } from './subject.ts';

const CHILDREN_NAMED = 5;

/** What `owner` refers to. Whatever is read on the way wakes the subject. */
function referencesOf(subject: Subject, owner: CachedObject): (Reference & { readonly namespace: string })[] {
  const { kind, spec, metadata } = owner;
  if (!kind.references || !spec.valid) return [];
  const session = subject.manager.runtimeOf(kind).session.shared;
  return kind
    .references({ ...lookupsFor(subject, metadata.namespace), spec: spec.value, metadata, session })
    .map((reference) => ({ ...reference, namespace: reference.namespace || metadata.namespace }));
}

const keyOf = ({ kind, namespace, name }: Reference): string => indexKey.object(kind.type.kind, namespace, name);

/** Follows the subject's references: whose deletion must wait for it, and what keeps it from creating its resource. */
export function followReferences(subject: Subject): { parents: string[]; blocked: Cause | undefined } {
  const { cached } = subject;
  const references = referencesOf(subject, cached);
  subject.references = references.map(keyOf);
  const obstacles = references.map((reference): Cause | undefined => {
    const { kind, namespace, name, gates = true, blocksDeletion = true } = reference;
    const other = findCached(subject, kind.type.kind, namespace, name);
    const named = `${kind.type.kind} ${namespace}/${name}`;
    if (other?.deleting) {
      // It stays usable by the children that it is waiting for, and takes no new ones.
      const isChild = cached.inherited || cached.record?.parents?.includes(other.key) === true;
      if (isChild || !(gates || blocksDeletion)) return undefined;
      return { reason: 'DependencyNotReady', message: `${named} is being deleted.` };
    }
    if (!gates || (other && isReady(other.kind, other.object))) return undefined;
    return other
      ? { reason: 'DependencyNotReady', message: `Waiting for ${named} to become Ready.` }
      : { reason: 'DependencyMissing', message: `${named} does not exist.` };
  });
  const parents = references.filter(({ blocksDeletion = true }) => blocksDeletion).map(keyOf);
  return { parents, blocked: obstacles.find(Boolean) };
}

function refersTo(subject: Subject, child: CachedObject): boolean {
  try {
    return referencesOf(subject, child).some((it) => it.blocksDeletion !== false && keyOf(it) === subject.cached.key);
  } catch {
    // Its references cannot be followed, and its own status says so.
    return false;
  }
}

/** Why the subject's deletion must wait, if objects that hold a resource still refer to it. */
export function childrenOf(subject: Subject): Cause | undefined {
  const { manager, cached, kind } = subject;
  for (const { kind: other } of manager.kinds.values()) {
    const mayBeChild = other.references !== undefined && other !== kind && other.provider === kind.provider;
    if (mayBeChild) assertSynced(subject, other.type.kind);
  }
  const inherited = [...manager.cache.inherited].filter((child) => child !== cached && refersTo(subject, child));
  const recorded = [...manager.cache.under(indexKey.children(cached.key))].filter((child) => child !== cached);
  const children = [...new Set([...recorded, ...inherited])].map(({ key }) => key).toSorted();
  if (children.length === 0) return undefined;
  manager.dependencies.add(indexKey.children(cached.key), cached.uid);
  for (const child of inherited) manager.dependencies.add(child.key, cached.uid);
  const named = children.slice(0, CHILDREN_NAMED).map((key) => key.replace('/', ' '));
  if (children.length > CHILDREN_NAMED) named.push(`and ${children.length - CHILDREN_NAMED} more`);
  return {
    reason: 'InUse',
    message: `Deletion waits for the objects that still refer to this one: ${named.join(', ')}.`,
  };
}
