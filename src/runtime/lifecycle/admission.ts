import type { Subject } from './subject.ts';

/**
 * Waits at the workQueue, for the passes that come in crowds. An edit never waits, and retries are spread by their
 * backoff. Absent when the pass may begin at once.
 */
export function turnOf(subject: Subject): Promise<void> | undefined {
  const { cached, manager } = subject;
  const isFirst = cached.deleting ? subject.deletionSeenAt === undefined : subject.generation === undefined;
  if ((cached.deleting || !cached.hasFinalizer) && (isFirst || subject.wakePending)) {
    const turn = manager.workQueue.admitWriter();
    return turn && awaitWriting(subject, turn);
  }
  return subject.urgent ? undefined : awaitLooking(subject);
}

async function awaitWriting(subject: Subject, turn: Promise<void>): Promise<void> {
  subject.queued(turn);
  subject.cached.admittedAt = Infinity;
  await turn;
  subject.assertStaying();
  subject.cached.admittedAt = performance.now();
}

async function awaitLooking(subject: Subject): Promise<void> {
  await new Promise<void>((admit) => subject.manager.workQueue.admitResync((subject.skipLine = admit)));
  subject.skipLine = undefined;
  subject.assertStaying();
}
