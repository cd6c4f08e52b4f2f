/** Queues first reconciles and resyncs, which can arrive by the thousand. */
import type { LifecycleContext } from '../../../machines/lifecycle.types.ts';
import type { ObjectRuntime } from './object-runtime.ts';

/** Returns nothing if the reconcile may begin at once. An edit never waits, and backoff spreads the retries. */
export function awaitAdmission(object: ObjectRuntime, memory: LifecycleContext): Promise<void> | undefined {
  const { cached, manager } = object;
  const { resolved, dependencyChange, urgent } = memory;
  const isFirst = cached.deleting ? resolved?.deleting !== true : resolved === undefined;
  if ((cached.deleting || !cached.hasFinalizer) && (isFirst || dependencyChange === 'read')) {
    const turn = manager.workQueue.admitWriter();
    return turn && awaitTurnToWrite(object, turn);
  }
  return urgent || !cached.looksSettled ? undefined : awaitTurnToResync(object);
}

async function awaitTurnToWrite({ cached, queue }: ObjectRuntime, turn: Promise<void>): Promise<void> {
  queue.waitFor(turn);
  cached.firstAttemptAt = Infinity;
  await turn;
  cached.firstAttemptAt = performance.now();
}

async function awaitTurnToResync({ manager, queue }: ObjectRuntime): Promise<void> {
  await new Promise<void>((admit) => manager.workQueue.admitResync((queue.startResync = admit)));
  queue.startResync = undefined;
}
