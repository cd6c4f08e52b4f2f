/** Decides whether a resource passes to another object when its holder is deleted, as in a rename in Git. */
import type { AccessState, DeletionFacts, Namesake } from './facts.ts';

export type SuccessionFacts = Pick<
  DeletionFacts,
  'self' | 'namesakes' | 'policy' | 'keptFor' | 'leftover' | 'replaceable'
>;

/** Whether the holder wants its resource to outlive it. A successor then inherits that protection. */
export function isToBeKept({ policy, keptFor, leftover }: SuccessionFacts): boolean {
  const isInherited = keptFor !== undefined && !policy.forceDelete;
  // A keep policy in the spec is about the resource that the spec names now, and not about one that a rename left.
  return policy.releaseAtOnce || policy.deletionBlockedBy !== undefined || (policy.keep && !leftover) || isInherited;
}

const inSameNamespace = (other: Namesake, { self }: SuccessionFacts): boolean => other.namespace === self.namespace;

/** The other object has a record of the resource too, for instance because a crash interrupted a handover. */
function holdsItToo(other: Namesake, facts: SuccessionFacts): boolean {
  if (other.claim !== 'recorded') return false;
  if (facts.self.claim !== 'recorded') return true;
  return !other.deleting && (other.access === 'proven' || (inSameNamespace(other, facts) && other.access !== 'denied'));
}

function mayTakeOver(other: Namesake, facts: SuccessionFacts): boolean {
  if (other.claim === 'recorded' || other.deleting || other.access !== 'proven' || !other.fits) return false;
  if (!inSameNamespace(other, facts)) return other.asksToAdopt && other.wouldManage;
  // Renaming an object in Git deletes one object and creates another. So a namesake in the same namespace takes over a
  // resource that would be deleted, whatever `--adoption` says.
  return other.wouldManage || !isToBeKept(facts);
}

/** The object that gets the resource. One in the holder's namespace goes first, and then the oldest. */
export function successorOf(facts: SuccessionFacts): Namesake | undefined {
  const inOrder = facts.namesakes.toSorted(
    (a, b) =>
      Number(inSameNamespace(b, facts)) - Number(inSameNamespace(a, facts)) ||
      (a.creationOrder < b.creationOrder ? -1 : 1),
  );
  return inOrder.find((other) => holdsItToo(other, facts)) ?? inOrder.find((other) => mayTakeOver(other, facts));
}

/**
 * A namesake that has not yet tried to read the resource. That read makes it the successor, or makes it record the
 * conflict, which protects a kept resource from it. The runtime calls an object untried for about 10 s.
 */
export function untriedNamesake(facts: SuccessionFacts): Namesake | undefined {
  const matters = (other: Namesake): boolean =>
    inSameNamespace(other, facts) || other.asksToAdopt || other.claim !== 'none' || isToBeKept(facts);
  return facts.namesakes.find((other) => other.access === 'untried' && !other.deleting && matters(other));
}

/** A namesake that cannot take the resource yet, but may be meant to. Deleting the resource would be too early. */
export function possibleSuccessor(facts: SuccessionFacts): Namesake | undefined {
  if (isToBeKept(facts) || facts.policy.forceDelete) return undefined;
  return facts.namesakes.find((other) => {
    if (other.deleting || other.access === 'denied') return false;
    if (!inSameNamespace(other, facts))
      return other.access === 'failing' && (other.asksToAdopt || other.claim === 'recorded');
    // A rename in Git may rename a connection or a parent too, and the new object has no access until that is Ready. If
    // the resource holds no data, wait only for a namesake that is still retrying or has the same target.
    return !facts.replaceable || other.access === 'failing' || (other.sameTarget && other.access === 'lacking');
  });
}

/** Users can forge a record. In another namespace it is trusted only if its object has reached the resource. */
export const recordIsTrustedFor = (other: Namesake, facts: SuccessionFacts, access: AccessState | undefined): boolean =>
  facts.self.claim === 'recorded' && (inSameNamespace(other, facts) || access === 'proven');

/** The successor's `keptFor` after a handover. It names the first holder that wanted the resource kept, if any did. */
export function keptForAfterHandOver(facts: SuccessionFacts, before: string | undefined): string | undefined {
  if (isToBeKept(facts)) return facts.keptFor ?? facts.self.key;
  return before === facts.self.key ? undefined : before;
}

/** The namesakes that could adopt a kept resource later, and must then not delete it. */
export const namesakesToProtectFrom = (facts: SuccessionFacts, access: AccessState | undefined): Namesake[] =>
  facts.namesakes.filter(
    (other) => isToBeKept(facts) && other.claim !== 'recorded' && recordIsTrustedFor(other, facts, access),
  );
