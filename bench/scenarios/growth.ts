import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { startInformer } from '../../src/kubernetes/informer.ts';
import { leases } from '../../src/kubernetes/resources.ts';
import type { Sample } from '../report/results.ts';
import { now } from '../rig/clock.ts';
import type { Program } from '../rig/contenders.ts';
import { type RunningOperator, startOperator } from '../rig/operator.ts';
import { onPulsarStage, type PulsarStage, tenantSpec } from '../rig/pulsar.ts';
import { NAMESPACE, numbered, type Stage } from '../rig/stage.ts';
import { counted, type Scenario, statewardIn } from './scenario.ts';

/** The longest gap since the last scrape between the ticks of a 100 ms timer, so no stall was longer. */
const LONGEST_GAP = 'nodejs_eventloop_lag_max_seconds';
const SCRAPE_EVERY_MS = 15_000;

/** Scrapes as Prometheus would until `work` is done. One more scrape shows what the last of them cost. */
async function longestGapDuring(work: Promise<unknown>, operator: RunningOperator): Promise<number> {
  const ended = Promise.allSettled([work]);
  const gaps: number[] = [];
  for (let isOver = false; !isOver;) {
    isOver = await Promise.race([ended.then(() => true), sleep(SCRAPE_EVERY_MS, false, { ref: false })]);
    gaps.push(await operator.metric(LONGEST_GAP));
  }
  await sleep(500);
  return Math.max(...gaps, await operator.metric(LONGEST_GAP)) * 1000;
}

/** Watches the Lease as a standby would. The returned function says how long it has gone unrenewed at most. */
function watchRenewals({ kube, defer }: Stage): () => number {
  let [renewedAt, longestMs] = [now(), 0];
  const longestSoFar = (): number => Math.max(longestMs, now() - renewedAt);
  const informer = startInformer({
    client: kube,
    type: leases,
    scope: { namespace: NAMESPACE },
    log: pino({ level: 'silent' }),
    onObject: () => void ([longestMs, renewedAt] = [longestSoFar(), now()]),
    onGone: () => {},
  });
  defer(() => informer.stop());
  return longestSoFar;
}

async function grow(stage: PulsarStage, program: Program, size: number): Promise<Sample> {
  await stage.connect();
  const operator = await startOperator(stage, program);
  await operator.ready();
  const empty = await operator.usageOnceQuiet();
  await operator.metric(LONGEST_GAP);
  const longestUnrenewedMs = watchRenewals(stage);
  const appliedFrom = now();
  const filling = stage.tenants.apply(numbered('tenant', size), tenantSpec).then(() => stage.tenants.allReady());
  const [readyAt, longestGapMs] = await Promise.all([filling, longestGapDuring(filling, operator)]);
  const full = await operator.usageOnceQuiet();
  await stage.expectTenants(size);
  return {
    'To Ready, s': (readyAt - appliedFrom) / 1000,
    'CPU per object to Ready, ms': (full.cpuMs - empty.cpuMs) / size,
    'Resident when Ready, MB': full.residentMb,
    'Longest gap of a 100 ms timer, ms': longestGapMs,
    'Longest time between renewals of the Lease, s': longestUnrenewedMs() / 1000,
  };
}

/** Whether an object costs more among many. */
export const growth: Scenario = (settings) => {
  const program = statewardIn(settings, 'growth');
  const [smallest, largest] = [Math.min(...settings.sizes), Math.max(...settings.sizes)];
  return [
    {
      id: 'growth',
      title: 'Stateward as the number of tenants grows',
      ratios: [[counted(largest), counted(smallest)]],
      trials: settings.sizes.map((size) => ({
        column: counted(size),
        run: () => onPulsarStage(settings, (stage) => grow(stage, program, size)),
      })),
    },
  ];
};
