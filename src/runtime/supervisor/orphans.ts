import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../kubernetes/errors.ts';
import type { ObjectKey } from '../../kubernetes/types.ts';
import { Failure } from '../../api/failure.ts';
import { indexKey } from '../cache/dependency-index.ts';
import { redact } from '../redact.ts';
import { backoffMs } from '../lifecycle/delays.ts';
import type { KindRuntime, Manager } from '../manager.ts';

/** These retries take about half an hour. */
const MAX_ATTEMPTS = 25;

/**
 * Reports marked resources that no object stands for. They are never deleted, because the cluster may have been rebuilt
 * and its objects not yet restored.
 */
export async function reportOrphans(manager: Manager, { kind, session, watchScope }: KindRuntime): Promise<void> {
  const log = manager.log.child({ kind: kind.type.kind });
  const isMissing = ({ namespace = '', name }: ObjectKey): boolean =>
    watchScope.covers(namespace) && !manager.cache.withKey(indexKey.object(kind.type.kind, namespace, name));
  for (let attempts = 1; manager.isLeader(); attempts += 1) {
    try {
      for (const found of (await kind.orphans?.({ session: session.shared, isMissing })) ?? []) {
        const message = redact(found, session.credentials);
        log.warn({ reason: 'Orphaned' }, message);
        manager.tell({ type: 'orphan', kind: kind.type.kind, message });
      }
      return;
    } catch (error) {
      if (manager.signal.aborted) return;
      if (attempts === 1) log.warn(`Could not look for orphans: ${redact(messageOf(error), session.credentials)}`);
      if (attempts === MAX_ATTEMPTS || (error instanceof Failure && error.remedy !== 'retry')) return;
      await sleep(backoffMs(manager.timing, attempts), undefined, { signal: manager.signal }).catch(() => {});
    }
  }
}
