import { afterAll, beforeAll, describe, test } from 'vitest';
import { messageOf } from '../../kubernetes/errors.ts';
import type { Kind } from '../../api/kind.ts';
import { openCluster, type TestCluster } from '../harness/cluster.ts';
import type { Fixture } from './fixture.ts';
import { planLifecycle } from './plan.ts';
import { kindsOf } from './scenario-run.ts';
import { runScenarios } from './pool.ts';
import { FAMILIES, type Family, familyNamed } from './scenario.ts';
import { requestedDepth, selectedByName, sample, seed } from './selection.ts';
import { Violation } from './violation.ts';

const TIMEOUT_MS = 30 * 60_000;

const TITLES: Readonly<Record<Family, string>> = {
  model: 'keeps the guarantees along paths through a model of users and providers',
  'multi-object': 'keeps them beside its dependency and its siblings',
  crash: 'ends the same after a crash at a write',
  failure: 'ends the same when a write fails or loses its reply',
  'stale-read': 'neither duplicates nor leaks a resource that it made and cannot see yet',
  watch: 'ends the same when a watch event is dropped, repeated or stale',
};

const SAMPLE_SIZES: Readonly<Record<Family, number>> = {
  model: 3,
  'multi-object': 1,
  crash: 5,
  failure: 2,
  'stale-read': 1,
  watch: 1,
};

/** The name of the suite that `describeLifecycle` declares. */
export const suiteNameOf = (kind: Kind): string => `lifecycle of ${kind.type.kind}`;

/** Declares a Vitest suite that tests a kind against the guarantees, on a real API server and the fixture's provider. */
export function describeLifecycle(kind: Kind, fixture: Fixture): void {
  describe.concurrent(suiteNameOf(kind), () => {
    let cluster: TestCluster | undefined;
    let plan: ReturnType<typeof planLifecycle> | undefined;
    beforeAll(async () => {
      cluster = await openCluster({ kinds: kindsOf({ kind, fixture }) });
      plan = planLifecycle({ cluster, kind, fixture });
    }, TIMEOUT_MS);
    afterAll(() => cluster?.close());

    for (const family of FAMILIES) {
      test(TITLES[family], { timeout: TIMEOUT_MS }, async ({ task, skip }) => {
        if (!plan) throw new Error('The cluster did not open');
        const all = await plan[family]();
        const mayBeEmpty = family === 'multi-object' || family === 'stale-read';
        if (all.length === 0 && !mayBeEmpty) throw new Error(`No ${family} scenario was generated`);
        const depth = requestedDepth() ?? fixture.depth;
        const isFull = typeof depth === 'object' ? depth.map(familyNamed).includes(family) : depth === 'full';
        const usual = isFull ? all : sample(all, SAMPLE_SIZES[family], kind.type.kind);
        const only = selectedByName(all);
        const steps = all.reduce((sum, scenario) => sum + (scenario.steps ?? 0), 0);
        Object.assign(task.meta, {
          lifecycle: { kind: kind.type.kind, family, all: all.length, run: usual.length, steps },
        });

        skip(only?.length === 0, 'STATEWARD_TEST_ONLY names none of these');
        const failures = await runScenarios(only ?? usual);
        if (failures.length === 0) return;
        const reports = failures.map(({ scenario, error }) => `* ${scenario.name}\n${messageOf(error)}`);
        const advice = `Seed ${seed()}. To run one scenario alone, set STATEWARD_TEST_ONLY to a part of its name.`;
        const cause = failures.map(({ error }) => error).find((error) => !(error instanceof Violation));
        throw new Error([...reports, advice].join('\n\n'), cause === undefined ? {} : { cause });
      });
    }
  });
}
