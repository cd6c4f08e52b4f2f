/** The steps that gather what the cluster says about a deletion, for the table in machines/decisions/deletion.ts. */
import { lostRaceWithDelete } from '../../../../machines/decisions/deletion.ts';
import type { ObjectPolicy } from '../../../../machines/decisions/facts.ts';
import { addressOf } from '../../../../machines/decisions/identity.ts';
import type { Deletion, LifecycleContext } from '../../../../machines/lifecycle.types.ts';
import { proposeDeletion } from '../../approval/proposal.ts';
import { readApprovalState } from '../../approval/state.ts';
import { finalizerOf, isReady } from '../../cache/cached-object.ts';
import { recordOf, type SourcedClaim } from '../claims.ts';
import { watchNamesakes, claimantOf, namesakesOf } from '../namesakes.ts';
import { assertCurrent, confirmCurrent, type ObjectRuntime } from '../object-runtime.ts';
import { policyIn, readPolicy } from '../policy.ts';
import { childrenOf } from '../references.ts';

export function deletionIn({ deletion }: LifecycleContext): Deletion {
  if (!deletion) throw new TypeError('This step needs the result of the step gatherDeletion');
  return deletion;
}

/** The claim that the deletion states are about: the record's main claim, or the first that a rename left behind. */
export function claimToEnd({ cached }: ObjectRuntime, chartContext: LifecycleContext): SourcedClaim | undefined {
  const record = recordOf(cached, chartContext);
  if (chartContext.deletionOf === 'object') return record && { claim: record, source: 'current' };
  const [former] = record?.former ?? [];
  return former && { claim: former, source: 'former' };
}

/** Whether the object was removed, or lost our finalizer, without the operator releasing it. */
function isAbandoned(
  { cached, kind }: ObjectRuntime,
  { seenWithoutFinalizerAt, createEndedAt }: LifecycleContext,
): boolean {
  if (cached.goneAt === undefined) return !cached.hasFinalizer;
  const { deletionTimestamp, finalizers = [] } = cached.metadata;
  const hadFinalizer = deletionTimestamp === undefined && finalizers.includes(finalizerOf(kind));
  const removal = { at: cached.goneAt, hadFinalizer, wasReady: isReady(kind, cached.object) };
  return !lostRaceWithDelete(removal, seenWithoutFinalizerAt, createEndedAt);
}

/** The same facts, with the namesakes as the cache has them now. */
export function withCurrentNamesakes(
  runtime: ObjectRuntime,
  chartContext: LifecycleContext,
  facts: Deletion,
): Deletion {
  const { resource } = facts;
  if (!resource) return facts;
  const { parsedTarget } = runtime.cached;
  const target =
    claimToEnd(runtime, chartContext)?.claim.target ?? (parsedTarget.valid ? parsedTarget.value.target : {});
  const namesakes = namesakesOf(runtime, resource, target, chartContext.startedAt);
  if (namesakes.length > 0) watchNamesakes(runtime, resource, namesakes);
  return { ...facts, namesakes };
}

function brakeBeforeCounting({ manager, cached }: ObjectRuntime): Deletion['brake'] {
  if (!manager.options.deletionBrake) return 'off';
  return readApprovalState(cached.object).request?.reason === 'brake' ? 'stopped' : 'uncounted';
}

/** Waits for reads that deletions share. The time counts as time in a queue. */
function awaitShared<Result>({ manager, queue }: ObjectRuntime, reads: Promise<Result>): Promise<Result> {
  queue.noteWait(reads);
  return manager.workQueue.countedDeletion(reads);
}

/** Gathers the facts that the cluster has. `readCrd` asks the API server whether the CRD is being deleted. */
async function clusterFacts(
  runtime: ObjectRuntime,
  chartContext: LifecycleContext,
  policy: ObjectPolicy,
  readCrd: () => Promise<boolean>,
): Promise<Deletion> {
  const { cached, kind, manager } = runtime;
  const leftover = chartContext.deletionOf === 'leftover';
  const claim = claimToEnd(runtime, chartContext)?.claim;
  const name = claim?.name ?? (cached.parsedTarget.valid ? cached.parsedTarget.value.name : undefined);
  const abandoned = isAbandoned(runtime, chartContext);
  const deletesAbandoned = Boolean(kind.deletesAbandoned && claim && (!cached.gone || (await cached.hasFinalState)));
  const isReleasedAnyway = abandoned && !deletesAbandoned;
  const crdRead = cached.deleting && !isReleasedAnyway && readCrd();
  // `deletion-policy: keep` must not depend on this read, which then only decides whether the outputs stay.
  const crdIsBeingDeleted = Boolean(await (crdRead && policy.releaseAtOnce ? crdRead.catch(() => true) : crdRead));
  const childrenMatter = !leftover && !isReleasedAnyway && !crdIsBeingDeleted && !policy.releaseAtOnce;
  const deletesOutputsOnly = kind.referenceOnly && childrenMatter && !policy.keep;
  return {
    resourceKey: claim ? addressOf(claim) : '',
    name: claim?.name,
    // The id in the record counts only after a read has shown which resource it belongs to.
    resource: claim && { endpoint: claim.endpoint, scope: claim.scope, serverId: claim.serverId, name: claim.name },
    leftover,
    hasLeftovers: Boolean(cached.record?.former?.length),
    self: claimantOf(cached, claim ? 'recorded' : 'none'),
    policy,
    keptFor: cached.keptFor(name),
    abandoned,
    deletesAbandoned,
    crdIsBeingDeleted,
    nameIsReused: cached.gone && manager.cache.withKey(cached.key) !== undefined,
    recordIsNewer: cached.stored.isNewer === true,
    referenceOnly: kind.referenceOnly === true,
    replaceable: kind.replaceable === true,
    namesakes: [],
    children: childrenMatter ? childrenOf(runtime) : undefined,
    remains: undefined,
    objectIsGone: cached.gone,
    proposal: deletesOutputsOnly ? await proposeDeletion(runtime, chartContext, policy, undefined) : undefined,
    brake: brakeBeforeCounting(runtime),
    verified: false,
  };
}

/** Gathers the facts that need no credentials. */
export async function gatherDeletion(runtime: ObjectRuntime, chartContext: LifecycleContext): Promise<Deletion> {
  const { definition } = runtime.manager.runtimeOf(runtime.kind);
  const since = chartContext.resolved?.readAt ?? performance.now();
  const readCrd = (): Promise<boolean> => awaitShared(runtime, definition.isBeingDeleted(since));
  const facts = await clusterFacts(runtime, chartContext, policyIn(chartContext), readCrd);
  // A rename's leftover may have been removed from the record by an edit, and then the reconcile starts over.
  if (facts.leftover) assertCurrent(runtime, chartContext);
  return withCurrentNamesakes(runtime, chartContext, facts);
}

/** Gathers the same facts again, after the cache has been compared with the API server. */
export async function verify(runtime: ObjectRuntime, chartContext: LifecycleContext): Promise<Deletion> {
  const { manager, cached, kind } = runtime;
  const { self, resource, remains, state, client, proposal, brake } = deletionIn(chartContext);
  const since = performance.now();
  const crdRead = manager.runtimeOf(kind).definition.isBeingDeleted(since);
  await awaitShared(runtime, Promise.all([manager.catchUpFor(cached, since), crdRead]));
  await confirmCurrent(runtime, chartContext);
  const facts = await clusterFacts(runtime, chartContext, readPolicy(runtime), () => crdRead);
  return withCurrentNamesakes(runtime, chartContext, {
    ...facts,
    self,
    resource,
    remains,
    state,
    client,
    proposal,
    brake,
    verified: true,
  });
}
