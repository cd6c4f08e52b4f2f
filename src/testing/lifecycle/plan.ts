import type { Kind } from '../../api/kind.ts';
import { companyScenarios } from './company.ts';
import { crashScenarios } from './crashes.ts';
import type { Stage } from './fixture.ts';
import { doubtScenarios, failureScenarios } from './unsure-writes.ts';
import { operationsOf, record, type Recording } from './operations.ts';
import type { Bench } from './play.ts';
import type { Family, Scenario } from './scenario.ts';
import { watchScenarios } from './watch-faults.ts';
import { worldScenarios } from './world-paths.ts';
import type { Abilities } from './world.ts';

function abilitiesOf(kind: Kind, stage: Stage): Abilities {
  const resource = !kind.referenceOnly;
  if (resource && !stage.look) throw new Error(`The fixture of ${kind.type.kind} needs \`look\``);
  for (const variant of resource ? [stage.original, stage.edited] : []) {
    if (variant && variant.state === undefined) throw new Error(`Each variant of ${kind.type.kind} needs a \`state\``);
  }
  return {
    resource,
    edit: stage.edited !== undefined,
    invalid: stage.invalid !== undefined,
    dependency: stage.dependency !== undefined,
    drift: stage.drift !== undefined,
    remove: stage.remove !== undefined,
    plant: stage.plant !== undefined,
    usurp: stage.usurp !== undefined,
    stallsWhenLost: kind.onMissing === 'stall',
  };
}

function once<Result>(make: () => Promise<Result>): () => Promise<Result> {
  let made: Promise<Result> | undefined;
  return () => (made ??= make());
}

/** Lists a kind's scenarios, by family. All but `world` and `company` come from recording fault-free runs. */
export function planLifecycle(bench: Bench): Readonly<Record<Family, () => Promise<Scenario[]>>> {
  const specimen = once(() =>
    bench.cluster.inNamespace(async (namespace) => {
      const stage = await bench.fixture.stage(namespace);
      await stage.close?.();
      return { stage, can: abilitiesOf(bench.kind, stage) };
    }),
  );
  const recordings = once(async (): Promise<Recording[]> => {
    const { can } = await specimen();
    return Promise.all(operationsOf(can).map((operation) => record(bench, operation)));
  });
  return {
    world: async () => worldScenarios(bench, (await specimen()).can),
    company: async () => companyScenarios(bench, (await specimen()).stage),
    crash: async () => (await recordings()).flatMap((each, _, all) => crashScenarios(bench, each, all)),
    failure: async () => (await recordings()).flatMap((each) => failureScenarios(bench, each)),
    doubt: async () => (await recordings()).flatMap((each) => doubtScenarios(bench, each)),
    watch: async () => (await recordings()).flatMap((each) => watchScenarios(bench, each)),
  };
}
