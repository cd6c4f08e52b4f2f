import type { Kind } from '../../api/kind.ts';
import { multiObjectScenarios } from './families/multi-object.ts';
import { crashScenarios } from './families/crashes.ts';
import type { ScenarioSetup } from './fixture.ts';
import { failureScenarios } from './families/failures.ts';
import { staleReadScenarios } from './families/stale-reads.ts';
import { operationsOf, record, type Recording } from './recording.ts';
import type { Suite } from './scenario-run.ts';
import type { Family, Scenario } from './scenario.ts';
import { watchScenarios } from './families/watch-faults.ts';
import { modelScenarios } from './model/paths.ts';
import type { Capabilities } from './model/model.ts';

function capabilitiesOf(kind: Kind, setup: ScenarioSetup): Capabilities {
  const resource = !kind.referenceOnly;
  if (resource && !setup.look) throw new Error(`The fixture of ${kind.type.kind} needs \`look\``);
  for (const variant of resource ? [setup.original, setup.edited] : []) {
    if (variant && variant.state === undefined) throw new Error(`Each variant of ${kind.type.kind} needs a \`state\``);
  }
  return {
    resource,
    edit: setup.edited !== undefined,
    invalid: setup.invalid !== undefined,
    dependency: setup.dependency !== undefined,
    drift: setup.drift !== undefined,
    remove: setup.remove !== undefined,
    plant: setup.plant !== undefined,
    usurp: setup.usurp !== undefined,
    stallsWhenLost: kind.onMissing === 'stall',
  };
}

function once<Result>(make: () => Promise<Result>): () => Promise<Result> {
  let made: Promise<Result> | undefined;
  return () => (made ??= make());
}

/** Lists a kind's scenarios by family. Some families are derived from recordings of runs without faults. */
export function planLifecycle(suite: Suite): Readonly<Record<Family, () => Promise<Scenario[]>>> {
  const exampleSetup = once(() =>
    suite.cluster.inNamespace(async (namespace) => {
      const setup = await suite.fixture.stage(namespace);
      await setup.close?.();
      return { setup, can: capabilitiesOf(suite.kind, setup) };
    }),
  );
  const recordings = once(async (): Promise<Recording[]> => {
    const { can } = await exampleSetup();
    return Promise.all(operationsOf(can).map((operation) => record(suite, operation)));
  });
  return {
    model: async () => modelScenarios(suite, (await exampleSetup()).can),
    'multi-object': async () => multiObjectScenarios(suite, (await exampleSetup()).setup),
    crash: async () => (await recordings()).flatMap((each, _, all) => crashScenarios(suite, each, all)),
    failure: async () => (await recordings()).flatMap((each) => failureScenarios(suite, each)),
    'stale-read': async () => (await recordings()).flatMap((each) => staleReadScenarios(suite, each)),
    watch: async () => (await recordings()).flatMap((each) => watchScenarios(suite, each)),
  };
}
