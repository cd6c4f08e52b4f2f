import type { Subject } from '../object/subject.ts';

/**
 * Waits at the intake, for the passes that come in crowds. An edit never waits, and retries are spread by their
 * backoff. Absent when the pass may begin at once.
 */
export function turnOf(subject: Subject): Promise<void> | undefined {
  const { entry, world } = subject;
  const isFirst = entry.deleting ? subject.deletionSeenAt === undefined : subject.generation === undefined;
  if ((entry.deleting || !entry.hasFinalizer) && (isFirst || subject.wakePending)) {
    const turn = world.intake.turnToWrite();
    return turn && awaitWriting(subject, turn);
  }
  return subject.urgent ? undefined : awaitLooking(subject);
}

async function awaitWriting(subject: Subject, turn: Promise<void>): Promise<void> {
  subject.queued(turn);
  subject.entry.admittedAt = Infinity;
  await turn;
  subject.assertStaying();
  subject.entry.admittedAt = performance.now();
}

async function awaitLooking(subject: Subject): Promise<void> {
  await new Promise<void>((admit) => subject.world.intake.turnToLook((subject.skipLine = admit)));
  subject.skipLine = undefined;
  subject.assertStaying();
}
