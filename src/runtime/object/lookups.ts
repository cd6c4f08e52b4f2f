import { z } from 'zod';
import { secrets } from '../../kubernetes/resources.ts';
import type { KubeObject, ObjectKey } from '../../kubernetes/types.ts';
import type { Lookups, Readable, Referent, Secret } from '../../api/context.ts';
import type { Entry } from '../cache/entry.ts';
import { topic } from '../cache/topics.ts';
import { Problem } from './faults.ts';
import type { Subject } from './subject.ts';

const missing = (message: string): Problem => new Problem('wait', message, { reason: 'DependencyMissing' });

/** Throws unless the cache can tell whether an object of the kind exists in the namespace. */
export function assertInSight({ world, entry }: Subject, kind: string, namespace?: string): void {
  const coverage = world.served.get(kind)?.coverage;
  if (!coverage) throw missing(`${kind} is not among the kinds that this operator was given.`);
  const sight = namespace === undefined ? coverage.sight : coverage.sightOf(namespace);
  if (sight === 'synced' || sight === 'missing') return;
  world.readers.add(topic.kind(kind), entry.uid);
  if (sight === 'listing') throw missing(`The objects of kind ${kind} are still being listed.`);
  throw new Problem('wait', sight.denied, { reason: 'Forbidden' });
}

export function findEntry(subject: Subject, kind: string, namespace: string, name: string): Entry | undefined {
  const key = topic.object(kind, namespace, name);
  assertInSight(subject, kind, namespace);
  subject.world.readers.add(key, subject.entry.uid);
  const found = subject.world.cache.withKey(key);
  if (found) subject.hide(`${found.uid} ${found.metadata.generation}`, found.survey.credentials);
  return found;
}

/** Lookups on behalf of an object in `home`. Whatever they read wakes the subject when it changes. */
export function lookupsFor(subject: Subject, home: string = subject.entry.metadata.namespace): Lookups {
  // An entry's spec was parsed by the schema of the kind with that name, which is the one that `Readable` carries.
  const find = <Spec>({ type }: Readable<Spec>, key: ObjectKey): Referent<Spec> | undefined =>
    findEntry(subject, type.kind, key.namespace || home, key.name)?.referent as Referent<Spec> | undefined;
  return {
    find,
    get: (kind, key) => {
      const found = find(kind, key);
      const name = `${kind.type.kind} ${key.namespace || home}/${key.name}`;
      if (!found) throw missing(`${name} does not exist.`);
      if (found.spec === undefined) throw missing(`${name} has an invalid spec.`);
      return { ...found, spec: found.spec };
    },
    list: <Spec>({ type }: Readable<Spec>) => {
      assertInSight(subject, type.kind);
      subject.world.readers.add(topic.kind(type.kind), subject.entry.uid);
      return subject.world.cache.list(type.kind) as readonly Referent<Spec>[];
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

export async function readSecret(subject: Subject, key: ObjectKey): Promise<Secret> {
  const namespace = key.namespace || subject.entry.metadata.namespace;
  const object = await subject.world.sideline(secrets).read(namespace, key.name, subject.entry.uid);
  if (!object) throw missing(`Secret ${namespace}/${key.name} does not exist.`);
  const found = decoded.get(object) ?? decode(object);
  decoded.set(object, found);
  subject.hide(`${object.metadata.uid} ${object.metadata.resourceVersion}`, found.values);
  return found.secret;
}
