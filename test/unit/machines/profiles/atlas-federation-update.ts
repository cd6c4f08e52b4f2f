import assert from 'node:assert/strict';
import { chartRule } from '../../../../src/testing/charts/profile.ts';
import { subsets } from '../subsets.ts';

const unchanged = { instanceDiffers: false, endpointsToRemove: 0, endpointsToAdd: 0, hostnames: ['old'] };

/** An endpoint that is replaced must go before it can come again, and any change may move the host names. */
function callsFor({ instanceDiffers, endpointsToRemove, endpointsToAdd }) {
  const due = { patchInstance: instanceDiffers, removeEndpoints: endpointsToRemove, addEndpoints: endpointsToAdd };
  const changes = Object.keys(due).filter((call) => due[call]);
  return changes.length > 0 ? [...changes, 'readHostnames'] : [];
}

export const profile = {
  inputs: subsets({ instanceDiffers: true, endpointsToRemove: 1, endpointsToAdd: 2 }).map((some) => ({
    ...unchanged,
    ...some,
  })),
  outputs: { readHostnames: [['new']] },
  rethrows: true,
  rules: [
    chartRule('G6, G8: it sends all that is due and nothing else, in order', [], (last, step) => {
      const due = step.event.input ? callsFor(step.event.input) : last.slice(1);
      if (!step.failed) assert.deepEqual(step.started, due.slice(0, 1));
      return due;
    }),
    chartRule('G8: after a change it answers with host names read since', null, (_, { done, snapshot }) => {
      if (snapshot.status === 'done') assert.deepEqual(snapshot.output.hostnames, done ? ['new'] : ['old']);
      return null;
    }),
  ],
};
