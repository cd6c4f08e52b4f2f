import { expect, test } from 'vitest';
import { policyOf } from '../../../src/runtime/record/annotations.ts';

test.for([
  ['stateward.dev/deletion-polcy', 'UnknownPolicy'],
  ['stateward.io/deletion-policy', 'UnknownPolicy'],
  ['stateward/management', 'UnknownPolicy'],
  ['stateward.dev/reconcile-at', undefined],
  ['stateward.dev/record', undefined],
  ['stateward.example.com/team', undefined],
])('an annotation named %s pauses and holds deletion for %s', ([name, reason]) => {
  const { paused, deletionBlockedBy: held } = policyOf({}, { metadata: { annotations: { [name]: 'keep' } } }, {});
  expect([paused?.reason, held?.reason]).toEqual([reason, reason]);
  expect(paused?.message.includes(name)).toBe(reason && true);
});
