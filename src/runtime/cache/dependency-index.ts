import type { Location } from '../record/record.ts';
import { Multimap } from './multimap.ts';

/** The names under which objects are indexed, and dependencies wait for changes. */
export const indexKey = {
  object: (kind: string, namespace: string | undefined, name: string): string => `${kind}/${namespace ?? ''}/${name}`,
  kind: (kind: string): string => kind,
  sameName: (kind: string, name: string): string => `name ${kind} ${name}`,
  neighbours: (kind: string, { endpoint, scope }: Location): string => `place ${kind} ${endpoint} ${scope ?? ''}`,
  children: (parent: string): string => `children ${parent}`,
};

/** Who has read what during their latest pass, and so must be woken when it changes. */
export class DependencyIndex {
  readonly #byTopic = new Multimap<string>();
  readonly #byReader = new Map<string, string[]>();
  readonly #wake: (uids: readonly string[]) => void;

  constructor(wake: (uids: readonly string[]) => void) {
    this.#wake = wake;
  }

  add(name: string, uid: string): void {
    if (!this.#byTopic.add(name, uid)) return;
    const names = this.#byReader.get(uid);
    if (names) names.push(name);
    else this.#byReader.set(uid, [name]);
  }

  forget(uid: string): void {
    for (const name of this.#byReader.get(uid) ?? []) this.#byTopic.delete(name, uid);
    this.#byReader.delete(uid);
  }

  has(name: string): boolean {
    return this.#byTopic.has(name);
  }

  wake(name: string, except?: string): void {
    const uids = [...this.#byTopic.get(name)].filter((uid) => uid !== except);
    if (uids.length > 0) this.#wake(uids);
  }
}
