/** Decides whose a resource is, from its mark and the object's record. Conflicts with other objects come first. */
import { hasAnotherId, refusalToAdopt } from './adoption.ts';
import type { CallHistory, Cause, FoundResource, OwnershipFacts } from './facts.ts';
import { asSentence, HOW_TO_ADOPT } from './sentences.ts';

/** An `adoptable` resource is adopted only if the spec can be applied to it. */
export type Ownership = 'ours' | 'adoptable' | { readonly foreign: Cause };

export function decideOwnership(
  facts: OwnershipFacts,
  found: FoundResource,
  { confirmed }: Pick<CallHistory, 'confirmed'>,
): Ownership {
  const { claim, policy, changes } = facts;
  const { mark } = found;
  if (mark === 'us') return 'ours';
  if (mark) {
    if (policy.forceAdopt && !mark.final && changes) return 'adoptable';
    const message = mark.final ? asSentence(mark.other) : `${asSentence(mark.other)} ${HOW_TO_ADOPT}`;
    return { foreign: { reason: 'Conflict', message } };
  }
  if (claim && claim.source !== 'restored' && !hasAnotherId(facts, found)) {
    const isKnown = claim.state === 'held' || claim.id !== undefined || (confirmed && claim.source === 'current');
    if (isKnown || found.matchesCreate) return 'ours';
  }
  const refusal = refusalToAdopt(facts, found);
  return refusal ? { foreign: refusal } : 'adoptable';
}

/**
 * Whether the record must say `held`. It may stay `creating`, which saves one write for each object, as long as both
 * states lead to the same decisions: anything under the name would be adopted, a lost resource would be created
 * again, and the resource is still what the create sent.
 */
export function needsHeldRecord({ adoption, policy, found }: OwnershipFacts): boolean {
  return adoption !== 'existing' || !policy.recreate || found?.matchesCreate === false;
}
