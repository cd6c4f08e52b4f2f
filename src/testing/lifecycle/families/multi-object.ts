import type { Match } from '../../harness/calls.ts';
import { typeOf } from '../../harness/objects.ts';
import type { ScenarioSetup } from '../fixture.ts';
import { ObjectUnderTest } from '../object-under-test.ts';
import { type Suite, NEVER_MS, withScenarioRun } from '../scenario-run.ts';
import type { Scenario } from '../scenario.ts';

/** Deletes the dependency first, as deleting a namespace may. A Secret goes at once, and a parent waits for its child. */
function deleteDependencyFirst(suite: Suite): Promise<void> {
  return withScenarioRun(suite, {}, async (run) => {
    const { namespace, setup } = run;
    const tested = new ObjectUnderTest(run);
    run.steps.push('apply', 'delete the dependency', 'delete');
    await run.begin();
    await tested.apply();
    await tested.expectReady();
    if (!setup.dependency) throw new Error('A fixture must offer the same members in every scenario');
    const { kind, name } = setup.dependency;
    run.stopCheckingBystanders();
    await namespace.delete(kind, name);
    await tested.delete();
    await tested.expectGone();
    await run.untilSeen(
      'G8',
      `${typeOf(kind).kind} ${name} to be gone`,
      async () => !(await namespace.find(kind, name)),
    );
  });
}

/** The backoff never ends here, so only the arrival of the dependency can start the next reconcile. */
function wakeByDependency(suite: Suite): Promise<void> {
  return withScenarioRun(suite, { backoffMs: NEVER_MS, maxBackoffMs: NEVER_MS }, async (run) => {
    const tested = new ObjectUnderTest(run);
    run.steps.push('apply', 'the dependency arrives');
    await run.begin({ withDependency: false });
    await tested.apply();
    await tested.expectNotReady('Pending');
    await run.supplyDependency();
    await tested.expectReady();
  });
}

function hangBesideSibling(suite: Suite, side: 'provider' | 'kubernetes'): Promise<void> {
  // A timeout would end the hung call, and so hide that a sibling was waiting for it.
  return withScenarioRun(suite, { requestTimeoutMs: NEVER_MS }, async (run) => {
    const sibling = run.setup.sibling?.(1);
    if (!sibling) throw new Error('A fixture must offer the same members in every scenario');
    const [slow, other] = [new ObjectUnderTest(run), new ObjectUnderTest(run, sibling)];
    run.steps.push(`apply, and a write to ${side} hangs`, 'apply and delete a sibling');
    await run.begin();
    const match: Match = (call) => call.write && call.to === side && slow.concerns(call);
    const held = run.operator.faults.hold(match);
    await slow.apply();
    await run.until('G8', 'the write', () => held.hits.length > 0);
    await other.apply();
    await run.untilSeen('G9', `${sibling.name} to be Ready`, () => other.isConverged());
    held.clear();
    await slow.expectReady();
    await other.delete();
    await other.expectGone();
    await slow.expectReady('G3');
  });
}

/** Scenarios with a dependency or a sibling beside the object under test. */
export function multiObjectScenarios(suite: Suite, { dependency, sibling, serial, look }: ScenarioSetup): Scenario[] {
  const all = [
    dependency && { name: 'its dependency wakes it at once', run: () => wakeByDependency(suite) },
    dependency && { name: 'its dependency is deleted first', run: () => deleteDependencyFirst(suite) },
    sibling && {
      name: 'a write to Kubernetes hangs beside a sibling',
      run: () => hangBesideSibling(suite, 'kubernetes'),
    },
    sibling &&
      look &&
      !serial && { name: 'a provider call hangs beside a sibling', run: () => hangBesideSibling(suite, 'provider') },
  ];
  return all.flatMap((scenario) => (scenario ? [scenario] : []));
}
