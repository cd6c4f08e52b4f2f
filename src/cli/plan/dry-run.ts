import { createActor, fromPromise, type SnapshotFrom } from 'xstate';
import type { Cause } from '../../../machines/lifecycle.types.ts';
import type { Change } from '../../api/observation.ts';
import type { CachedObject } from '../../runtime/cache/cached-object.ts';
import { bindings, boundLifecycle } from '../../runtime/lifecycle/bound-chart.ts';
import { stateName } from '../../runtime/lifecycle/kind-context.ts';
import { Reporter } from '../../runtime/status/reporter.ts';
import { Subject } from '../../runtime/lifecycle/subject.ts';
import { sameIdentity } from '../../runtime/lifecycle/steps/rivals.ts';
import type { Manager } from '../../runtime/manager.ts';

export type Action = 'create' | 'update' | 'adopt' | 'delete' | 'keep' | 'none' | 'wait' | 'skip' | 'refuse' | 'error';

/** Where one pass of the lifecycle would take an object. */
export interface Outcome {
  readonly action: Action;
  /** The resource exists, and the object would take it over. */
  readonly adopts: boolean;
  readonly cause: Cause | undefined;
  readonly changes: readonly Change[];
  readonly references: readonly string[];
  /** It stands in the way of nothing that refers to it. */
  readonly usable: boolean;
  /** Identifies the writes that it made to the dryRunClient. */
  readonly signal: AbortSignal;
}

const never = fromPromise<void>(() => new Promise(() => {}));

/** The operator's own chart and steps, without the four that may mutate. The gate refuses mutations from any other. */
const harmlessLifecycle = boundLifecycle.provide({
  actors: { create: never, update: never, delete: never, retire: never },
});

/** The states in which a dryRunClient ends. */
const actionAt: Readonly<Record<string, Action>> = {
  'Pending.Waiting': 'wait',
  'Creating.Calling': 'create',
  'Creating.Settling': 'wait',
  'Creating.Provisioning': 'wait',
  'Updating.Calling': 'update',
  'Updating.Retiring': 'update',
  'Updating.Busy': 'wait',
  'Updating.Settling': 'wait',
  Idle: 'none',
  Retrying: 'error',
  Stalled: 'refuse',
  Suspended: 'skip',
  'Deleting.Held': 'wait',
  'Deleting.Retiring': 'delete',
  'Deleting.Calling': 'delete',
  'Deleting.Busy': 'wait',
  'Deleting.Settling': 'wait',
  Finalized: 'keep',
};

/** Runs an object's lifecycle until it would change something at the provider, or comes to rest. */
export async function dryRun(manager: Manager, cached: CachedObject): Promise<Outcome> {
  const subject = new Subject(manager, cached);
  const before = { record: cached.record };
  const actor = createActor(harmlessLifecycle, { input: { turnMs: 0 } });
  bindings.set(actor.system, { subject, reporter: { report() {}, reportIfLingering() {} }, nextLookAt: undefined });
  const visited = new Set<string>();
  const { context } = await new Promise<SnapshotFrom<typeof harmlessLifecycle>>((resolve, reject) => {
    const follow = (snapshot: SnapshotFrom<typeof harmlessLifecycle>): void => {
      visited.add((subject.state = stateName(snapshot.value)));
      if (subject.state in actionAt) resolve(snapshot);
    };
    actor.subscribe({ next: follow, error: reject });
    actor.start();
  }).finally(() => actor.stop());

  const { cause, fate } = context;
  const pass = subject.pass?.deleting === false ? subject.pass : undefined;
  const adopts =
    pass?.found !== undefined &&
    visited.has('Observing.Adopting') &&
    !cached.kind.referenceOnly &&
    !sameIdentity(before.record, pass.wanted);
  let action = actionAt[subject.state] ?? 'error';
  const isBlockedCreate =
    action === 'wait' && pass?.changes !== undefined && !pass.found && cause?.failed === undefined;
  if (isBlockedCreate) action = 'create';
  if (fate === 'gone' || cause?.reason === 'UnsupportedFields' || cause?.reason === 'Drifted') action = 'none';
  if (action === 'none' && adopts) action = 'adopt';

  const usable = pass?.found !== undefined && ['none', 'adopt', 'update'].includes(action);
  if (usable) {
    const reporter = new Reporter(subject);
    reporter.report('Idle', { ...context, cause: undefined });
    await reporter.written;
    reporter.stop();
  }
  const { changes, references, signal } = subject;
  subject.stop();
  return { action, adopts, cause, changes, references, usable, signal };
}
