/** Queues first reconciles and resyncs, which can arrive by the thousand. */
import type { LifecycleContext } from '../../../machines/lifecycle.types.ts';
import type { ObjectRuntime } from './object-runtime.ts';

/** Returns nothing if the reconcile may begin at once. An edit never waits, and backoff spreads the retries. */
export function awaitAdmission(runtime: ObjectRuntime, chartContext: LifecycleContext): Promise<void> | undefined {
  const { cached, manager } = runtime;
  const { resolved, dependencyChange, urgent } = chartContext;
  const isFirst = cached.deleting ? resolved?.deleting !== true : resolved === undefined;
  if ((cached.deleting || !cached.hasFinalizer) && (isFirst || dependencyChange === 'read')) {
    const turn = manager.workQueue.admitFirstReconcile();
    return turn && awaitFirstReconcile(runtime, turn);
  }
  return urgent || !cached.appearsReady ? undefined : awaitResync(runtime);
}

async function awaitFirstReconcile({ cached, queue }: ObjectRuntime, turn: Promise<void>): Promise<void> {
  queue.noteWait(turn);
  cached.firstAttemptAt = Infinity;
  await turn;
  cached.firstAttemptAt = performance.now();
}

async function awaitResync({ manager, queue }: ObjectRuntime): Promise<void> {
  await new Promise<void>((admit) => manager.workQueue.admitResync((queue.startResync = admit)));
  queue.startResync = undefined;
}
