/** Turns a kind's observation into the facts that decide whose the resource is. */
import type { FoundResource, ObjectPolicy, OwnershipFacts } from '../../../machines/decisions/facts.ts';
import { sameAddress } from '../../../machines/decisions/identity.ts';
import { createMayNotShowYet } from '../../../machines/decisions/settling.ts';
import type { LifecycleContext } from '../../../machines/lifecycle.types.ts';
import { digest } from '../../api/json.ts';
import type { Observation, Present } from '../../api/observation.ts';
import { claimFacts, identityOf, type SourcedClaim } from './claims.ts';
import type { AnyContext } from './handles.ts';
import { claimantOf } from './namesakes.ts';
import type { ObjectRuntime } from './object-runtime.ts';

/** One read of a resource. */
export interface Reading {
  readonly context: AnyContext;
  readonly sourcedClaim: SourcedClaim | undefined;
  readonly askedAt: number;
  readonly observation: Observation<unknown>;
}

/** Asks the kind for the resource. */
export async function readResource(
  { kind }: ObjectRuntime,
  chartContext: LifecycleContext,
  context: AnyContext,
  sourcedClaim: SourcedClaim | undefined,
): Promise<Reading> {
  const askedAt = performance.now();
  const seen = await kind.observe(context);
  // A lagging read may still show a resource that vanished, and that is not the one which was created in its place.
  const isVanished =
    seen.exists &&
    seen.id !== undefined &&
    seen.id === sourcedClaim?.claim.vanished &&
    seen.id !== sourcedClaim.claim.id;
  const isStale = isVanished && createMayNotShowYet(chartContext, claimFacts(sourcedClaim), askedAt);
  return { context, sourcedClaim, askedAt, observation: isStale ? { exists: false } : seen };
}

function foundFacts(
  runtime: ObjectRuntime,
  found: Present<unknown>,
  { sourcedClaim }: Reading,
  fits: boolean,
): FoundResource {
  const { kind, recorder } = runtime;
  const { id, owner, busy, state } = found;
  const isCreating = sourcedClaim?.claim.state === 'creating';
  return {
    id,
    mark: typeof owner === 'object' ? { other: recorder.redact(owner.other), final: owner.final } : owner,
    matchesCreate:
      isCreating && (kind.signature ? sourcedClaim.claim.sent === digest(kind.signature.found(state)) : fits),
    busy: busy && { activity: busy.activity, ownReason: busy.reason, message: recorder.redact(busy.message) },
  };
}

export function ownershipFacts(
  runtime: ObjectRuntime,
  policy: ObjectPolicy,
  reading: Reading,
  changes: OwnershipFacts['changes'],
): OwnershipFacts {
  const { cached, kind, manager } = runtime;
  const { context, sourcedClaim, observation } = reading;
  const found = observation.exists ? observation : undefined;
  // Users can edit the id in the record, so a claim counts against others only if the resource has the object's name.
  const isClaimed = sameAddress(sourcedClaim?.claim, identityOf(context.client, found?.name ?? context.name));
  const rank =
    sourcedClaim?.source === 'restored' ? 'restored' : sourcedClaim?.source === 'current' ? 'recorded' : 'none';
  // A copied or restored object has a record with another uid, so its finalizer is not from another operator.
  const isInherited = cached.hasFinalizerWithoutRecord && cached.recordText === undefined;
  return {
    self: claimantOf(cached, isClaimed ? rank : 'none'),
    policy,
    adoption: manager.options.adoption ?? kind.provider.adoption ?? 'existing',
    hasFinalizer: cached.hasFinalizer,
    managedBefore: isInherited && (kind.conventions?.managedBefore?.(cached.object) ?? true),
    keptFor: cached.keptFor(context.name),
    claim: sourcedClaim && claimFacts(sourcedClaim),
    found: found && foundFacts(runtime, found, reading, !changes?.some(({ refused }) => refused)),
    changes,
  };
}

/** The resource as other objects would know it: under the name that it has at the provider. */
export function identityAtProvider({ context, observation }: Reading): ReturnType<typeof identityOf> {
  const found = observation.exists ? observation : undefined;
  return identityOf(context.client, found?.name ?? context.name, found?.id);
}
