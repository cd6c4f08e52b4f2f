/** Scenarios in which a second object names the same resource, and has no access to it (G13). */
import { isKubeError } from '../../../kubernetes/errors.ts';
import { conditionOf, isReady, type Manifest, typeOf } from '../../harness/objects.ts';
import type { ScenarioSetup } from '../fixture.ts';
import { ObjectUnderTest } from '../object-under-test.ts';
import { type ScenarioRun, type Suite, withScenarioRun } from '../scenario-run.ts';
import type { Scenario } from '../scenario.ts';
import { type Place, placesFor, prerequisitesOf, SecondObject, sharesIdentity } from '../second-object.ts';

type Age = 'older' | 'newer';

/**
 * In the same namespace, the other object may be the new name of the deleted one, whose connection is not Ready yet.
 * The deletion may therefore wait, if its status names that object and `deletion-policy: delete` ends the wait.
 */
async function confirmDeletionIfAsked(run: ScenarioRun, tested: ObjectUnderTest, other: SecondObject): Promise<void> {
  const isAsked = async (): Promise<boolean> =>
    conditionOf(await tested.find())?.message?.includes(`${run.keyOf(other.namespace, other.name)} `) === true;
  await run.untilSeen('G13', 'the deletion to end, or to name the object that it waits for', async () => {
    return (await tested.isReleased()) || isAsked();
  });
  if (!(await isAsked())) return;
  run.steps.push('set deletion-policy: delete');
  // The wait may end by itself, once the provider has refused the other object.
  await tested.annotate('deletion-policy', 'delete').catch((error: unknown) => {
    if (!isKubeError(error, 'NotFound')) throw error;
  });
}

/** The object under test is applied, edited and deleted as if the other did not exist. */
async function runBesideObjectWithoutAccess(run: ScenarioRun, place: Place, age: Age): Promise<void> {
  const tested = new ObjectUnderTest(run);
  const other = await SecondObject.begin(run, place);
  const applyOther = async (): Promise<number> => {
    run.steps.push(`apply an object without access in ${place}`);
    // The annotation gives it every right that an object can claim for itself.
    const annotations = { 'stateward.dev/adopt': 'true' };
    const { metadata } = await other.apply(run.setup.withoutAccess, { annotations });
    if (isReady(await other.reconcile()))
      throw new Error("The fixture's `withoutAccess` became Ready, so it has access");
    return Date.parse(metadata.creationTimestamp);
  };

  tested.checker.withoutAccess = { namespace: other.namespace.name, name: other.name };
  if (age === 'older') {
    const createdAt = await applyOther();
    // Kubernetes records an object's creation in whole seconds.
    await run.until('G8', 'the next second', () => Date.now() >= createdAt + 1000);
  }
  run.steps.push('apply');
  await tested.apply();
  await tested.expectReady('G13');
  if (age === 'newer') await applyOther();
  if (run.setup.edited) {
    run.steps.push('edit');
    await tested.edit();
    await tested.expectReady('G13');
  }
  run.steps.push('delete');
  await tested.delete();
  if (place === 'the same namespace') await confirmDeletionIfAsked(run, tested, other);
  await tested.expectGone('G13');
  await other.delete();
  await other.expectGone();
}

const keyOf = ({ kind, name }: Manifest): string => `${typeOf(kind).kind}/${name}`;

export function noAccessScenarios(suite: Suite, setup: ScenarioSetup): Scenario[] {
  if (!setup.withoutAccess) return [];
  const taken = prerequisitesOf(setup).map(keyOf);
  const needsOwnNamespace = setup.withoutAccess.given?.some((manifest) => taken.includes(keyOf(manifest)));
  // Within a namespace every object counts in a shared list, since its author could use any Secret there. So only a
  // namesake of a kind without list entries is tried in the same namespace.
  const isNamesake = sharesIdentity(suite, setup, 'the same namespace');
  const isTriedInSameNamespace = isNamesake && !suite.kind.entries && !needsOwnNamespace;
  return placesFor(suite.kind)
    .filter((place) => place === 'another namespace' || isTriedInSameNamespace)
    .flatMap((place) =>
      (['older', 'newer'] as const).map((age) => ({
        name: `the object without access is ${age}, in ${place}`,
        run: () => withScenarioRun(suite, {}, (run) => runBesideObjectWithoutAccess(run, place, age)),
      })),
    );
}
