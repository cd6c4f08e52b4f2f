import type { Lookups, Readable, Referent } from '../../api/context.ts';
import type { Kind } from '../../api/kind.ts';
import { namespaceFor } from '../../kubernetes/resources.ts';
import type { KubeObject, ObjectKey } from '../../kubernetes/types.ts';
import { isReady } from '../../runtime/cache/cached-object.ts';

/** The objects of one kind, by `namespace/name`. */
export type Objects = ReadonlyMap<string, KubeObject>;

export const keyOf = ({ namespace = '', name }: ObjectKey): string => `${namespace}/${name}`;

/** Lookups among the listed objects, for a policy that depends on another object. */
export function lookupsIn(listed: ReadonlyMap<Kind, Objects>, namespace: string | undefined): Lookups {
  const kindOf = ({ type }: Readable): Kind | undefined => [...listed.keys()].find((it) => it.type.kind === type.kind);
  function referent<Spec>(readable: Readable<Spec>, kind: Kind, object: KubeObject): Referent<Spec> {
    const { metadata } = object;
    const deleting = metadata.deletionTimestamp !== undefined;
    const spec = readable.spec.safeParse(object.spec).data;
    return { object, metadata, spec, ready: isReady(kind, object), deleting, held: undefined };
  }
  const find: Lookups['find'] = (readable, key) => {
    const kind = kindOf(readable);
    const object =
      kind &&
      listed
        .get(kind)
        ?.get(keyOf({ name: key.name, namespace: namespaceFor(kind.type, key.namespace ?? namespace ?? '') }));
    return kind && object && referent(readable, kind, object);
  };
  return {
    find,
    get(readable, key) {
      const found = find(readable, key);
      if (found?.spec === undefined) throw new Error(`${readable.type.kind} ${key.name} is missing or invalid.`);
      return { ...found, spec: found.spec };
    },
    list(readable) {
      const kind = kindOf(readable);
      return kind ? [...(listed.get(kind)?.values() ?? [])].map((object) => referent(readable, kind, object)) : [];
    },
  };
}
