import { assign, fromPromise, setup } from 'xstate';

export interface FederationUpdateInput {
  readonly instanceDiffers: boolean;
  readonly endpointsToRemove: number;
  readonly endpointsToAdd: number;
  /** As last observed. */
  readonly hostnames: readonly string[];
}

export interface FederationUpdateOutput {
  /** What the connection Secrets must point at. */
  readonly hostnames: readonly string[];
}

const unbound = (): Promise<never> =>
  Promise.reject(new Error('This chart runs through the AtlasDataFederation kind.'));

export const atlasFederationUpdate = setup({
  types: {
    context: {} as FederationUpdateInput,
    input: {} as FederationUpdateInput,
    output: {} as FederationUpdateOutput,
  },
  actors: {
    patchInstance: fromPromise<void>(unbound),
    removeEndpoints: fromPromise<void>(unbound),
    addEndpoints: fromPromise<void>(unbound),
    readHostnames: fromPromise<readonly string[]>(unbound),
  },
  actions: {
    rememberHostnames: assign((_, { hostnames }: FederationUpdateOutput) => ({ hostnames })),
  },
  guards: {
    instanceDiffers: ({ context }) => context.instanceDiffers,
    hasEndpointsToRemove: ({ context }) => context.endpointsToRemove > 0,
    hasEndpointsToAdd: ({ context }) => context.endpointsToAdd > 0,
  },
}).createMachine({
  id: 'atlas-federation-update',
  description: 'Changes a federated database instance, its private endpoints and its connection Secrets.',
  context: ({ input }) => input,
  output: ({ context }) => ({ hostnames: context.hostnames }),
  initial: 'Choosing',
  states: {
    Choosing: {
      description: 'Goes to the first step that the observation calls for.',
      always: [
        { guard: 'instanceDiffers', target: 'PatchingInstance' },
        { guard: 'hasEndpointsToRemove', target: 'RemovingEndpoints' },
        { guard: 'hasEndpointsToAdd', target: 'AddingEndpoints' },
        { target: 'Applied' },
      ],
    },
    PatchingInstance: {
      description: 'Sends the storage, the cloud provider configuration and the processing region.',
      invoke: {
        id: 'patchInstance',
        src: 'patchInstance',
        onDone: [
          { guard: 'hasEndpointsToRemove', target: 'RemovingEndpoints' },
          { guard: 'hasEndpointsToAdd', target: 'AddingEndpoints' },
          { target: 'RefreshingSecrets' },
        ],
      },
    },
    RemovingEndpoints: {
      description:
        'Removes private endpoints that this object added and nobody wants, and those that must be replaced.',
      invoke: {
        id: 'removeEndpoints',
        src: 'removeEndpoints',
        onDone: [{ guard: 'hasEndpointsToAdd', target: 'AddingEndpoints' }, { target: 'RefreshingSecrets' }],
      },
    },
    AddingEndpoints: {
      description: "Adds the missing private endpoints to the project's list.",
      invoke: { id: 'addEndpoints', src: 'addEndpoints', onDone: { target: 'RefreshingSecrets' } },
    },
    RefreshingSecrets: {
      description:
        "Reads the host names, which change with the region. New ones wake the project's users, who own the Secrets.",
      invoke: {
        id: 'readHostnames',
        src: 'readHostnames',
        onDone: {
          target: 'Applied',
          actions: { type: 'rememberHostnames', params: ({ event }) => ({ hostnames: event.output }) },
        },
      },
    },
    Applied: {
      description: 'Nothing is left to send.',
      type: 'final',
    },
  },
});
