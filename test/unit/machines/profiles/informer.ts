import assert from 'node:assert/strict';
import { chartRule } from '../../../../src/testing/charts/profile.ts';

const setbacks = ['expired', 'missing', 'failed'];
const isLastPage = ({ done }) => done?.output.outcome === 'listed' && done.output.continueToken === undefined;

export const profile = {
  outputs: {
    listPage: [
      { outcome: 'listed', resourceVersion: 'listed', continueToken: 'more' },
      { outcome: 'listed', resourceVersion: 'listed', continueToken: undefined },
      ...setbacks.map((outcome) => ({ outcome })),
    ],
    watch: ['closed', ...setbacks]
      .flatMap((outcome) =>
        [true, false].map((lasted) => ({ outcome, lasted, interrupted: true, resourceVersion: 'watched' })),
      )
      .concat({ outcome: 'closed', lasted: true, interrupted: false, resourceVersion: 'watched' }),
    isServerBehind: [true, false],
  },
  distinguish: (context) => ({
    ...context,
    failures: Math.min(context.failures, 6),
    watches: Math.min(context.watches, 10),
  }),
  restsIn: ['Watching.Streaming'],
  rules: [
    chartRule(
      'G5: only a complete list says that an object has vanished, or that the cache is full',
      null,
      (_, step) => {
        for (const action of ['reportVanished', 'reportSynced'])
          assert.equal(step.actions.includes(action), isLastPage(step));
        return null;
      },
    ),
    chartRule('G5: a list that broke off begins again at its first page', null, (_, step) => {
      const goesOn = step.done?.output.continueToken !== undefined;
      if (!step.started.includes('listPage')) return null;
      assert.equal(step.snapshot.context.continueToken, goesOn ? 'more' : undefined);
      assert.equal(step.actions.includes('beginList'), !goesOn);
      return null;
    }),
    chartRule(
      'G8: a watch starts where the last list or watch ended, unless the server lacks that version',
      null,
      (last, step) => {
        const { outcome, resourceVersion } = step.done?.output ?? {};
        let version = last;
        if (step.done?.actor === 'listPage') version = isLastPage(step) ? resourceVersion : null;
        if (step.done?.actor === 'watch') version = outcome === 'expired' ? null : resourceVersion;
        if (step.done?.actor === 'isServerBehind' && step.done.output) version = null;
        if (step.started.includes('watch')) assert.equal(step.snapshot.context.resourceVersion, version);
        return version;
      },
    ),
    chartRule('G8: every watch that does not follow a list checks that the server is not behind', null, (_, step) => {
      const isResumed = step.started.includes('watch') && step.done?.actor !== 'listPage';
      assert.equal(step.started.includes('isServerBehind'), isResumed || step.waited === 'checkInterval');
      return null;
    }),
    chartRule('G9: a call that came to nothing is followed by a pause', null, (_, { done, failed, started }) => {
      const cameToNothing = failed || setbacks.includes(done?.output.outcome) || done?.output.lasted === false;
      assert(!(cameToNothing && started.length > 0));
      return null;
    }),
  ],
};
