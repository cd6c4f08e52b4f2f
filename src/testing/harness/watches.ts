import type { WatchEvent } from '../../kubernetes/types.ts';

/** Returns what the operator gets in place of an event: nothing, the event, or several. */
export type Tamper = (event: WatchEvent) => readonly WatchEvent[];

export interface OpenWatch {
  readonly kind: string;
  /** Ends it with this HTTP status, or with 0 for a cut connection. */
  readonly end: (status: number) => void;
}

/** The operator's open watches. */
export class Watches {
  readonly #open = new Set<OpenWatch>();
  readonly #tampers = new Set<Tamper>();
  readonly #versions = new Map<string, number>();

  /** Breaks the connections. The operator resumes where it was. */
  cut(kind?: string): void {
    for (const watch of this.#of(kind)) watch.end(0);
  }

  /** Ends them with 410 Gone. The operator must list again. */
  expire(kind?: string): void {
    for (const watch of this.#of(kind)) watch.end(410);
  }

  /** Drops, repeats or reorders events, until the returned function is called. */
  tamper(tamper: Tamper): () => void {
    this.#tampers.add(tamper);
    return () => void this.#tampers.delete(tamper);
  }

  isOpen(kind: string): boolean {
    return this.#of(kind).length > 0;
  }

  /** The newest resource version that a list or a watch has brought. It is a number on a server backed by etcd. */
  versionOf(kind: string): number {
    return this.#versions.get(kind) ?? 0;
  }

  /** For the transport. */
  noteVersion(kind: string, resourceVersion: string): void {
    this.#versions.set(kind, Math.max(this.versionOf(kind), Number(resourceVersion)));
  }

  /** For the transport. Returns the function that forgets the watch. */
  add(watch: OpenWatch): () => void {
    this.#open.add(watch);
    return () => void this.#open.delete(watch);
  }

  /** For the transport. */
  apply(event: WatchEvent): readonly WatchEvent[] {
    return [...this.#tampers].reduce<readonly WatchEvent[]>((events, tamper) => events.flatMap(tamper), [event]);
  }

  #of(kind: string | undefined): OpenWatch[] {
    return [...this.#open].filter((watch) => kind === undefined || watch.kind === kind);
  }
}
