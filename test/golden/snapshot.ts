import { createHash } from 'node:crypto';
import { type KubeObject, type ResourceType, secrets } from '../../src/index.ts';
import type { TestNamespace } from '../../src/testing/index.ts';
import { ATLAS_KEY_SECRET, type ProviderState } from './providers.ts';

/** The names of what exists: objects as `Kind/name`, and resources as their provider lists them. */
export interface Contents {
  readonly objects: string[];
  readonly resources: string[];
}

/** All that a release had stored, in Kubernetes and at the provider, when it was stopped. */
export interface Snapshot {
  readonly moment: string;
  readonly takenAt: string;
  readonly namespace: string;
  readonly url: string;
  /** The name of the object that the moment is about. */
  readonly name: string;
  /** The provider call that took effect, and whose reply the release never saw. */
  readonly unanswered?: string;
  /** That object's first spec, if it has been edited since. */
  readonly firstSpec?: object;
  readonly objects: KubeObject[];
  readonly provider: unknown;
  /** What existed once the same release had been restarted and had finished. */
  readonly finished: Contents;
  /** What existed once the object was gone. */
  readonly deleted: Contents;
}

export interface GoldenFile {
  readonly provider: string;
  /** The types of its objects, owners before their outputs. */
  readonly types: ResourceType[];
  readonly snapshots: Snapshot[];
}

/** Every object but the Atlas API key, which each simulator issues anew. */
export async function objectsIn(ns: TestNamespace, types: readonly ResourceType[]): Promise<KubeObject[]> {
  const lists = await Promise.all(
    types.map(async (type) => (await ns.list(type)).map((object) => ({ ...object, kind: type.kind }))),
  );
  return lists
    .flat()
    .filter(({ metadata }) => metadata.name !== ATLAS_KEY_SECRET)
    .map((object) => ({ ...object, metadata: { ...object.metadata, managedFields: undefined } }));
}

export async function contentsOf(ns: TestNamespace, types: readonly ResourceType[], provider: ProviderState) {
  const objects = (await objectsIn(ns, types)).map(({ kind, metadata }) => `${kind}/${metadata.name}`);
  return { objects: objects.toSorted(), resources: (await provider.names()).toSorted() };
}

/** How 652ab15 digests a text. It is repeated here so that a change to the operator's digest fails the test. */
const digest = (text: string) => createHash('sha256').update(JSON.stringify(text)).digest('hex').slice(0, 20);

/**
 * Puts a snapshot into an empty namespace and provider, as if the release had run there until now. Returns the
 * snapshot with the new namespace, address, uids, Secret versions and times in place of the old ones.
 */
export async function restore(
  snapshot: Snapshot,
  types: readonly ResourceType[],
  ns: TestNamespace,
  provider: ProviderState,
): Promise<Snapshot> {
  const elapsedMs = Date.now() - Date.parse(snapshot.takenAt);
  let text = JSON.stringify(snapshot)
    .replaceAll(snapshot.namespace, ns.name)
    .replaceAll(snapshot.url, provider.url)
    .replaceAll(/(?<=\\"at\\":\\")[^\\]+/g, (time) => new Date(Date.parse(time) + elapsedMs).toISOString());
  const typeOf = (object: KubeObject) => types.find(({ kind }) => kind === object.kind)!;

  for (const index of snapshot.objects.keys()) {
    const { metadata, status: _status, ...body } = JSON.parse(text).objects[index];
    const { name, labels, generation } = metadata;
    // An edit cannot be stored directly, because only the API server raises the generation.
    const isEdited = snapshot.firstSpec && generation > 1;
    const first = { ...body, ...(isEdited && { spec: snapshot.firstSpec }), metadata: { name, labels } };
    const { uid } = (await ns.kube.create(typeOf(body), ns.name, first)).metadata;
    if (isEdited) await ns.apply(typeOf(body), name, body.spec);
    text = text.replaceAll(metadata.uid, uid).replaceAll(digest(metadata.uid), digest(uid));
  }

  for (const index of snapshot.objects.keys()) {
    const object = JSON.parse(text).objects[index];
    const { name, annotations, finalizers, ownerReferences, deletionTimestamp, resourceVersion } = object.metadata;
    const patched = await ns.patch(typeOf(object), name, { metadata: { annotations, finalizers, ownerReferences } });
    if (object.status) await ns.patchStatus(typeOf(object), name, object.status);
    if (deletionTimestamp) await ns.delete(typeOf(object), name);
    if (object.kind !== secrets.kind) continue;
    // An AtlasDatabaseUser remembers which password it sent by the resourceVersion of the Secret.
    const sentVersion = new RegExp(String.raw`(?<=password(Version)?\\?":\\?")${resourceVersion}(?=\\?")`, 'g');
    text = text.replaceAll(sentVersion, patched.metadata.resourceVersion);
  }

  const restored: Snapshot = JSON.parse(text);
  await provider.load(restored.provider);
  return restored;
}
