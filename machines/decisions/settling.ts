/** Decides whether a read can be believed yet. A provider's reads may lag behind its writes by the settle time. */
import type { CallHistory, ChangeFacts, ClaimFacts } from './facts.ts';

/** The same changes are sent this often in a row before the object backs off. */
const MAX_SAME_UPDATES = 2;
/** Different changes have a limit too, because one update may undo another. */
const MAX_UPDATES = 20;
/** Allows one retry, because someone may have deleted the first resource before we read it. */
const MAX_UNSEEN_CREATES = 2;

type Clock = Pick<CallHistory, 'startedAt' | 'settleMs' | 'createEndedAt'>;

/** Whether a read that began at `askedAt` may miss a resource that a create made. */
export function createMayNotShowYet(history: Clock, claim: ClaimFacts | undefined, askedAt: number): boolean {
  if (!claim || claim.source === 'restored') return false;
  // A `creating` claim is written before the call, so its time says nothing about when the call ended.
  const beforeRestart = claim.state === 'held' ? Math.min(claim.writtenAt, history.startedAt) : history.startedAt;
  const endedAt = claim.source === 'former' ? claim.writtenAt : (history.createEndedAt ?? beforeRestart);
  return askedAt < endedAt + history.settleMs;
}

/**
 * Whether a create that failed may have made the resource. `calls` is absent if the kind's calls do not pass through
 * the runtime. `refused` is the kind's verdict on the last call, and overrules its HTTP status.
 */
export function mayHaveCreated(
  calls: { readonly effective: number; readonly lastWasEffective?: boolean } | undefined,
  refused: boolean | undefined,
): boolean {
  if (!calls) return refused !== true;
  if (refused === false && calls.lastWasEffective !== undefined) return true;
  return calls.effective - (refused && calls.lastWasEffective ? 1 : 0) > 0;
}

/** Whether the provider keeps confirming creates whose resource never shows. Each may have made one. */
export const createsNeverShow = ({ unseenCreates }: Pick<CallHistory, 'unseenCreates'>): boolean =>
  unseenCreates >= MAX_UNSEEN_CREATES;

export const sameDigests = (a: readonly string[], b: readonly string[]): boolean =>
  a.length === b.length && a.every((digest, index) => digest === b[index]);

/** What to do about changes that a read shows, given the updates that were sent before. */
export function decideUpdate(
  { sentUpdate: sent, updates, settleMs }: Pick<CallHistory, 'sentUpdate' | 'updates' | 'settleMs'>,
  changes: readonly ChangeFacts[],
  askedAt: number,
): 'send' | 'settle' | 'backOff' {
  if (!sent) return 'send';
  const digests = changes.map(({ digest }) => digest);
  const isSame = sameDigests(digests, sent.digests);
  const sentDigests = new Set(sent.digests);
  const wasSent = sent.partial ? isSame : digests.every((digest) => sentDigests.has(digest));
  if (wasSent && sent.endedAt !== undefined && askedAt < sent.endedAt + settleMs) return 'settle';
  return (isSame && sent.times >= MAX_SAME_UPDATES) || updates >= MAX_UPDATES ? 'backOff' : 'send';
}

/**
 * How long to wait before the next read while a write settles. The wait equals the age of the write, so a short lag
 * costs little time and a long one costs few reads.
 */
export function nextReadInMs(history: CallHistory, now: number, claim?: ClaimFacts): number {
  const { startedAt, createEndedAt, sentUpdate, sentDelete, readsDisagreeSince, settleMs } = history;
  const times = [createEndedAt, sentUpdate?.endedAt, sentDelete?.endedAt, readsDisagreeSince, claim?.writtenAt];
  const age = now - Math.max(startedAt, ...times.map((time) => time ?? 0));
  return Math.min(age, settleMs - age);
}
