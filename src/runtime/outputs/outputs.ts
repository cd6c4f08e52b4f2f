/** Keeps the Kubernetes objects that an object owns, such as connection Secrets. */
import { isKubeError, messageOf } from '../../kubernetes/errors.ts';
import type { JsonPatchOperation, KubeObject } from '../../kubernetes/types.ts';
import { type CachedObject, finalizerOf } from '../cache/cached-object.ts';
import { OWNER, type MetadataCache } from '../cache/metadata-cache.ts';
import { indexKey } from '../cache/dependency-index.ts';
import { sameJson } from '../../api/json.ts';
import type { Kind, Output } from '../../api/kind.ts';
import { RuntimeFailure } from '../lifecycle/faults.ts';
import { lookupsFor } from '../lifecycle/lookups.ts';
import type { ObjectRuntime } from '../lifecycle/object-runtime.ts';
import { assertLeading } from '../record/metadata-patch.ts';
import { wantedMetadata } from './metadata.ts';

type Declared = NonNullable<Kind['outputs']>;

/** The outputs of one object. Each carries its owner's name, so none has to be listed in the record. */
class OutputSet {
  readonly #object: ObjectRuntime;
  readonly #declared: Declared;
  readonly #metadataCache: MetadataCache;
  readonly #namespace: string;
  readonly #owner: string;
  readonly #inherited: readonly string[];

  constructor(object: ObjectRuntime, declared: Declared, leftovers: readonly string[]) {
    const { cached } = object;
    this.#object = object;
    this.#declared = declared;
    this.#metadataCache = object.manager.metadataCache(declared.type);
    this.#namespace = cached.metadata.namespace;
    this.#owner = `${cached.kind.type.kind}/${cached.metadata.name}`;
    this.#inherited = [...(declared.inherited?.(cached.object) ?? []), ...leftovers];
  }

  /** One output that fails holds up no other. Returns the names of those that were written. */
  async sync(wanted: readonly Output[]): Promise<string[]> {
    const failures: unknown[] = [];
    const written: string[] = [];
    const served = await this.#metadataCache.synced(this.#namespace);
    if (!served && wanted.length > 0) {
      throw new RuntimeFailure('wait', `The CRD of ${this.#declared.type.kind} is not installed.`);
    }
    for (const output of wanted) {
      await this.#apply(output).then(
        (wrote) => wrote && written.push(output.name),
        (error: unknown) => failures.push(error),
      );
    }
    const names = new Set(wanted.map(({ name }) => name));
    for (const name of new Set([...this.#metadataCache.ownedBy(this.#namespace, this.#owner), ...this.#inherited])) {
      if (!names.has(name)) await this.#remove(name).catch((error: unknown) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
    return written;
  }

  /** Marks them as another object's, which then keeps or prunes them. */
  async transfer(successor: string): Promise<void> {
    await this.#metadataCache.synced(this.#namespace);
    for (const name of this.#metadataCache.ownedBy(this.#namespace, this.#owner)) {
      const existing = await this.#metadataCache.read(this.#namespace, name, this.#object.cached.uid);
      if (!existing || !this.#isOurs(existing)) continue;
      await this.#patch(existing, [['metadata/annotations', { ...existing.metadata.annotations, [OWNER]: successor }]]);
    }
  }

  #isOurs(existing: KubeObject, output?: Output): boolean {
    const { annotations, name } = existing.metadata;
    const owner = annotations?.[OWNER];
    if (owner === this.#owner) return true;
    const [kind = '', ownerName = ''] = owner?.split('/') ?? [];
    if (this.#object.manager.cache.withKey(indexKey.object(kind, this.#namespace, ownerName))) return false;
    return this.#inherited.includes(name) || output?.replaces?.(existing) === true;
  }

  async #apply(output: Output): Promise<boolean> {
    const { manager, cached, kind } = this.#object;
    const { signal } = this.#object.lifetime;
    const { type } = this.#declared;
    const { name, labels, body } = output;
    const existing = await this.#metadataCache.read(this.#namespace, name, cached.uid);
    const { ownerReferences, finalizers } = wantedMetadata(kind, cached.object, existing?.metadata);
    if (!existing) {
      const created = {
        ...body,
        metadata: { name, labels, annotations: { [OWNER]: this.#owner }, ownerReferences, finalizers },
      };
      await this.#write(name, () => manager.kube.create(type, this.#namespace, created, { signal }));
      return true;
    }
    if (!this.#isOurs(existing, output)) {
      const message = `${type.kind} ${this.#namespace}/${name} exists and is not this object's, so it is left alone. Delete it, or change the names that lead to it.`;
      throw new RuntimeFailure('stall', message, { reason: 'Conflict' });
    }
    const old = existing.metadata;
    const fields = {
      ...body,
      'metadata/labels': { ...old.labels, ...labels },
      'metadata/annotations': { ...old.annotations, [OWNER]: this.#owner },
      'metadata/ownerReferences': ownerReferences,
      'metadata/finalizers': finalizers,
    };
    const present: Readonly<Record<string, unknown>> = {
      ...existing,
      'metadata/labels': old.labels ?? {},
      'metadata/annotations': old.annotations,
      'metadata/ownerReferences': old.ownerReferences ?? [],
      'metadata/finalizers': old.finalizers ?? [],
    };
    const changed = Object.entries(fields).filter(([path, value]) => !sameJson(value, present[path]));
    if (changed.length > 0) await this.#patch(existing, changed);
    return changed.length > 0;
  }

  async #remove(name: string): Promise<void> {
    const { manager, cached, kind } = this.#object;
    const { signal } = this.#object.lifetime;
    const existing = await this.#metadataCache.read(this.#namespace, name, cached.uid);
    if (!existing || !this.#isOurs(existing)) return;
    const { uid, finalizers = [] } = existing.metadata;
    const left = finalizers.filter((each) => each !== finalizerOf(kind));
    if (left.length < finalizers.length) await this.#patch(existing, [['metadata/finalizers', left]]);
    await this.#write(name, async () => {
      await manager.kube.delete(this.#declared.type, existing.metadata, { uid, signal });
      return undefined;
    });
  }

  #patch({ metadata }: KubeObject, fields: readonly (readonly [string, unknown])[]): Promise<void> {
    const { manager } = this.#object;
    const { signal } = this.#object.lifetime;
    const patch: JsonPatchOperation[] = [
      { op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion },
      ...fields.map(([path, value]) => ({ op: 'add' as const, path: `/${path}`, value })),
    ];
    return this.#write(metadata.name, () => manager.kube.patch(this.#declared.type, metadata, patch, { signal }));
  }

  #write(name: string, call: () => Promise<KubeObject | undefined>): Promise<void> {
    assertLeading(this.#object.manager);
    return this.#metadataCache.write(this.#namespace, name, this.#object.cached.uid, call);
  }
}

/** The names of the outputs that another operator left for this object. */
async function leftoversOf(object: ObjectRuntime, { type, leftovers }: Declared): Promise<string[]> {
  if (!leftovers) return [];
  const { manager, cached } = object;
  const items = await manager.metadataCache(type).matching(cached.metadata.namespace, leftovers.labelSelector);
  const lookups = lookupsFor(object);
  return items
    .filter((it) => it.metadata.annotations?.[OWNER] === undefined && leftovers.isOurs(cached.object, it, lookups))
    .map(({ metadata }) => metadata.name);
}

/** Passes the outputs to a successor, so that their readers see no gap. Those bound to a uid cannot pass on. */
export async function transferOutputs(object: ObjectRuntime, { kind, metadata }: CachedObject): Promise<void> {
  const declared = object.kind.outputs;
  if (!declared || declared.ownerReference || declared.boundToUid) return;
  if (metadata.namespace !== object.cached.metadata.namespace) return;
  await new OutputSet(object, declared, []).transfer(`${kind.type.kind}/${metadata.name}`);
}

interface SyncRequest {
  readonly wanted: (declared: Declared) => ReturnType<Declared['wanted']>;
  /** Another operator had the object last, so the outputs that it left must be looked for. */
  readonly takingOver: boolean;
  /** Whether a failure is only logged. By default, that is so for the outputs that the kind calls best effort. */
  readonly tolerates?: (error: unknown, declared: Declared) => boolean;
}

/** Makes the object's outputs exactly those that are wanted. Resolves to false if a tolerated failure left some out. */
export async function syncOutputs(object: ObjectRuntime, request: SyncRequest): Promise<boolean> {
  const { kind, recorder } = object;
  const declared = kind.outputs;
  if (!declared) return true;
  try {
    const outputs = new OutputSet(object, declared, request.takingOver ? await leftoversOf(object, declared) : []);
    const written = await outputs.sync(await request.wanted(declared));
    if (written.length > 0) recorder.announce('published', `${declared.type.kind} written: ${written.join(', ')}.`);
    return true;
  } catch (error) {
    if (isKubeError(error, 'NamespaceTerminating')) return true;
    if (!(request.tolerates?.(error, declared) ?? declared.bestEffort)) throw error;
    recorder.log('warn', messageOf(error), 'OutputNotWritten');
    return false;
  }
}

/** Removes the outputs of an object that is being deleted. */
export async function removeOutputs(
  object: ObjectRuntime,
  { takingOver, mustNotFail }: { readonly takingOver: boolean; readonly mustNotFail: boolean },
): Promise<void> {
  const tolerates = (error: unknown, { bestEffort = false, boundToUid }: Declared): boolean => {
    // Nothing else would remove an output that is bound to a uid, so its owner stays until a passing failure is over.
    const mayPass = isKubeError(error) && ([0, 409, 429].includes(error.status) || error.status >= 500);
    return mustNotFail || (bestEffort && !(boundToUid && mayPass));
  };
  await syncOutputs(object, { wanted: () => [], takingOver, tolerates });
}
