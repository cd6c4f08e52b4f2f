import { test } from 'vitest';
import type { Kind } from '../../api/kind.ts';
import { openCluster } from '../harness/cluster.ts';
import { numberFromEnvironment } from '../harness/until.ts';
import type { Fixture } from './fixture.ts';
import { kindsOf } from './scenario-run.ts';
import { randomRuns } from './random/runs.ts';
import { requestedDepth, seed } from './selection.ts';

const SHORT = { runs: 4, objects: 5, commands: 60 };
const LONG = { runs: 40, objects: 12, commands: 200 };
const TIMEOUT_MS = 24 * 3_600_000;

/** Declares a Vitest test that applies random commands and faults to many objects. The fixture must offer `sibling`. */
export function describeRandomRuns(kind: Kind, fixture: Fixture): void {
  test.concurrent(`random runs of ${kind.type.kind} keep the guarantees`, { timeout: TIMEOUT_MS }, async ({ task }) => {
    const size = requestedDepth() === 'full' ? LONG : SHORT;
    const runs = numberFromEnvironment('STATEWARD_TEST_RUNS', size.runs);
    const cluster = await openCluster({ kinds: kindsOf({ kind, fixture }) });
    try {
      const commands = await randomRuns({ cluster, kind, fixture }, { ...size, runs, seed: seed() });
      Object.assign(task.meta, { random: { kind: kind.type.kind, runs, objects: size.objects, commands } });
    } finally {
      await cluster.close();
    }
  });
}
