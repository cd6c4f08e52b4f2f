import type { WatchEvent } from '../../kubernetes/types.ts';

/** Returns what the operator gets in place of an event: nothing, the event, or several. */
export type Tamper = (event: WatchEvent) => readonly WatchEvent[];

export interface OpenWatch {
  readonly kind: string;
  /** Ends the watch with this HTTP status, or with 0 for a cut connection. */
  readonly end: (status: number) => void;
}

/** The operator's open watches. */
export class Watches {
  readonly #open = new Set<OpenWatch>();
  readonly #tampers = new Set<Tamper>();
  /** The key is the kind and the watched namespace, which is empty for a watch of the whole cluster. */
  readonly #versions = new Map<string, { kind: string; namespace: string; version: number }>();
  #silence: { readonly kinds: readonly string[]; readonly withheld: (() => void)[] } | undefined;

  /** Breaks the connections. The operator resumes where it was. */
  cut(kind?: string): void {
    for (const watch of this.#of(kind)) watch.end(0);
  }

  /** Ends the watches with 410 Gone, so that the operator must list again. */
  expire(kind?: string): void {
    for (const watch of this.#of(kind)) watch.end(410);
  }

  /** Drops, repeats or reorders events, until the returned function is called. */
  tamper(tamper: Tamper): () => void {
    this.#tampers.add(tamper);
    return () => void this.#tampers.delete(tamper);
  }

  /**
   * Keeps the watches of these kinds open and delivers nothing, as a stuck proxy does. The returned function ends the
   * silence and delivers what was withheld.
   */
  silence(kinds: readonly string[]): () => void {
    if (this.#silence) throw new Error('Watches are silent already');
    const withheld: (() => void)[] = [];
    this.#silence = { kinds, withheld };
    return () => {
      if (this.#silence?.withheld === withheld) this.#silence = undefined;
      for (const deliver of withheld.splice(0)) deliver();
    };
  }

  isOpen(kind: string): boolean {
    return this.#of(kind).length > 0;
  }

  /**
   * The newest resource version that a list or a watch has brought, of one namespace or of any. It is a number on a
   * server backed by etcd.
   */
  versionOf(kind: string, namespace?: string): number {
    const covering = [...this.#versions.values()].filter(
      (each) => each.kind === kind && (namespace === undefined || [namespace, ''].includes(each.namespace)),
    );
    return Math.max(0, ...covering.map(({ version }) => version));
  }

  /** The intercepted client calls this with each resource version that it receives. */
  noteVersion(kind: string, namespace: string | undefined, resourceVersion: string): void {
    const key = `${kind}/${namespace ?? ''}`;
    const version = Math.max(this.#versions.get(key)?.version ?? 0, Number(resourceVersion));
    this.#versions.set(key, { kind, namespace: namespace ?? '', version });
  }

  /** The intercepted client calls this. It delivers an event now, or when the silence of its kind ends. */
  unlessSilent(kind: string, deliver: () => void): void {
    if (this.#silence?.kinds.includes(kind)) this.#silence.withheld.push(deliver);
    else deliver();
  }

  /** The intercepted client calls this when a watch opens. The returned function forgets the watch. */
  add(watch: OpenWatch): () => void {
    this.#open.add(watch);
    return () => void this.#open.delete(watch);
  }

  /** Returns the events that the intercepted client must deliver in place of this one. */
  apply(event: WatchEvent): readonly WatchEvent[] {
    return [...this.#tampers].reduce<readonly WatchEvent[]>((events, tamper) => events.flatMap(tamper), [event]);
  }

  #of(kind: string | undefined): OpenWatch[] {
    return [...this.#open].filter((watch) => kind === undefined || watch.kind === kind);
  }
}
