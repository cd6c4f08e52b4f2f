/** Decides whether an object may take over an unmarked resource that it did not create. */
import type { Cause, FoundResource, OwnershipFacts } from './facts.ts';
import { describeObject, namespaceIn } from './identity.ts';
import { fieldsIn, HOW_TO_ADOPT } from './sentences.ts';

/** The claim names an id, and the resource under that name has another one. */
export const hasAnotherId = ({ claim }: OwnershipFacts, found: FoundResource): boolean =>
  claim?.id !== undefined && found.id !== undefined && claim.id !== found.id;

/** Returns why the resource may not be adopted, or `undefined` if it may. */
export function refusalToAdopt(facts: OwnershipFacts, found: FoundResource): Cause | undefined {
  const { self, policy, adoption, claim, keptFor, changes } = facts;
  if (!claim && facts.managedBefore) return undefined;
  const isClaimed = claim !== undefined && !hasAnotherId(facts, found);
  const isFoundAgain = isClaimed && claim.source === 'restored' && (claim.state === 'held' || found.matchesCreate);
  if (isFoundAgain && facts.hasFinalizer) return undefined;

  if (keptFor !== undefined && namespaceIn(keptFor) !== self.namespace && !policy.adopt) {
    return refusal(`The resource was held by ${describeObject(keptFor)}, which is in another namespace.`);
  }
  // A resource that replaced ours never was ours, so a deletion does not adopt it.
  const isAnotherDuringDeletion = changes === undefined && hasAnotherId(facts, found);
  if ((policy.adopt || adoption === 'existing') && !isAnotherDuringDeletion) return undefined;
  if (adoption === 'matching' && changes?.length === 0) return undefined;
  const difference = adoption === 'matching' && changes ? ` It differs in ${fieldsIn(changes)}.` : '';
  return refusal(`A resource of this name exists already, and this object did not create it.${difference}`);
}

const refusal = (why: string): Cause => ({
  reason: 'Conflict',
  message: `${why} ${HOW_TO_ADOPT}`,
  adoptionRefused: true,
});
