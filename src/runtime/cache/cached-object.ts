import type { KubeObject, ObjectMeta } from '../../kubernetes/types.ts';
import type { Referent } from '../../api/context.ts';
import { fieldsOf, type Fields, isList } from '../../api/json.ts';
import type { Kind } from '../../api/kind.ts';
import { asHeld, type ResourceClaim, type ObjectRecord, type Location, readRecord, RECORD } from '../record/record.ts';
import { parse, type Parsed, survey, type Survey } from '../schema.ts';
import { indexKey } from './dependency-index.ts';

/** A parsed target, and the name that the kind works out from it. */
export interface ParsedTarget {
  readonly target: unknown;
  readonly name: string;
}

export function conditionsOf(object: KubeObject): readonly Fields[] {
  const { conditions } = fieldsOf(object.status);
  return isList(conditions) ? conditions.map(fieldsOf) : [];
}

export function isReady(kind: Kind, object: KubeObject): boolean {
  if (kind.conventions?.isReady) return kind.conventions.isReady(object);
  const ready = conditionsOf(object).find(({ type }) => type === 'Ready');
  return ready?.['status'] === 'True' || ready?.['reason'] === 'UnsupportedFields';
}

export const finalizerOf = (kind: Kind): string => kind.conventions?.finalizer ?? 'stateward.dev/finalizer';

/** One object in the cache, with what is parsed from it. */
export class CachedObject {
  readonly kind: Kind;
  readonly uid: string;
  /** `Kind/namespace/name`. */
  readonly key: string;
  object: KubeObject;
  /** Absent when there is none that this object could have written. */
  record: ObjectRecord | undefined;
  recordIsNewer = false;
  /** Counts the edits that others made. */
  revision = 0;
  /** When the cache learned that the object no longer exists. */
  goneAt: number | undefined;
  /** This operator runs an actor for it. */
  managed = false;
  /** Where the current spec points: absent until its first pass has tried, `unknown` if that failed. */
  place: Location | 'unknown' | undefined;
  /** When its pass last got through the workQueue. Infinite while it waits there. */
  admittedAt = -Infinity;
  /** A record that is being written. Others must already respect it. */
  intent: ObjectRecord | undefined;
  /** A claim is being made or taken back. That wakes nobody, or two refused objects would outrun each other's backoff. */
  tentative = false;
  /** The version that the watch last showed. Our own writes put `object` ahead of it. */
  watchedVersion = 0;
  /** While we write, the watch's news waits here, so that our echo is not taken for an edit. */
  deferred: KubeObject[] | undefined;
  /** The index keys that it is indexKeys under. */
  indexKeys: readonly string[] = [];
  #spec: Parsed<unknown> | undefined;
  #parsedTarget: Parsed<ParsedTarget> | undefined;
  #survey: Survey | undefined;

  constructor(kind: Kind, object: KubeObject) {
    this.kind = kind;
    this.object = object;
    this.uid = object.metadata.uid;
    this.key = indexKey.object(kind.type.kind, object.metadata.namespace, object.metadata.name);
    this.#readRecord();
  }

  get metadata(): ObjectMeta & { readonly namespace: string } {
    const { metadata } = this.object;
    return isNamespaced(metadata) ? metadata : { ...metadata, namespace: '' };
  }

  get gone(): boolean {
    return this.goneAt !== undefined;
  }

  get deleting(): boolean {
    return this.gone || this.object.metadata.deletionTimestamp !== undefined;
  }

  get hasFinalizer(): boolean {
    return !this.gone && this.object.metadata.finalizers?.includes(finalizerOf(this.kind)) === true;
  }

  /** The finalizer is there and our record is not: another operator ran before, or the manifest is a copy. */
  get inherited(): boolean {
    return this.hasFinalizer && this.record === undefined;
  }

  /** The record is in memory only, since the object was replaced whole. */
  get lostRecord(): boolean {
    return this.record !== undefined && this.object.metadata.annotations?.[RECORD] === undefined;
  }

  get spec(): Parsed<unknown> {
    return (this.#spec ??= parse(this.kind.spec, this.object.spec ?? {}, 'spec'));
  }

  get parsedTarget(): Parsed<ParsedTarget> {
    return (this.#parsedTarget ??= this.parseTarget(this.object.spec ?? {}));
  }

  get survey(): Survey {
    return (this.#survey ??= survey(this.kind.spec, this.object.spec));
  }

  /** Its status says Ready, about this generation. */
  get settled(): boolean {
    return this.#observedGeneration !== undefined && this.looksSettled;
  }

  /** The same, or Ready under a CRD that stores no generation. Good enough to decide who goes first. */
  get looksSettled(): boolean {
    const { generation } = this.object.metadata;
    return !this.deleting && (this.#observedGeneration ?? generation) === generation && isReady(this.kind, this.object);
  }

  get #observedGeneration(): unknown {
    const ready = (): Fields | undefined => conditionsOf(this.object).find(({ type }) => type === 'Ready');
    return fieldsOf(this.object.status)['observedGeneration'] ?? ready()?.['observedGeneration'];
  }

  get referent(): Referent {
    const { object, spec, record, deleting } = this;
    const ready = isReady(this.kind, object);
    const held = record && asHeld(record);
    return { object, metadata: object.metadata, spec: spec.valid ? spec.value : undefined, ready, deleting, held };
  }

  parseTarget(input: unknown): Parsed<ParsedTarget> {
    const target = parse(this.kind.target, input, 'spec');
    if (!target.valid) return target;
    try {
      const name = this.kind.identity({ target: target.value, metadata: this.metadata });
      return { valid: true, value: { target: target.value, name } };
    } catch (error) {
      return { valid: false, problem: error instanceof Error ? error.message : String(error) };
    }
  }

  replace(object: KubeObject, by: 'us' | 'others'): void {
    const { hasFinalizer: hadFinalizer, metadata: before } = this;
    this.object = object;
    if (object.metadata.generation !== before.generation) {
      this.#spec = this.#parsedTarget = this.#survey = this.place = undefined;
    }
    const text = object.metadata.annotations?.[RECORD];
    // `kubectl replace` drops the finalizer and the record together, and means nothing by it.
    const wasReplaced = by === 'others' && text === undefined && hadFinalizer && !this.hasFinalizer && !this.deleting;
    if (text !== before.annotations?.[RECORD] && !wasReplaced) this.#readRecord();
  }

  /** Users can edit the record, so it counts only where the kind arrives at the same name from the recorded target. */
  #readRecord(): void {
    const record = this.kind.referenceOnly ? undefined : readRecord(this.object);
    const isGenuine = ({ target, name }: ResourceClaim): boolean => {
      const parsedTarget = this.parseTarget(target);
      return parsedTarget.valid && parsedTarget.value.name === name;
    };
    this.recordIsNewer = record === 'newer';
    if (record === undefined || record === 'newer' || !isGenuine(record)) this.record = undefined;
    else this.record = record.former ? { ...record, former: record.former.filter(isGenuine) } : record;
  }
}

function isNamespaced(metadata: ObjectMeta): metadata is ObjectMeta & { readonly namespace: string } {
  return metadata.namespace !== undefined;
}
