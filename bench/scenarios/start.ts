import { startOperator } from '../rig/operator.ts';
import { onPulsarStage } from '../rig/pulsar.ts';
import { AGAINST_BASELINE, type Scenario, trialsOf } from './scenario.ts';

/** From starting the process until it leads with filled caches, in a cluster with no objects. */
export const start: Scenario = (settings) => [
  {
    id: 'start',
    title: 'Start, with no objects',
    ratios: AGAINST_BASELINE,
    trials: trialsOf(settings, (program) =>
      onPulsarStage(settings, async (stage) => {
        const operator = await startOperator(stage, program);
        const readyAt = await operator.ready();
        const { cpuMs, residentMb } = await operator.usageOnceQuiet();
        return {
          'Start to ready, s': (readyAt - operator.startedAt) / 1000,
          'CPU, ms': cpuMs,
          'Resident, MB': residentMb,
        };
      }),
    ),
  },
];
