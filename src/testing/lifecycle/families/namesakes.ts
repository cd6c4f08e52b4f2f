/** Scenarios in which a second object names the same resource, and has the credentials to reach it (G12). */
import { isReady, statusOf } from '../../harness/objects.ts';
import type { ScenarioSetup } from '../fixture.ts';
import { type KeepPolicy, keepPoliciesOf, setKeepPolicy } from '../keep-policies.ts';
import { ObjectUnderTest } from '../object-under-test.ts';
import { describeResources } from '../observed-resources.ts';
import { kindsOf, type ScenarioRun, type Suite, withScenarioRun } from '../scenario-run.ts';
import type { Scenario } from '../scenario.ts';
import { type Place, placesFor, SecondObject, sharesIdentity, withAccessIn } from '../second-object.ts';
import { Violation } from '../violation.ts';

/** What allows the namesake to adopt an existing resource. */
const RIGHTS = ['no right to adopt', 'adoption of existing resources', 'the adopt annotation'] as const;

interface Case {
  readonly place: Place;
  readonly right: (typeof RIGHTS)[number];
  /** The policy of the object under test, which holds the resource. */
  readonly policy: KeepPolicy | 'no keep policy';
}

interface Pair extends Case {
  readonly run: ScenarioRun;
  readonly holder: ObjectUnderTest;
  readonly namesake: SecondObject;
}

/** A handover needs all that an adoption would, and crosses namespaces only where the annotation asks for it. */
const qualifies = ({ place, right }: Case): boolean =>
  right === 'the adopt annotation' || (right === 'adoption of existing resources' && place === 'the same namespace');

/** Makes the holder Ready, and leaves the namesake stalled in a conflict with it. */
async function startConflict(run: ScenarioRun, given: Case): Promise<Pair> {
  const { place, right, policy } = given;
  const holder = new ObjectUnderTest(run);
  const adoption = right === 'adoption of existing resources' ? 'existing' : 'explicit';
  const namesake = await SecondObject.begin(run, place, adoption);
  run.steps.push('apply', `apply a namesake in ${place}`);
  await holder.apply();
  await holder.expectReady();
  if (policy !== 'no keep policy') await setKeepPolicy(run, policy);
  await holder.protect('G3');
  const annotations = right === 'the adopt annotation' ? { 'stateward.dev/adopt': 'true' } : {};
  await namesake.apply(withAccessIn(place, run.setup, run.kinds), { annotations });
  await namesake.until('G3', 'stall in a conflict', (object) => statusOf(object).phase === 'Stalled');
  await holder.expectReady('G3');
  return { ...given, run, holder, namesake };
}

/** Deletes the holder. `keeps` only turns off the check for leaks, since the namesake may have the resource by then. */
async function deleteHolder({ run, holder }: Pair): Promise<void> {
  run.steps.push('delete the holder');
  await holder.delete({ keeps: true, isIdle: false });
  await holder.expectGone();
}

async function deleteNamesake({ run, holder, namesake }: Pair): Promise<void> {
  run.steps.push('delete the namesake');
  await namesake.delete();
  await namesake.expectGone();
  await holder.look();
}

async function expectNoResource({ holder }: Pair): Promise<void> {
  const left = await holder.look();
  if (left.length > 0)
    throw new Violation('G1', `both objects are gone, and there is still ${describeResources(left)}`);
}

function expectHandoverEvent({ run, holder, namesake }: Pair): Promise<void> {
  const keys = [run.keyOf(run.namespace, holder.fixture.name), run.keyOf(namesake.namespace, namesake.name)];
  const namesBoth = (message: string): boolean => keys.every((key) => new RegExp(`${key}(?![\\w-])`).test(message));
  return run.untilSeen('G7', `an Event that names ${keys.join(' and ')}`, async () => {
    const events = [...(await run.namespace.events(run.kind)), ...(await namesake.namespace.events(run.kind))];
    return events.some(({ message }) => namesBoth(message));
  });
}

/** The resource was to be kept. Whether or not the namesake takes it over, deleting the namesake keeps it too. */
async function keptHolderFirst(pair: Pair): Promise<void> {
  const { holder, namesake, right } = pair;
  await holder.protect('G12');
  await deleteHolder(pair);
  if (qualifies(pair)) await namesake.expectReady();
  else if (isReady(await namesake.reconcile()) && right === 'no right to adopt') {
    throw new Violation('G12', 'a namesake with no right to adopt has taken over a resource that was to be kept');
  }
  await deleteNamesake(pair);
}

/** The protection that a successor inherits lasts until a user lifts it. */
async function keptThenLifted(pair: Pair): Promise<void> {
  const { run, holder, namesake } = pair;
  await holder.protect('G12');
  await deleteHolder(pair);
  await namesake.expectReady();
  run.steps.push('set deletion-policy: delete on the namesake');
  holder.unprotect();
  await namesake.annotate('deletion-policy', 'delete');
  await deleteNamesake(pair);
  await expectNoResource(pair);
}

/**
 * A namesake that qualifies gets the resource. So does any in the same namespace, because that is what a rename in Git
 * looks like, and the resource would otherwise be destroyed. Any other namesake must create its own.
 */
async function unkeptHolderFirst(pair: Pair): Promise<void> {
  const { holder, namesake } = pair;
  const isSuccessor = qualifies(pair) || pair.place === 'the same namespace';
  if (!isSuccessor) holder.unprotect();
  await deleteHolder(pair);
  await namesake.expectReady();
  if (isSuccessor) await expectHandoverEvent(pair);
  else if (!namesake.hasCreated) throw new Violation('G12', 'the resource went to a namesake that had no right to it');
  await holder.look();
  holder.unprotect();
  await deleteNamesake(pair);
  await expectNoResource(pair);
}

/** Deletes both, as `kubectl delete --all` does. The operator is down meanwhile, so it finds both being deleted. */
async function bothAtOnce(pair: Pair): Promise<void> {
  const { run, holder, namesake, policy } = pair;
  const keeps = policy !== 'no keep policy';
  run.steps.push('delete both while the operator is down');
  await run.operator.halt();
  if (keeps) await holder.protect('G12');
  else holder.unprotect();
  await Promise.all([holder.delete({ keeps }), namesake.delete()]);
  await run.operator.start();
  await namesake.expectGone();
  await holder.expectGone();
}

async function namesakeFirst(pair: Pair): Promise<void> {
  const { run, holder } = pair;
  await deleteNamesake(pair);
  await holder.expectReady('G3');
  run.steps.push('delete the holder');
  holder.unprotect();
  await holder.delete();
  await holder.expectGone();
}

function endingsOf(given: Case): Readonly<Record<string, (pair: Pair) => Promise<void>>> {
  if (given.policy === 'no keep policy') {
    return {
      'the holder is deleted first': unkeptHolderFirst,
      'the namesake is deleted first': namesakeFirst,
      'both are deleted at once': bothAtOnce,
    };
  }
  return {
    'the holder is deleted first': keptHolderFirst,
    'both are deleted at once': bothAtOnce,
    ...(qualifies(given) && { 'the successor is told to delete': keptThenLifted }),
  };
}

/**
 * A fixture without `plant` gets none of these: its kind may not see a resource that another object made, and a
 * namesake then rightly makes its own.
 */
export function namesakeScenarios(suite: Suite, setup: ScenarioSetup): Scenario[] {
  if (!setup.plant) return [];
  const places = placesFor(suite.kind).filter(
    (place) => withAccessIn(place, setup, kindsOf(suite)) && sharesIdentity(suite, setup, place),
  );
  const policies = ['no keep policy', ...keepPoliciesOf(setup)] as const;
  const cases = places.flatMap((place) =>
    RIGHTS.flatMap((right) => policies.map((policy): Case => ({ place, right, policy }))),
  );
  return cases.flatMap((given) =>
    Object.entries(endingsOf(given)).map(([ending, end]) => ({
      name: `holder with ${given.policy}, namesake in ${given.place} with ${given.right}: ${ending}`,
      run: () => withScenarioRun(suite, {}, async (run) => end(await startConflict(run, given))),
    })),
  );
}
