/** A program that runs one part of the suites, and prints what first fails for the expected reason. */
import { informerMachine } from '../../machines/informer.ts';
import { leaderMachine } from '../../machines/leader.ts';
import { lifecycleMachine } from '../../machines/lifecycle.ts';
import { supervisorMachine } from '../../machines/supervisor.ts';
import { pulsarTenant } from '../../src/providers/pulsar/index.ts';
import { vaultTransitEngine, vaultTransitKey } from '../../src/providers/vault/index.ts';
import { checkChart } from '../../src/testing/charts/check-chart.ts';
import { openCluster } from '../../src/testing/harness/cluster.ts';
import { planLifecycle } from '../../src/testing/lifecycle/plan.ts';
import { kindsOf } from '../../src/testing/lifecycle/scenario-run.ts';
import { runScenarios } from '../../src/testing/lifecycle/pool.ts';
import { randomRuns } from '../../src/testing/lifecycle/random/runs.ts';
import { type FamilyName, familyNamed } from '../../src/testing/lifecycle/scenario.ts';
import { tenantFixture } from '../cluster/providers/pulsar/lifecycle-fixtures.ts';
import { engineFixture, keyFixture } from '../cluster/testing/vault-fixtures.ts';
import { widget, widgetFixture } from '../cluster/testing/widgets.ts';
import { profile as informer } from '../unit/machines/profiles/informer.ts';
import { profile as leader } from '../unit/machines/profiles/leader.ts';
import { profile as lifecycle } from '../unit/machines/profiles/lifecycle.ts';
import { profile as supervisor } from '../unit/machines/profiles/supervisor.ts';

const charts = {
  informer: () => checkChart(informerMachine, informer),
  leader: () => checkChart(leaderMachine, leader),
  lifecycle: () => checkChart(lifecycleMachine, lifecycle),
  supervisor: () => checkChart(supervisorMachine, supervisor),
};

const suites = {
  engine: { kind: vaultTransitEngine, fixture: engineFixture },
  key: { kind: vaultTransitKey, fixture: keyFixture },
  tenant: { kind: pulsarTenant, fixture: tenantFixture },
  widget: { kind: widget, fixture: widgetFixture },
};

/** `among` picks scenarios by name, and `reason` is looked for in the failure. Both are regular expressions. */
export type Hunt = { readonly reason: string } & (
  | { readonly chart: keyof typeof charts }
  | { readonly kind: keyof typeof suites; readonly random: true }
  | { readonly kind: keyof typeof suites; readonly family: FamilyName; readonly among: string; readonly only?: number }
);

export interface Verdict {
  readonly caught: boolean;
  /** The place of the scenario that caught it, in its family. */
  readonly index?: number;
  /** The failure that caught it, or else every other. */
  readonly failures: readonly string[];
}

const hunt: Hunt = JSON.parse(process.argv[2]);
const failures: string[] = [];

function finish(verdict: Verdict) {
  return new Promise(() => process.stdout.write(`\n${JSON.stringify(verdict)}`, () => process.exit(0)));
}

async function check(error: Error, index?: number) {
  if (new RegExp(hunt.reason).test(error.message)) await finish({ caught: true, index, failures: [error.message] });
  failures.push(error.message);
}

async function run() {
  if ('chart' in hunt) return charts[hunt.chart]();
  const tested = suites[hunt.kind];
  const suite = { ...tested, cluster: await openCluster({ kinds: kindsOf(tested) }) };
  if ('random' in hunt) return randomRuns(suite, { seed: 1, runs: 3, objects: 2, commands: 16 });
  const scenarios = (await planLifecycle(suite)[familyNamed(hunt.family)]()).flatMap((scenario, index) =>
    new RegExp(hunt.among).test(scenario.name) && (hunt.only ?? index) === index
      ? [{ ...scenario, run: () => scenario.run().catch((error) => check(error, index)) }]
      : [],
  );
  if (scenarios.length === 0) failures.push(`No scenario is called ${hunt.among}`);
  return runScenarios(scenarios);
}

await run().catch(check);
await finish({ caught: false, failures });
