import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { assign, createActor, createMachine, fromPromise } from 'xstate';
import { stepLogic } from '../../../src/runtime/lifecycle/step-logic.ts';

/** A chart that invokes one step, whose work ends when the test says so. */
function start(logicOf) {
  const work = {};
  const src = logicOf((parent, input) => {
    return new Promise((resolve, reject) => Object.assign(work, { parent, input, resolve, reject }));
  });
  const chart = createMachine({
    context: {},
    initial: 'working',
    states: {
      working: {
        invoke: {
          id: 'step',
          src,
          input: 'the input',
          onDone: { target: 'done', actions: assign(({ event }) => ({ output: event.output })) },
          onError: { target: 'failed', actions: assign(({ event }) => ({ error: event.error })) },
        },
        on: { LEAVE: 'left', AGAIN: { target: 'working', reenter: true } },
      },
      done: {},
      failed: {},
      left: {},
    },
  });
  const actor = createActor(chart).start();
  async function outcome() {
    await nextTurn();
    const { value, context } = actor.getSnapshot();
    return { value, ...context };
  }
  return { actor, work, outcome };
}

describe.for([
  ['stepLogic', stepLogic],
  ['fromPromise', (work) => fromPromise(({ self, input }) => work(self._parent, input))],
])('%s', ([, logicOf]) => {
  test('gives the work its parent and input, and the chart its output', async () => {
    const { actor, work, outcome } = start(logicOf);
    expect(work.parent).toBe(actor);
    expect(work.input).toBe('the input');
    work.resolve(7);
    expect(await outcome()).toEqual({ value: 'done', output: 7 });
  });

  test('gives the chart its error', async () => {
    const { work, outcome } = start(logicOf);
    const error = new Error('refused');
    work.reject(error);
    expect(await outcome()).toEqual({ value: 'failed', error });
  });

  test.for(['resolve', 'reject'])('ignores a %s that comes after the chart has left the state', async (settle) => {
    const { actor, work, outcome } = start(logicOf);
    const { step } = actor.getSnapshot().children;
    actor.send({ type: 'LEAVE' });
    work[settle](7);
    expect(await outcome()).toEqual({ value: 'left' });
    expect(step.getSnapshot().status).toBe('stopped');
  });

  test('does not take the output of an earlier run for that of the current one', async () => {
    const { actor, work, outcome } = start(logicOf);
    const resolveEarlier = work.resolve;
    actor.send({ type: 'AGAIN' });
    resolveEarlier('earlier');
    expect(await outcome()).toEqual({ value: 'working' });
    work.resolve('current');
    expect(await outcome()).toEqual({ value: 'done', output: 'current' });
  });
});
