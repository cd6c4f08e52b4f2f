/** Decides which of several objects that name one resource may manage it. */
import type { Cause, Claimant, Namesake, ObservationFacts } from './facts.ts';
import { describeObject } from './identity.ts';
import { HOW_TO_ADOPT } from './sentences.ts';

export type ConflictFacts = Pick<ObservationFacts, 'self' | 'namesakes' | 'keptFor' | 'resource' | 'found' | 'policy'>;

/** `undecided` means that the other object has not shown yet whether it can reach the resource. */
export interface Conflict {
  readonly verdict: 'lost' | 'undecided';
  /** The other object's key. */
  readonly with: string;
  readonly cause: Cause;
}

const RANK = { none: 0, restored: 1, recorded: 2 } as const;

/** An object whose record names the resource wins, then one with a restored record. The older object wins a tie. */
function hasPriority(other: Namesake, self: Claimant): boolean {
  if (other.claim !== self.claim) return RANK[other.claim] > RANK[self.claim];
  return !other.deleting && other.creationOrder < self.creationOrder;
}

function verdictAgainst(other: Namesake, facts: ConflictFacts): Conflict['verdict'] | undefined {
  const { self, keptFor, found, policy } = facts;
  if (!hasPriority(other, self)) return undefined;
  if (other.claim === 'none') {
    if (other.access === 'proven') return other.wouldManage ? 'lost' : undefined;
    return other.access === 'untried' ? 'undecided' : undefined;
  }
  if (other.access === 'proven') return 'lost';
  const mayStillProveAccess = other.access === 'untried' || other.access === 'failing';
  if (mayStillProveAccess && keptFor === other.key) return 'lost';
  // Users can forge a record, so an object without access never wins against one whose record names the resource.
  if (self.claim === 'recorded') return undefined;
  if (mayStillProveAccess) return 'undecided';
  // It may be the true holder, whose credentials have expired. So adoption needs the annotation.
  return found && !policy.forceAdopt ? 'lost' : undefined;
}

/** Returns `undefined` if no other object stands in the way. */
export function decideConflict(facts: ConflictFacts): Conflict | undefined {
  const against = (verdict: Conflict['verdict']): Namesake | undefined =>
    facts.namesakes
      .filter((other) => verdictAgainst(other, facts) === verdict)
      .toSorted((a, b) => RANK[b.claim] - RANK[a.claim] || (a.creationOrder < b.creationOrder ? -1 : 1))[0];
  const winner = against('lost');
  if (winner) {
    const isWithoutAccess = winner.access === 'lacking' || winner.access === 'denied';
    const message =
      `${describeObject(winner.key)} already stands for ${JSON.stringify(facts.resource.name)}. ` +
      `Delete one of the two objects, or change its name.` +
      (isWithoutAccess ? ` That object cannot reach the resource now. ${HOW_TO_ADOPT}` : '');
    return { verdict: 'lost', with: winner.key, cause: { reason: 'Conflict', message, failed: 'resolve' } };
  }
  const unknown = against('undecided');
  if (!unknown) return undefined;
  const message = `${describeObject(unknown.key)} names a resource of the same name, and may have priority.`;
  return { verdict: 'undecided', with: unknown.key, cause: { reason: 'Deciding', message, failed: 'resolve' } };
}

/**
 * The key of the object that must be saved as the resource's holder, if the record does not name it yet. An object
 * that only asks for the resource never replaces an earlier holder, whose namespace decides who may adopt it.
 */
export function holderToRecord(facts: ConflictFacts): string | undefined {
  const conflict = decideConflict(facts);
  if (conflict?.verdict !== 'lost' || conflict.with === facts.keptFor) return undefined;
  const holdsIt = facts.namesakes.some(({ key, claim }) => key === conflict.with && claim !== 'none');
  return holdsIt || facts.keptFor === undefined ? conflict.with : undefined;
}
