import assert from 'node:assert/strict';
import { expect, test } from 'vitest';
import { assign, fromPromise, setup } from 'xstate';
import { checkChart } from '../../../src/testing/charts/check-chart.ts';
import { chartRule } from '../../../src/testing/charts/profile.ts';

/** Saves, then calls, and waits after a failure. */
function chart(states = {}, delay = 100) {
  return setup({
    actors: { save: fromPromise(async () => {}), call: fromPromise(async () => true) },
    guards: { succeeded: ({ event }) => event.output === true, never: () => false },
    delays: { pause: delay, deadline: 5 },
  }).createMachine({
    id: 'sample',
    initial: 'Saving',
    states: {
      Saving: { invoke: { id: 'save', src: 'save', onDone: 'Calling', onError: 'Waiting' } },
      Calling: {
        invoke: {
          id: 'call',
          src: 'call',
          onDone: [{ guard: 'succeeded', target: 'Done' }, { target: 'Waiting' }],
          onError: 'Waiting',
        },
      },
      Waiting: { after: { pause: 'Saving' } },
      Done: { type: 'final' },
      ...states,
    },
  });
}

const savesFirst = chartRule('it saves first', null, (_, { started, done }) => {
  if (started.includes('call')) assert.equal(done?.actor, 'save');
  return null;
});
const profile = { outputs: { call: [true, false] }, rules: [savesFirst] };

test('a sound chart passes, and its states and guarded branches are counted', async () => {
  expect(await checkChart(chart(), profile)).toMatchObject({ states: 4, transitions: 6, situations: 4 });
});

test('a broken rule is shown with a shortest path', async () => {
  await expect(checkChart(chart({ Waiting: { after: { pause: 'Calling' } } }), profile)).rejects.toThrow(
    /it saves first[^]*"Saving"\n {2}error\.actor\.save .* -> "Waiting"\n {2}after\.pause\S+ -> "Calling"$/,
  );
});

test.for([
  ['an unreachable state', { Island: {} }, 'never reached: sample.Island'],
  [
    'a branch whose guard never holds',
    { Waiting: { after: { pause: [{ guard: 'never', target: 'Done' }, { target: 'Saving' }] } } },
    '#1 [never] to sample.Done',
  ],
  [
    'an eventless transition that is never taken',
    { Waiting: { always: { guard: 'never', target: 'Done' }, after: { pause: 'Saving' } } },
    'never taken: sample.Waiting on always #1',
  ],
  ['a state with no way out', { Waiting: {} }, 'No way leads from here'],
  [
    'a failure that nothing handles',
    { Saving: { invoke: { id: 'save', src: 'save', onDone: 'Calling' } } },
    'The chart fails: It failed',
  ],
])('%s fails the check', async ([, states, message]) => {
  await expect(checkChart(chart(states), profile)).rejects.toThrow(message);
});

test('a branch that the samples never lead to fails the check', async () => {
  await expect(checkChart(chart(), { outputs: { call: [true] } })).rejects.toThrow('xstate.done.actor.call #2');
});

test('a delay that Node would cut short fails the check', async () => {
  const failure = await checkChart(chart({}, 2 ** 31), profile).catch((error) => error);
  expect(failure.message).toContain('a real actor left this path');
  expect(failure.cause.message).toContain('The delay pause is 2147483648 ms');
});

test('of two timers, each is made to run out first', async () => {
  const report = await checkChart(chart({ Waiting: { after: { pause: 'Saving', deadline: 'Done' } } }), profile);
  expect(report.transitions).toBe(7);
});

test('a context that grows without end is reported, with what to do', async () => {
  const counting = setup({}).createMachine({
    id: 'counting',
    context: { count: 0 },
    on: { TICK: { actions: assign({ count: ({ context }) => context.count + 1 }) } },
  });
  await expect(checkChart(counting, { mostSteps: 50 })).rejects.toThrow('cap its counters in `distinguish`');
});
