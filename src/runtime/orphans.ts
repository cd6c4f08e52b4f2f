import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../kubernetes/errors.ts';
import type { ObjectKey } from '../kubernetes/types.ts';
import { Failure } from '../api/failure.ts';
import { topic } from './cache/topics.ts';
import { conceal } from './conceal.ts';
import { backoffMs } from './object/delays.ts';
import type { Served, World } from './world.ts';

/** About half an hour of a provider being down, or sealed. */
const MAX_ATTEMPTS = 25;

/** Reports marked resources that no object stands for. They are never deleted: the cluster may be an empty restore. */
export async function reportOrphans(world: World, { kind, session, coverage }: Served): Promise<void> {
  const log = world.log.child({ kind: kind.type.kind });
  const isMissing = ({ namespace = '', name }: ObjectKey): boolean =>
    coverage.covers(namespace) && !world.cache.withKey(topic.object(kind.type.kind, namespace, name));
  for (let attempts = 1; world.isLeader(); attempts += 1) {
    try {
      for (const found of (await kind.orphans?.({ session: session.shared, isMissing })) ?? []) {
        const message = conceal(found, session.credentials);
        log.warn({ reason: 'Orphaned' }, message);
        world.tell({ type: 'orphan', kind: kind.type.kind, message });
      }
      return;
    } catch (error) {
      if (world.signal.aborted) return;
      if (attempts === 1) log.warn(`Could not look for orphans: ${conceal(messageOf(error), session.credentials)}`);
      if (attempts === MAX_ATTEMPTS || (error instanceof Failure && error.remedy !== 'retry')) return;
      await sleep(backoffMs(world.timing, attempts), undefined, { signal: world.signal }).catch(() => {});
    }
  }
}
