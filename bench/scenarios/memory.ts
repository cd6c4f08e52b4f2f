import { randomBytes } from 'node:crypto';
import { secrets } from '../../src/kubernetes/resources.ts';
import type { Sample } from '../report/results.ts';
import { percentile } from '../report/statistics.ts';
import type { Program } from '../rig/contenders.ts';
import { startOperator } from '../rig/operator.ts';
import { onPulsarStage, type PulsarStage, tenantSpec } from '../rig/pulsar.ts';
import { inParallel, NAMESPACE, numbered } from '../rig/stage.ts';
import { AGAINST_BASELINE, counted, type Scenario, statewardIn, trialsOf } from './scenario.ts';

const CYCLES = 20;
const SECRET_BYTES = 4096;

async function createAndDelete(stage: PulsarStage, program: Program, size: number): Promise<Sample> {
  await stage.connect();
  const operator = await startOperator(stage, program);
  const resident: number[] = [];
  for (let cycle = 0; cycle < CYCLES; cycle++) {
    await stage.tenants.apply(numbered(`cycle-${cycle}`, size), tenantSpec);
    await stage.tenants.allReady();
    await stage.tenants.deleteAll();
    await stage.expectTenants(0);
    resident.push(operator.usage().residentMb);
  }
  // Medians of five, because one reading depends on when the collector last ran.
  const spans = [0, 5, 10, 15].map((from) => [
    `Resident after cycles ${from + 1} to ${from + 5}, MB`,
    percentile(resident.slice(from, from + 5), 50),
  ]);
  return Object.fromEntries(spans);
}

/** Creates and deletes tenants under new names, again and again. A leak shows as growth. */
export const churn: Scenario = (settings) =>
  settings.sizes.map((size) => ({
    id: `churn-${size}`,
    title: `${CYCLES} cycles of creating and deleting ${counted(size)} tenants`,
    ratios: AGAINST_BASELINE,
    trials: trialsOf(settings, (program) => onPulsarStage(settings, (stage) => createAndDelete(stage, program, size))),
  }));

async function amongSecrets(stage: PulsarStage, program: Program, count: number): Promise<Sample> {
  await inParallel(numbered('unrelated', count), (name) => {
    const data = { value: randomBytes(SECRET_BYTES).toString('base64') };
    return stage.kube.create(secrets, NAMESPACE, { metadata: { name }, data });
  });
  await stage.connect({ token: 'bench-token' });
  await stage.tenants.apply(['first'], tenantSpec);
  const operator = await startOperator(stage, program);
  const readyAt = await stage.tenants.allReady();
  const { residentMb } = await operator.usageOnceQuiet();
  return { 'Resident, MB': residentMb, 'Start to the first tenant Ready, s': (readyAt - operator.startedAt) / 1000 };
}

/** One tenant whose connection reads a Secret, in a cluster with many others. The baseline reads no Secrets. */
export const unrelatedSecrets: Scenario = (settings) => {
  const program = statewardIn(settings, 'secrets');
  const columnOf = (count: number): string => `${counted(count)} Secrets`;
  return [
    {
      id: 'secrets',
      title: 'Stateward among unrelated Secrets of 4 KiB',
      ratios: settings.sizes.map((size) => [columnOf(size), columnOf(0)]),
      trials: [0, ...settings.sizes].map((count) => ({
        column: columnOf(count),
        run: () => onPulsarStage(settings, (stage) => amongSecrets(stage, program, count)),
      })),
    },
  ];
};
