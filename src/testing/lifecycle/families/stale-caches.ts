/** Scenarios in which the user stops a deletion, and the operator's watches do not tell it so (G12). */
import type { TestOperator, TestOperatorOptions } from '../../harness/operator.ts';
import type { ScenarioSetup } from '../fixture.ts';
import { type KeepPolicy, keepPoliciesOf, setKeepPolicy } from '../keep-policies.ts';
import { ObjectUnderTest } from '../object-under-test.ts';
import { type ScenarioRun, type Suite, withScenarioRun } from '../scenario-run.ts';
import type { Scenario } from '../scenario.ts';

/** What the user does to an object whose deletion is stuck. */
type Change = KeepPolicy | 'a pause' | 'the keep annotation, and the finalizer removed';

/** States in which the operator does not reconcile again until it is told of a change. */
const WAITS_FOR_CHANGE = new Set(['Finalized', '(stopped)', 'Stalled', 'Suspended']);

const silence = ({ kinds }: ScenarioRun, { watches }: TestOperator): (() => void) =>
  watches.silence(kinds.map(({ type }) => type.kind));

/** Leaves the object Ready and then deleted, with its finalizer held because `operator` cannot reach the provider. */
async function deleteDuringOutage(
  run: ScenarioRun,
  tested: ObjectUnderTest,
  operator: TestOperator,
): Promise<() => void> {
  run.steps.push('down', 'delete');
  const outage = operator.faults.fail({ to: 'provider' }, { status: 503 });
  await tested.delete();
  await tested.expectHeld('G1');
  await tested.untilUpToDate();
  return outage.clear;
}

async function makeChange(run: ScenarioRun, tested: ObjectUnderTest, change: Change): Promise<void> {
  run.steps.push(change);
  await tested.protect('G12');
  if (change === 'a pause') return tested.annotate('management', 'paused');
  if (change !== 'the keep annotation, and the finalizer removed') return setKeepPolicy(run, change);
  await setKeepPolicy(run, 'the keep annotation');
  // An operator that reads the object afresh may have released it already.
  await run.namespace.removeFinalizers(run.kind, tested.fixture.name);
}

/** Waits until the operator has made a whole attempt at the deletion since this call, or has stopped making any. */
async function untilAttempted(run: ScenarioRun, tested: ObjectUnderTest): Promise<void> {
  const start = tested.states().length;
  await run.until('G8', 'another attempt at the deletion', () => {
    const states = tested.states();
    const started = states.slice(start).filter((state) => state === 'Pending.Resolving').length;
    return started >= 2 || WAITS_FOR_CHANGE.has(states.at(-1) ?? '');
  });
  await run.untilWritesChecked();
  await tested.look();
}

/** Once the watches deliver again, the deletion ends as the user asked. */
async function expectOutcome(run: ScenarioRun, tested: ObjectUnderTest, change: Change): Promise<void> {
  run.steps.push('the watches deliver again');
  if (change === 'a pause') {
    await tested.expectHeld('G12');
    await tested.look();
    tested.unprotect();
    await tested.annotate('management', null);
  }
  await tested.expectGone();
}

async function silentWatches(run: ScenarioRun, change: Change): Promise<void> {
  const tested = new ObjectUnderTest(run);
  await run.begin();
  run.steps.push('apply');
  await tested.apply();
  await tested.expectReady();
  const recover = await deleteDuringOutage(run, tested, run.operator);
  run.steps.push('the watches go silent');
  const endSilence = silence(run, run.operator);
  await makeChange(run, tested, change);
  // An attempt that read the object just before the change may rightly go on, so the outage outlasts that one.
  await untilAttempted(run, tested);
  run.steps.push('recover');
  recover();
  await untilAttempted(run, tested);
  endSilence();
  await expectOutcome(run, tested, change);
}

/** The run's own operator is the standby, so that the invariant checker sees what it does once it leads. */
async function staleStandby(run: ScenarioRun, change: Change): Promise<void> {
  const { operator: standby, namespace } = run;
  const electedAs = (identity: string): TestOperatorOptions => ({
    leaderElection: { namespace: namespace.name, name: 'stateward', identity, leaseSeconds: 60 },
  });
  const tested = new ObjectUnderTest(run);
  const leader = await run.startReplica(electedAs('leader'));
  await run.until('G8', 'the first replica to lead', () => leader.current.health().leading);
  await run.begin({ operator: electedAs('standby') });
  run.steps.push('apply');
  await tested.apply();
  await namespace.untilReady(run.kind, tested.fixture.name);
  await deleteDuringOutage(run, tested, leader);
  run.steps.push("both replicas' watches go silent");
  const endSilence = silence(run, standby);
  silence(run, leader);
  await makeChange(run, tested, change);
  run.steps.push('the standby takes over');
  await leader.stop();
  await run.until('G8', 'the standby to lead', () => standby.current.health().leading);
  await untilAttempted(run, tested);
  endSilence();
  await expectOutcome(run, tested, change);
}

export function staleCacheScenarios(suite: Suite, setup: ScenarioSetup): Scenario[] {
  const changes: Change[] = [...keepPoliciesOf(setup), 'a pause', 'the keep annotation, and the finalizer removed'];
  const causes = { 'silent watches': silentWatches, 'a stale standby': staleStandby };
  return Object.entries(causes).flatMap(([cause, scenario]) =>
    changes.map((change) => ({
      name: `${cause}: a stuck deletion gets ${change}`,
      run: () => withScenarioRun(suite, {}, (run) => scenario(run, change)),
    })),
  );
}
