import { assign, fromPromise, setup } from 'xstate';

interface Versions {
  readonly latest: number;
  readonly wanted: number;
}

export const retire = setup({
  types: { context: {} as Versions, input: {} as Versions },
  actors: { rotate: fromPromise(async () => {}), restrict: fromPromise(async () => {}) },
  guards: { lacksVersion: ({ context }) => context.latest < context.wanted },
  actions: { countVersion: assign({ latest: ({ context }) => context.latest + 1 }) },
}).createMachine({
  id: 'retire',
  context: ({ input }) => input,
  initial: 'Choosing',
  states: {
    Choosing: {
      description: 'Goes to the first step that is needed.',
      always: [{ guard: 'lacksVersion', target: 'Rotating' }, { target: 'Restricting' }],
    },
    Rotating: {
      description: 'Vault refuses a minimum above the latest version.',
      invoke: { id: 'rotate', src: 'rotate', onDone: { target: 'Choosing', actions: 'countVersion' } },
    },
    Restricting: { description: 'Sets the minimum.', invoke: { id: 'restrict', src: 'restrict', onDone: 'Done' } },
    Done: { description: 'Nothing is left to send.', type: 'final' },
  },
});
