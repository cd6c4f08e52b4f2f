import { isKubeError, messageOf } from '../../kubernetes/errors.ts';
import type { JsonPatchOperation, KubeObject } from '../../kubernetes/types.ts';
import { type CachedObject, finalizerOf } from '../cache/cached-object.ts';
import { OWNER, type MetadataCache } from '../cache/metadata-cache.ts';
import { indexKey } from '../cache/dependency-index.ts';
import { sameJson } from '../../api/json.ts';
import type { Kind, Output } from '../../api/kind.ts';
import { Problem } from '../lifecycle/faults.ts';
import { lookupsFor } from '../lifecycle/lookups.ts';
import type { Subject } from '../lifecycle/subject.ts';
import { assertLeading } from '../record/metadata-patch.ts';
import { wantedMetadata } from './metadata.ts';

type Declared = NonNullable<Kind['outputs']>;

/** The outputs of one object. Each carries its owner's name, so none has to be listed in the record. */
class OutputSet {
  readonly #subject: Subject;
  readonly #declared: Declared;
  readonly #metadataCache: MetadataCache;
  readonly #namespace: string;
  readonly #owner: string;
  readonly #inherited: readonly string[];

  constructor(subject: Subject, declared: Declared, leftovers: readonly string[]) {
    const { cached } = subject;
    this.#subject = subject;
    this.#declared = declared;
    this.#metadataCache = subject.manager.metadataCache(declared.type);
    this.#namespace = cached.metadata.namespace;
    this.#owner = `${cached.kind.type.kind}/${cached.metadata.name}`;
    this.#inherited = [...(declared.inherited?.(cached.object) ?? []), ...leftovers];
  }

  /** One output that fails holds up no other. Returns the names of those that were written. */
  async keep(wanted: readonly Output[]): Promise<string[]> {
    const failures: unknown[] = [];
    const written: string[] = [];
    const served = await this.#metadataCache.synced(this.#namespace);
    if (!served && wanted.length > 0) {
      throw new Problem('wait', `The CRD of ${this.#declared.type.kind} is not installed.`);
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
      const existing = await this.#metadataCache.read(this.#namespace, name, this.#subject.cached.uid);
      if (!existing || !this.#isOurs(existing)) continue;
      await this.#patch(existing, [['metadata/annotations', { ...existing.metadata.annotations, [OWNER]: successor }]]);
    }
  }

  #isOurs(existing: KubeObject, output?: Output): boolean {
    const { annotations, name } = existing.metadata;
    const owner = annotations?.[OWNER];
    if (owner === this.#owner) return true;
    const [kind = '', ownerName = ''] = owner?.split('/') ?? [];
    if (this.#subject.manager.cache.withKey(indexKey.object(kind, this.#namespace, ownerName))) return false;
    return this.#inherited.includes(name) || output?.replaces?.(existing) === true;
  }

  async #apply(output: Output): Promise<boolean> {
    const { manager, cached, signal, kind } = this.#subject;
    const { type } = this.#declared;
    const { name, labels, body } = output;
    const existing = await this.#metadataCache.read(this.#namespace, name, cached.uid);
    const { ownerReferences, finalizers } = wantedMetadata(kind, cached.object, existing?.metadata);
    if (!existing) {
      const object = {
        ...body,
        metadata: { name, labels, annotations: { [OWNER]: this.#owner }, ownerReferences, finalizers },
      };
      await this.#write(name, () => manager.kube.create(type, this.#namespace, object, { signal }));
      return true;
    }
    if (!this.#isOurs(existing, output)) {
      const message = `${type.kind} ${this.#namespace}/${name} exists and is not this object's, so it is left alone. Delete it, or change the names that lead to it.`;
      throw new Problem('stall', message, { reason: 'Conflict' });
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
    const { manager, cached, signal, kind } = this.#subject;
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
    const { manager, signal } = this.#subject;
    const patch: JsonPatchOperation[] = [
      { op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion },
      ...fields.map(([path, value]) => ({ op: 'add' as const, path: `/${path}`, value })),
    ];
    return this.#write(metadata.name, () => manager.kube.patch(this.#declared.type, metadata, patch, { signal }));
  }

  #write(name: string, call: () => Promise<KubeObject | undefined>): Promise<void> {
    assertLeading(this.#subject.manager);
    return this.#metadataCache.write(this.#namespace, name, this.#subject.cached.uid, call);
  }
}

async function leftoversOf(subject: Subject, { type, leftovers }: Declared): Promise<string[]> {
  if (!leftovers || !subject.takesOver) return [];
  const { manager, cached } = subject;
  const items = await manager.metadataCache(type).matching(cached.metadata.namespace, leftovers.labelSelector);
  const lookups = lookupsFor(subject);
  return items
    .filter((it) => it.metadata.annotations?.[OWNER] === undefined && leftovers.isOurs(cached.object, it, lookups))
    .map(({ metadata }) => metadata.name);
}

/** In a handover, so that the applications that read the outputs see no gap. Those bound to a uid cannot pass on. */
export async function transferOutputs(subject: Subject, { kind, metadata }: CachedObject): Promise<void> {
  const declared = subject.kind.outputs;
  if (!declared || declared.ownerReference || declared.boundToUid) return;
  if (metadata.namespace !== subject.cached.metadata.namespace) return;
  await new OutputSet(subject, declared, []).transfer(`${kind.type.kind}/${metadata.name}`);
}

/**
 * Nothing else removes an output that is bound to a uid, so its owner stays until a passing failure is over.
 * A deletion that only lets the object go is never held up.
 */
function mustRetryRemoval({ cached, pass }: Subject, { boundToUid }: Declared, error: unknown): boolean {
  const mayPass = isKubeError(error) && ([0, 409, 429].includes(error.status) || error.status >= 500);
  return boundToUid === true && cached.deleting && !pass?.controls.letGo && mayPass;
}

/** Makes the object's outputs exactly those that `wanted` gives. */
export async function keepOutputs(
  subject: Subject,
  wanted: (declared: Declared) => ReturnType<Declared['wanted']>,
  bestEffort: boolean | undefined = subject.kind.outputs?.bestEffort,
): Promise<void> {
  const declared = subject.kind.outputs;
  if (!declared) return;
  try {
    const outputs = new OutputSet(subject, declared, await leftoversOf(subject, declared));
    const written = await outputs.keep(await wanted(declared));
    subject.takesOver = false;
    if (written.length > 0) subject.announce('published', `${declared.type.kind} written: ${written.join(', ')}.`);
  } catch (error) {
    if (isKubeError(error, 'NamespaceTerminating')) return;
    if (!bestEffort || mustRetryRemoval(subject, declared, error)) throw error;
    subject.say('warn', messageOf(error), 'OutputNotWritten');
    subject.recheckMs = Math.min(subject.recheckMs ?? Infinity, subject.manager.timing.maxBackoffMs);
  }
}
