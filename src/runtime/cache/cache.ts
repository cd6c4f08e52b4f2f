import type { KubeObject } from '../../kubernetes/types.ts';
import type { Referent } from '../../api/context.ts';
import { fieldsOf, sameJson } from '../../api/json.ts';
import type { Kind } from '../../api/kind.ts';
import { asHeld, type Ledger, RECORD } from '../record.ts';
import { Entry, finalizerOf, isReady } from './entry.ts';
import { Multimap } from './multimap.ts';
import { type Readers, topic } from './topics.ts';

const REMEMBERED_DELETIONS = 10_000;
const INHERITED = 'inherited';

export interface CacheListener {
  /** Whether this operator runs an actor for the object. */
  readonly manages: (kind: Kind, object: KubeObject) => boolean;
  /** It is new, or someone else changed what it asks for. */
  readonly edited: (entry: Entry) => void;
  /** Someone else changed only its status. */
  readonly touched: (entry: Entry) => void;
  readonly gone: (entry: Entry) => void;
  /** The watch showed a version out of order, so the API server must be asked. */
  readonly doubt: (kind: Kind, object: KubeObject) => void;
}

const versionOf = (object: KubeObject): number => Number(object.metadata.resourceVersion);

function asksDifferently(kind: Kind, { metadata: a }: KubeObject, { metadata: b }: KubeObject): boolean {
  const finalizer = finalizerOf(kind);
  return (
    a.generation !== b.generation ||
    a.deletionTimestamp !== b.deletionTimestamp ||
    Boolean(a.finalizers?.includes(finalizer)) !== Boolean(b.finalizers?.includes(finalizer)) ||
    !sameJson(a.annotations, b.annotations) ||
    !sameJson(a.labels, b.labels)
  );
}

/** What other objects may rely on. A change to anything else wakes nobody. */
function published(kind: Kind, object: KubeObject, record: Ledger | undefined): unknown {
  const { generation, deletionTimestamp, annotations, finalizers } = object.metadata;
  const status = { ...fieldsOf(object.status), conditions: undefined, phase: undefined, observedGeneration: undefined };
  const notes = { ...annotations, [RECORD]: undefined };
  return [generation, deletionTimestamp, finalizers, notes, isReady(kind, object), status, record && asHeld(record)];
}

/** Every object of the operator's kinds, indexed by what it claims and whom it refers to. */
export class Cache {
  readonly #byUid = new Map<string, Entry>();
  readonly #byKey = new Map<string, Entry>();
  readonly #index = new Multimap<Entry>();
  readonly #lists = new Map<string, readonly Referent[]>();
  readonly #deleted = new Set<string>();
  readonly #readers: Readers;
  readonly #listener: CacheListener;

  constructor(readers: Readers, listener: CacheListener) {
    this.#readers = readers;
    this.#listener = listener;
  }

  get size(): number {
    return this.#byUid.size;
  }

  all(): IterableIterator<Entry> {
    return this.#byUid.values();
  }

  withUid(uid: string): Entry | undefined {
    return this.#byUid.get(uid);
  }

  withKey(key: string): Entry | undefined {
    return this.#byKey.get(key);
  }

  /** Takes any topic but an object's own. */
  under(name: string): ReadonlySet<Entry> {
    return this.#index.get(name);
  }

  list(kind: string): readonly Referent[] {
    const list = this.#lists.get(kind) ?? [...this.under(topic.kind(kind))].map((entry) => entry.referent);
    this.#lists.set(kind, list);
    return list;
  }

  /** Objects that may hold a resource and refer to others, and have no record yet that names those. */
  get inherited(): ReadonlySet<Entry> {
    return this.#index.get(INHERITED);
  }

  /** Takes what a list or a watch showed. It may be older than what our own write returned. */
  watched(kind: Kind, object: KubeObject): void {
    const entry = this.#byUid.get(object.metadata.uid);
    const version = versionOf(object);
    if (entry?.deferred) return void entry.deferred.push(object);
    if (entry ? version < entry.watchedVersion : this.#deleted.has(object.metadata.uid)) {
      if (entry) entry.watchedVersion = version;
      return this.#listener.doubt(kind, object);
    }
    if (entry) entry.watchedVersion = version;
    if (!entry || !(version <= versionOf(entry.object))) this.fetched(kind, object);
  }

  /** Takes what the API server has just answered. */
  fetched(kind: Kind, object: KubeObject): void {
    const known = this.#byUid.get(object.metadata.uid);
    if (!known) return this.#add(kind, object);
    if (known.object.metadata.resourceVersion === object.metadata.resourceVersion) return;
    const edited = asksDifferently(kind, known.object, object);
    if (edited) known.revision += 1;
    this.written(known, object, 'others');
    if (edited) this.#listener.edited(known);
    else this.#listener.touched(known);
  }

  /** Takes the result of our own write, which starts no pass. */
  written(entry: Entry, object: KubeObject, by: 'us' | 'others' = 'us'): void {
    const { kind, object: before, record, filed } = entry;
    entry.replace(object, by);
    if (entry.gone) return;
    entry.managed = this.#listener.manages(kind, object);
    this.refile(entry);
    if (entry.tentative && by === 'us') return;
    const heard = [entry.key, ...filed, ...entry.filed].filter((name) => this.#wakesOnChange(name));
    if (heard.length === 0 || sameJson(published(kind, before, record), published(kind, object, entry.record))) return;
    for (const name of new Set(heard)) this.#readers.wake(name, entry.uid);
  }

  remove(uid: string): void {
    const entry = this.#byUid.get(uid);
    if (!entry) return;
    const { filed } = entry;
    entry.goneAt = performance.now();
    entry.revision += 1;
    this.#byUid.delete(uid);
    this.#byKey.delete(entry.key);
    this.#deleted.add(uid);
    if (this.#deleted.size > REMEMBERED_DELETIONS) this.#deleted.clear();
    this.refile(entry);
    this.#listener.gone(entry);
    this.#announce(entry, filed);
  }

  /** Brings the indexes up to date with an entry's spec, record and intent. */
  refile(entry: Entry): void {
    const before = entry.filed;
    this.#lists.delete(entry.kind.type.kind);
    const keys = entry.gone ? [] : indexKeysOf(entry);
    if (sameJson(keys, before)) return;
    // The index holds the earlier strings, so equal ones would be kept twice.
    entry.filed = keys.map((name) => before.find((earlier) => earlier === name) ?? name);
    for (const name of entry.filed) this.#index.add(name, entry);
    for (const name of before) {
      if (entry.filed.includes(name)) continue;
      this.#index.delete(name, entry);
      if (!this.#wakesOnChange(name) && !this.#index.has(name)) this.#readers.wake(name);
    }
  }

  #add(kind: Kind, object: KubeObject): void {
    const entry = new Entry(kind, object);
    const replaced = this.#byKey.get(entry.key);
    if (replaced) this.remove(replaced.uid);
    entry.watchedVersion = versionOf(object);
    entry.managed = this.#listener.manages(kind, object);
    this.#deleted.delete(entry.uid);
    this.#byUid.set(entry.uid, entry);
    this.#byKey.set(entry.key, entry);
    this.refile(entry);
    this.#listener.edited(entry);
    this.#announce(entry, entry.filed);
  }

  #announce(entry: Entry, filed: readonly string[]): void {
    for (const name of [entry.key, ...filed]) if (this.#wakesOnChange(name)) this.#readers.wake(name, entry.uid);
  }

  /** A parent is woken by its last child's leaving alone, or a thousand children would cost it a thousand passes. */
  #wakesOnChange(name: string): boolean {
    return this.#readers.has(name) && !name.startsWith(topic.children(''));
  }
}

function indexKeysOf(entry: Entry): string[] {
  const { kind } = entry.kind.type;
  const { aim } = entry;
  const keys = new Set([topic.kind(kind)]);
  if (aim.valid && !entry.kind.referenceOnly) keys.add(topic.namesakes(kind, aim.value.name));
  if (entry.inherited && entry.kind.references) keys.add(INHERITED);
  for (const record of [entry.record, entry.intent]) {
    if (!record) continue;
    keys.add(topic.namesakes(kind, record.name)).add(topic.neighbours(kind, record));
    for (const parent of record.parents ?? []) keys.add(topic.children(parent));
  }
  return [...keys];
}
