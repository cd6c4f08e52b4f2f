import { messageOf } from '../kubernetes/errors.ts';
import type { ObjectKey } from '../kubernetes/types.ts';
import { topic } from './cache/topics.ts';
import { conceal } from './conceal.ts';
import type { Served, World } from './world.ts';

/** Reports marked resources that no object stands for. They are never deleted: the cluster may be an empty restore. */
export async function reportOrphans(world: World, { kind, session, coverage }: Served): Promise<void> {
  const log = world.log.child({ kind: kind.type.kind });
  const isMissing = ({ namespace = '', name }: ObjectKey): boolean =>
    coverage.covers(namespace) && !world.cache.withKey(topic.object(kind.type.kind, namespace, name));
  try {
    for (const found of (await kind.orphans?.({ session: session.shared, isMissing })) ?? []) {
      const message = conceal(found, session.credentials);
      log.warn({ reason: 'Orphaned' }, message);
      world.tell({ type: 'orphan', kind: kind.type.kind, message });
    }
  } catch (error) {
    if (!world.signal.aborted)
      log.warn(`Could not look for orphans: ${conceal(messageOf(error), session.credentials)}`);
  }
}
