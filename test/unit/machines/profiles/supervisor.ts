import assert from 'node:assert/strict';
import { chartRule } from '../../../../src/testing/charts/profile.ts';

const STARTING = ['startActors', 'startOrTellActor', 'wakeActors', 'scheduleRestart'];
const runs = (step, ...actions) => actions.some((action) => step.actions.includes(action));
const areRunning = (were, { actions }) =>
  actions.reduce((are, action) => (action === 'startActors' ? true : action === 'stopActors' ? false : are), were);

const forwarded = {
  OBJECT_SEEN: 'startOrTellActor',
  OBJECT_GONE: 'tellActorGone',
  WAKE: 'wakeActors',
  ACTOR_DONE: 'forgetActor',
  ACTOR_CRASHED: 'scheduleRestart',
  RESTART_DUE: 'startOrTellActor',
};

export const profile = {
  rules: [
    chartRule('G3: no actor starts before every informer has synced', false, (wasSynced, step) => {
      const isSynced = wasSynced || step.event.type === 'SYNCED';
      assert(isSynced || !runs(step, ...STARTING));
      return isSynced;
    }),
    chartRule('G11: actors run only while this replica leads', { leads: false, running: false }, (last, step) => {
      const leads = step.event.type === 'LEADING' || (last.leads && step.event.type !== 'FOLLOWING');
      const running = areRunning(last.running, step);
      assert(leads || !(running || runs(step, ...STARTING)));
      return { leads, running };
    }),
    chartRule(
      'G11: the Lease is freed, and the process ends, only after the actors have stopped',
      false,
      (were, step) => {
        const running = areRunning(were, step);
        assert(!(running && (step.started.includes('releaseLease') || step.snapshot.status === 'done')));
        return running;
      },
    ),
    chartRule('G8, G9: no news about an object is dropped', { running: false, stopping: false }, (last, step) => {
      const action = forwarded[step.event.type];
      if (action && last.running && !last.stopping) assert(runs(step, action));
      return { running: areRunning(last.running, step), stopping: last.stopping || step.event.type === 'SHUTDOWN' };
    }),
    chartRule('A shutdown starts nothing, and never waits without a deadline', false, (wasStopping, step) => {
      const isStopping = wasStopping || step.event.type === 'SHUTDOWN';
      const { status, _nodes: nodes } = step.snapshot;
      if (isStopping)
        assert(!runs(step, ...STARTING) && (status === 'done' || nodes.some(({ after }) => after.length)));
      assert(isStopping || status === 'active' || step.event.type === 'START_FAILED');
      return isStopping;
    }),
  ],
};
