import { fromPromise, setup } from 'xstate';

export type SupervisorEvent =
  /** Every informer has delivered a full list, or has found that it cannot. It recurs when a CRD arrives. */
  | { readonly type: 'SYNCED' }
  /** The installation has no name, and none can be found. */
  | { readonly type: 'START_FAILED' }
  | { readonly type: 'LEADING' }
  | { readonly type: 'FOLLOWING' }
  /** An object is new or was edited. */
  | { readonly type: 'OBJECT_SEEN'; readonly uid: string }
  | { readonly type: 'OBJECT_GONE'; readonly uid: string }
  /** Something that these objects looked up has changed: a referenced object, a Secret, a namesake or a child. */
  | { readonly type: 'WAKE'; readonly uids: readonly string[] }
  | { readonly type: 'ACTOR_DONE'; readonly uid: string }
  | { readonly type: 'ACTOR_CRASHED'; readonly uid: string }
  | { readonly type: 'RESTART_DUE'; readonly uid: string }
  | { readonly type: 'SHUTDOWN' };

const provided = (): Promise<void> => Promise.reject(new Error('The runtime provides this step'));

/**
 * The root. Lifecycle actors exist only while it is Running. They are kept in a Map, each in a system of its own,
 * because spawning a child and finishing an invoke both cost time in proportion to the size of the system.
 */
export const supervisorMachine = setup({
  types: {} as { events: SupervisorEvent },
  actors: { drain: fromPromise(provided), releaseLease: fromPromise(provided) },
  actions: {
    startInformers: () => {},
    standForElection: () => {},
    startActors: () => {},
    reportOrphans: () => {},
    stopActors: () => {},
    startOrTellActor: (_, _params: { uid: string }) => {},
    tellActorGone: (_, _params: { uid: string }) => {},
    wakeActors: (_, _params: { uids: readonly string[] }) => {},
    forgetActor: (_, _params: { uid: string }) => {},
    scheduleRestart: (_, _params: { uid: string }) => {},
    closeDown: () => {},
  },
  delays: { drainDeadline: 25_000, releaseDeadline: 3000 },
}).createMachine({
  id: 'supervisor',
  description: 'Runs one lifecycle actor for each object, while this replica leads.',
  initial: 'Syncing',
  states: {
    Syncing: {
      description: 'Fills the caches. Nothing is changed before every claim and reference is known.',
      entry: 'startInformers',
      on: { SYNCED: { target: 'Standby', actions: 'standForElection' }, START_FAILED: 'Stopped', SHUTDOWN: 'Stopped' },
    },
    Standby: {
      description: 'Another replica leads. The caches stay warm, and no actor runs.',
      on: { LEADING: 'Running', SHUTDOWN: 'Resigning' },
    },
    Running: {
      description: 'Starts and stops actors, wakes dependents, and restarts a crashed actor with backoff.',
      entry: ['startActors', 'reportOrphans'],
      on: {
        OBJECT_SEEN: { actions: { type: 'startOrTellActor', params: ({ event }) => event } },
        OBJECT_GONE: { actions: { type: 'tellActorGone', params: ({ event }) => event } },
        WAKE: { actions: { type: 'wakeActors', params: ({ event }) => event } },
        ACTOR_DONE: { actions: { type: 'forgetActor', params: ({ event }) => event } },
        ACTOR_CRASHED: { actions: { type: 'scheduleRestart', params: ({ event }) => event } },
        RESTART_DUE: { actions: { type: 'startOrTellActor', params: ({ event }) => event } },
        SYNCED: { actions: 'startActors' },
        FOLLOWING: { target: 'Standby', actions: 'stopActors' },
        SHUTDOWN: 'Draining',
      },
    },
    Draining: {
      description: 'Starts nothing new, and lets calls in flight finish and be recorded, within a deadline.',
      invoke: { id: 'drain', src: 'drain', onDone: 'Resigning', onError: 'Resigning' },
      after: { drainDeadline: 'Resigning' },
      on: { FOLLOWING: 'Resigning' },
      exit: 'stopActors',
    },
    Resigning: {
      description: 'Frees the Lease, so that a standby takes over at once.',
      invoke: { id: 'releaseLease', src: 'releaseLease', onDone: 'Stopped', onError: 'Stopped' },
      after: { releaseDeadline: 'Stopped' },
    },
    Stopped: {
      description: 'Watches and connections are closed.',
      type: 'final',
      entry: 'closeDown',
    },
  },
});
