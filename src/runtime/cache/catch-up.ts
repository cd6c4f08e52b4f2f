/** A watch can fall silent without ending. Before a call that destroys, a list shows what the cache has missed. */
import { sameJson } from '../../api/json.ts';
import type { Kind } from '../../api/kind.ts';
import { isKubeError } from '../../kubernetes/errors.ts';
import type { ObjectMeta } from '../../kubernetes/types.ts';
import type { Manager } from '../manager.ts';
import { indexKey } from './dependency-index.ts';

const PAGE_SIZE = 500;

/**
 * Whether the spec and the annotations are the same. The start of a deletion also raises the generation, and is left
 * out, because mistaking a deleted object for a live one can only hold up another deletion.
 */
function sameContent(a: ObjectMeta, b: ObjectMeta): boolean {
  const edits = ({ generation = 0, deletionTimestamp }: ObjectMeta): number => generation - (deletionTimestamp ? 1 : 0);
  return a.resourceVersion === b.resourceVersion || (edits(a) === edits(b) && sameJson(a.annotations, b.annotations));
}

async function* listMetadata(
  { kube, signal }: Manager,
  { type }: Kind,
  namespace: string | undefined,
): AsyncGenerator<ObjectMeta[]> {
  let token: string | undefined;
  try {
    do {
      const page = await kube.list(type, { namespace, metadataOnly: true, limit: PAGE_SIZE, continue: token, signal });
      yield page.items.map(({ metadata }) => metadata);
      token = page.continue;
    } while (token);
  } catch (error) {
    if (!isKubeError(error, 'MissingResourceType')) throw error;
  }
}

/** Lists the metadata of a kind's objects, and fetches each object about which the cache says something else. */
export async function catchUp(
  manager: Manager,
  kind: Kind,
  namespaces: readonly (string | undefined)[],
): Promise<void> {
  const { cache, locks } = manager;
  const isCached = (listed: ObjectMeta): boolean => {
    const cached = cache.withUid(listed.uid);
    return cached ? sameContent(cached.metadata, listed) : cache.wasDeleted(listed.uid);
  };
  const unlisted = new Map([...cache.byIndex(indexKey.kind(kind.type.kind))].map((cached) => [cached.uid, cached]));
  const differing: ObjectMeta[] = [];
  for (const namespace of namespaces) {
    for await (const page of listMetadata(manager, kind, namespace)) {
      for (const listed of page) {
        unlisted.delete(listed.uid);
        if (!isCached(listed)) differing.push(listed);
      }
    }
  }
  // The lock waits for a write of our own, which would otherwise be taken for an edit.
  await Promise.all([
    ...differing.map((listed) => locks.run(listed.uid, async () => isCached(listed) || manager.refresh(kind, listed))),
    ...[...unlisted.values()].map((cached) =>
      locks.run(cached.uid, async () => cached.gone || manager.refresh(kind, cached.metadata)),
    ),
  ]);
}
