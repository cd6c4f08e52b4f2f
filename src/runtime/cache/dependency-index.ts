import type { Location } from '../../../machines/decisions/facts.ts';
import { Multimap } from './multimap.ts';

/** The keys under which the cache indexes objects. A reconcile that looks one up is woken when those objects change. */
export const indexKey = {
  object: (kind: string, namespace: string | undefined, name: string): string => `${kind}/${namespace ?? ''}/${name}`,
  kind: (kind: string): string => kind,
  sameName: (kind: string, name: string): string => `name ${kind} ${name}`,
  sameId: (kind: string, id: string): string => `id ${kind} ${id}`,
  /** Whether the key is a `sameName` or a `sameId`. */
  isIdentity: (key: string): boolean => key.startsWith('name ') || key.startsWith('id '),
  neighbours: (kind: string, { endpoint, scope }: Location): string => `location ${kind} ${endpoint} ${scope ?? ''}`,
  children: (parent: string): string => `children ${parent}`,
};

/** Remembers which index keys each object looked up in its latest reconcile, in order to wake it when they change. */
export class DependencyIndex {
  readonly #byKey = new Multimap<string>();
  readonly #byReader = new Map<string, string[]>();
  readonly #wake: (uids: readonly string[]) => void;

  constructor(wake: (uids: readonly string[]) => void) {
    this.#wake = wake;
  }

  add(key: string, uid: string): void {
    if (!this.#byKey.add(key, uid)) return;
    const keys = this.#byReader.get(uid);
    if (keys) keys.push(key);
    else this.#byReader.set(uid, [key]);
  }

  forget(uid: string): void {
    for (const key of this.#byReader.get(uid) ?? []) this.#byKey.delete(key, uid);
    this.#byReader.delete(uid);
  }

  keysOf(uid: string): readonly string[] {
    return this.#byReader.get(uid) ?? [];
  }

  wakeObject(uid: string): void {
    this.#wake([uid]);
  }

  has(key: string): boolean {
    return this.#byKey.has(key);
  }

  wake(key: string, except?: string): void {
    const uids = [...this.#byKey.get(key)].filter((uid) => uid !== except);
    if (uids.length > 0) this.#wake(uids);
  }
}
