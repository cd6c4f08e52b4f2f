import assert from 'node:assert/strict';
import { chartRule } from '../../../../src/testing/charts/profile.ts';

const lease = (holder) => ({ resourceVersion: `of ${holder}`, holder, durationMs: 15_000, transitions: 1 });
const leases = [lease('us'), lease('rival'), lease(''), { ...lease(''), resourceVersion: undefined }];
const renewals = [true, false].map((held) => ({ held, sentAt: 0 }));

const isLeading = (was, { actions }) =>
  actions.reduce((is, action) => (action === 'startLeading' ? true : action === 'stopLeading' ? false : is), was);

export const profile = {
  inputs: [{ identity: 'us', leaseMs: 15_000, now: () => 0 }],
  events: leases.map((seen) => ({ type: 'LEASE_SEEN', lease: seen })),
  outputs: { readLease: leases, claimLease: renewals, renewLease: renewals },
  rules: [
    chartRule('G11: it leads only once the server has accepted its claim', null, (_, { actions, done }) => {
      if (actions.includes('startLeading')) assert(done?.actor === 'claimLease' && done.output.held);
      return null;
    }),
    chartRule('G11: it claims only when the Lease has been free, or unchanged, for long enough', null, (_, step) => {
      if (step.started.includes('claimLease')) assert.equal(step.waited, 'untilLeaseIsFree');
      return null;
    }),
    chartRule(
      'G11: while it leads, its deadline runs; the deadline or a lost Lease ends the lead',
      false,
      (was, step) => {
        const is = isLeading(was, step);
        const hasDeadline = step.snapshot._nodes.some(({ after }) =>
          after.some(({ delay }) => delay === 'untilDeadline'),
        );
        assert(!is || hasDeadline);
        assert(!(is && (step.waited === 'untilDeadline' || step.done?.output?.held === false)));
        return is;
      },
    ),
    chartRule('G11: it frees the Lease only after it has stopped leading', false, (was, step) => {
      const is = isLeading(was, step);
      assert(!(is && (step.started.includes('releaseLease') || step.event.type === 'RELEASE')));
      return is;
    }),
  ],
};
