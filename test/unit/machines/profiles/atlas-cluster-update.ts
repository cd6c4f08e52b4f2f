import assert from 'node:assert/strict';
import { chartRule } from '../../../../src/testing/charts/profile.ts';
import { subsets } from '../subsets.ts';

/** The order that Atlas accepts, and the call for each step. */
const CALLS = {
  resume: 'resumeCluster',
  upgrade: 'upgradeTier',
  patch: 'patchCluster',
  processArgs: 'patchProcessArgs',
  backupSchedule: 'patchBackupSchedule',
  pause: 'pauseCluster',
};

export const profile = {
  inputs: subsets(CALLS).map((some) => ({ steps: Object.keys(some).toReversed() })),
  rethrows: true,
  rules: [
    chartRule('G6, G7: it sends what is due, in order, and owns up to the rest', [], (last, step) => {
      const asked = step.event.input?.steps;
      const due = asked ? Object.keys(CALLS).filter((each) => asked.includes(each)) : last.slice(step.done ? 1 : 0);
      for (const actor of step.started) assert.equal(actor, CALLS[due[0]]);
      if (step.snapshot.status === 'done') assert.deepEqual(step.snapshot.output.remaining.toSorted(), due.toSorted());
      return due;
    }),
    chartRule('G8: it goes on exactly while the cluster is idle', null, (_, { done, failed, started, snapshot }) => {
      const isAtWork = done !== undefined && done.actor !== CALLS.backupSchedule;
      if (!failed) assert.equal(started.length, isAtWork || snapshot.context.remaining.length === 0 ? 0 : 1);
      return null;
    }),
  ],
};
