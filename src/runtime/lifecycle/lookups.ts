/**
 * A kind's reads of other objects and of Secrets. Each makes a later change wake the object that asked. In isolation
 * mode, what is not granted to the object looks exactly like what does not exist, and a new grant wakes the object too.
 */
import { z } from 'zod';
import { describeKey, namespaceFor, secrets } from '../../kubernetes/resources.ts';
import type { KubeObject, ObjectKey } from '../../kubernetes/types.ts';
import type { Lookups, Readable, Referent, Secret } from '../../api/context.ts';
import type { CachedObject } from '../cache/cached-object.ts';
import { indexKey } from '../cache/dependency-index.ts';
import { RuntimeFailure } from './faults.ts';
import {
  assertAllowed,
  assertOperatorCredentials,
  grantOn,
  isGranted,
  isOperatorSecret,
  mayConnect,
  needsGrant,
} from './isolation.ts';
import type { ObjectRuntime } from './object-runtime.ts';

export interface Reader extends Pick<ObjectRuntime, 'manager' | 'cached' | 'recorder'> {
  /** Called when the reader is given something that it could not have had without a grant. */
  readonly onGrantUsed?: () => void;
}

const missing = (message: string): RuntimeFailure =>
  new RuntimeFailure('wait', message, { reason: 'DependencyMissing' });

/** Throws unless the cache can tell whether an object of the kind exists in the namespace. */
export function assertSynced({ manager, cached }: Reader, kind: string, namespace?: string): void {
  const watchScope = manager.kinds.get(kind)?.watchScope;
  if (!watchScope) throw missing(`${kind} is not among the kinds that this operator was given.`);
  const syncState = namespace === undefined ? watchScope.syncState : watchScope.syncStateIn(namespace);
  if (syncState === 'synced' || syncState === 'missing') return;
  manager.dependencies.add(indexKey.kind(kind), cached.uid);
  if (syncState === 'listing') throw missing(`The objects of kind ${kind} are still being listed.`);
  throw new RuntimeFailure('wait', syncState.denied, { reason: 'Forbidden' });
}

/** Whether objects in the namespace `from` may use the target. A use of a grant is reported to the reader. */
function tryUse(reader: Reader, from: string, target: KubeObject): boolean {
  if (!isGranted(reader, from, target)) return false;
  if (needsGrant(reader, from, target.metadata.namespace ?? '')) reader.onGrantUsed?.();
  return true;
}

/** The object, if it exists and objects in the namespace `from` may use it. */
export function findCached(
  reader: Reader,
  from: string,
  kind: string,
  { namespace, name }: Required<ObjectKey>,
): CachedObject | undefined {
  const key = indexKey.object(kind, namespace, name);
  assertSynced(reader, kind, namespace);
  reader.manager.dependencies.add(key, reader.cached.uid);
  const found = reader.manager.cache.withKey(key);
  if (!found || !tryUse(reader, from, found.object)) return undefined;
  reader.recorder.addCredentials(`${found.uid} ${found.metadata.generation}`, found.fieldScan.credentials);
  return found;
}

/** Every object of the kind, whatever isolation mode says. */
export function listCached<Spec>(reader: Reader, { type }: Readable<Spec>): readonly Referent<Spec>[] {
  assertSynced(reader, type.kind);
  reader.manager.dependencies.add(indexKey.kind(type.kind), reader.cached.uid);
  return reader.manager.cache.list(type.kind) as readonly Referent<Spec>[];
}

/** Users can forge a record, so it counts only if isolation mode lets its object call the provider. */
function holdsResource(reader: Reader, { metadata }: Referent): boolean {
  const other = reader.manager.cache.withUid(metadata.uid);
  return other?.record !== undefined && mayConnect(reader, other);
}

/** `defaultNamespace` is used for a key without a namespace. It is also the namespace that a grant must name. */
export function lookupsFor(reader: Reader, defaultNamespace: string = reader.cached.metadata.namespace): Lookups {
  // An object's spec was parsed by the schema of the kind with that name, which is the one that `Readable` carries.
  const find = <Spec>({ type }: Readable<Spec>, key: ObjectKey): Referent<Spec> | undefined =>
    findCached(reader, defaultNamespace, type.kind, {
      namespace: namespaceFor(type, key.namespace || defaultNamespace),
      name: key.name,
    })?.referent as Referent<Spec> | undefined;
  return {
    find,
    get: (kind, key) => {
      const found = find(kind, key);
      const namespace = namespaceFor(kind.type, key.namespace || defaultNamespace);
      assertAllowed(
        reader,
        { kind: kind.type.kind, namespace, name: key.name, grant: grantOn(found?.object) },
        defaultNamespace,
      );
      const name = `${kind.type.kind} ${describeKey({ namespace, name: key.name })}`;
      if (!found) throw missing(`${name} does not exist.`);
      if (found.spec === undefined) throw missing(`${name} has an invalid spec.`);
      return { ...found, spec: found.spec };
    },
    list: (kind, options) => {
      const all = listCached(reader, kind);
      if (!reader.manager.options.isolation) return all;
      const shown = all.filter(
        (it) =>
          tryUse(reader, defaultNamespace, it.object) ||
          (options?.ungrantedHolders === true && holdsResource(reader, it)),
      );
      return shown.length === all.length ? all : shown;
    },
  };
}

const dataSchema = z.record(z.string(), z.string()).catch({});
const decoded = new WeakMap<KubeObject, { readonly secret: Secret; readonly values: readonly string[] }>();

function decode(object: KubeObject): { readonly secret: Secret; readonly values: readonly string[] } {
  const { name, namespace, uid, resourceVersion, labels } = object.metadata;
  const entries = Object.entries(dataSchema.parse(object['data']));
  const data = Object.fromEntries(entries.map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
  const value = (key: string): string => {
    const text = Object.hasOwn(data, key) ? data[key] : undefined;
    if (text === undefined) throw missing(`Secret ${namespace}/${name} has no key ${JSON.stringify(key)}.`);
    return text;
  };
  const metadata = { name, namespace, uid, resourceVersion, labels };
  return { secret: { metadata, data, value }, values: Object.values(data) };
}

export async function readSecret(reader: Reader, key: ObjectKey): Promise<Secret> {
  const defaultNamespace = reader.cached.metadata.namespace;
  const namespace = key.namespace || defaultNamespace;
  if (namespace === '')
    throw new RuntimeFailure('stall', `Secret ${key.name} needs a namespace, because this object is cluster-scoped.`);
  const isOperators = isOperatorSecret(reader, { namespace, name: key.name });
  if (isOperators) assertOperatorCredentials(reader);
  const object = await reader.manager.metadataCache(secrets).read(namespace, key.name, reader.cached.uid);
  if (!isOperators && needsGrant(reader, defaultNamespace, namespace)) {
    assertAllowed(reader, { kind: secrets.kind, namespace, name: key.name, grant: grantOn(object) });
    reader.onGrantUsed?.();
  }
  if (!object) throw missing(`Secret ${namespace}/${key.name} does not exist.`);
  const found = decoded.get(object) ?? decode(object);
  decoded.set(object, found);
  reader.recorder.addCredentials(`${object.metadata.uid} ${object.metadata.resourceVersion}`, found.values);
  return found.secret;
}
