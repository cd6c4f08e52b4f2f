import assert from 'node:assert/strict';
import { chartRule } from '../../../../src/testing/charts/profile.ts';

const policyOf = ({ snapshot }) => snapshot.context.queue[0];

export const profile = {
  inputs: [true, false].flatMap((readBack) => [[], ['a', 'b', 'c']].map((policies) => ({ policies, readBack }))),
  outputs: { writePolicy: [true, false], readPolicy: [true, false] },
  rethrows: true,
  rules: [
    chartRule('G7: each policy is written once, or reported', { todo: [], current: '' }, (last, step) => {
      const wasTaken = step.done?.actor === 'writePolicy' && step.done.output;
      if (wasTaken) assert(last.todo.includes(last.current), `${last.current} is written twice`);
      const todo = step.event.input?.policies ?? last.todo.filter((policy) => !wasTaken || policy !== last.current);
      const { status, output } = step.snapshot;
      if (status === 'done' && output.unseen === undefined) assert.deepEqual(output.refused.toSorted(), todo);
      return { todo, current: step.started.includes('writePolicy') ? policyOf(step) : last.current };
    }),
    chartRule('G8: where reads lag, no write follows one that has not shown yet', false, (wasHidden, step) => {
      const { readBack } = step.snapshot.context;
      const isHidden = step.done?.output === true ? readBack && step.done.actor === 'writePolicy' : wasHidden;
      assert(!(isHidden && step.started.includes('writePolicy')));
      if (step.snapshot.status === 'done') assert.equal(step.snapshot.output.unseen !== undefined, isHidden);
      return isHidden;
    }),
  ],
};
