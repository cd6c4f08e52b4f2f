import { assign, setup } from 'xstate';
import type { Cause, Fate, Fault, LifecycleContext, LifecycleEvent, LifecycleInput, Phase } from './lifecycle.types.ts';
import { faultIn, isSo, lifecycleSteps } from './lifecycle.steps.ts';

/** An object that is already gone has no status to complain in, so its clean-up is given up after this many failures. */
const ATTEMPTS_WHEN_GONE = 5;

/**
 * The life of one custom resource. Every pass starts in Pending and observes before it acts, so nothing is restored
 * after a restart. An event never interrupts a step: it marks the actor dirty, and the next state that waits starts
 * a new pass instead. States tagged `writing` are allowed to finish at shutdown, and only those tagged `mutating`
 * may change anything at the provider.
 */
export const lifecycleMachine = setup({
  types: {} as {
    context: LifecycleContext;
    events: LifecycleEvent;
    input: LifecycleInput;
    tags: 'writing' | 'mutating';
  },
  actors: lifecycleSteps,
  actions: {
    /** Writes the status now. */
    report: (_, _params: { phase: Phase }) => {},
    /** Writes the status only if no other report follows shortly. */
    reportIfLingering: (_, _params: { phase: Phase }) => {},
    beginPass: assign({ dirty: false, cause: undefined }),
    markDirty: assign({ dirty: true }),
    markGone: assign({ dirty: true, gone: true, attempts: 0 }),
    because: assign((_, cause: Cause | undefined) => ({ cause })),
    noteFault: assign(({ event }) => ({ fault: faultIn(event), cause: faultIn(event) })),
    noteUnyielding: assign((_, cause: Cause | undefined) => ({
      cause,
      fault: cause && ({ ...cause, remedy: 'retry' } satisfies Fault),
    })),
    clearFault: assign({ fault: undefined }),
    countAttempt: assign({ attempts: ({ context }) => context.attempts + 1 }),
    resetAttempts: assign({ attempts: 0, fault: undefined }),
    decideFate: assign((_, params: { fate: Fate }) => ({ fate: params.fate })),
  },
  guards: {
    unsettled: ({ context }) => context.turnMs === 0,
    dirty: ({ context }) => context.dirty,
    gone: ({ context }) => context.gone,
    goneAndFailing: ({ context }) => context.gone && context.attempts >= ATTEMPTS_WHEN_GONE,
    superseded: ({ context }) => context.fault?.remedy === 'restart',
    needsDependency: ({ context }) => context.fault?.remedy === 'wait',
    needsEdit: ({ context }) => context.fault?.remedy === 'stall' && !context.gone,
    createRefused: ({ event }) => faultIn(event).refused === true,
    deleting: isSo,
    suspended: isSo,
    watchedDrift: isSo,
    watchOnly: isSo,
    lapsed: isSo,
    foreign: isSo,
    unrecorded: isSo,
    mayNotShowYet: isSo,
    lost: isSo,
    blocked: isSo,
    absent: isSo,
    provisioning: isSo,
    busy: isSo,
    changeRefused: isSo,
    unyielding: isSo,
    differs: isSo,
    hasPredecessors: isSo,
    unsupportedFields: isSo,
    letGo: isSo,
    hasSuccessor: isSo,
    held: isSo,
    hasChildren: isSo,
    keep: isSo,
  },
  delays: { turn: ({ context }) => context.turnMs, resync: 600_000, poll: 10_000, settle: 1000, backoff: 500 },
}).createMachine({
  id: 'lifecycle',
  description: 'Keeps one external resource equal to its custom resource.',
  context: ({ input }) => ({
    turnMs: input.turnMs,
    dirty: false,
    gone: false,
    attempts: 0,
    cause: undefined,
    fault: undefined,
    fate: undefined,
  }),
  on: { CHANGED: { actions: 'markDirty' }, GONE: { actions: 'markGone' } },
  initial: 'Pending',
  states: {
    Pending: {
      description: 'Reads the object and gathers what it depends on.',
      initial: 'Queued',
      states: {
        Queued: {
          description: 'After a restart, an object that was Ready waits its turn, so that new work goes first.',
          always: [
            { guard: 'dirty', target: 'Resolving' },
            { guard: 'unsettled', target: 'Resolving' },
          ],
          after: { turn: 'Resolving' },
        },
        Resolving: {
          description: 'Checks the spec, finds references and credentials, and settles who may claim the resource.',
          entry: 'beginPass',
          invoke: {
            id: 'resolve',
            src: 'resolve',
            onDone: [
              {
                guard: { type: 'deleting', params: ({ event }) => event.output.deleting },
                target: '#lifecycle.Deleting',
              },
              {
                guard: { type: 'suspended', params: ({ event }) => event.output.suspended },
                target: '#lifecycle.Suspended',
                actions: { type: 'because', params: ({ event }) => event.output.suspended },
              },
              { target: '#lifecycle.Observing' },
            ],
            onError: { target: '#lifecycle.Failed', actions: 'noteFault' },
          },
        },
        Waiting: {
          description: 'Something that it depends on is missing or not Ready. Its arrival wakes this object.',
          entry: ['countAttempt', { type: 'report', params: { phase: 'Pending' } }],
          always: { guard: 'dirty', target: 'Resolving' },
          after: { backoff: 'Resolving' },
        },
      },
    },
    Observing: {
      description: 'Compares the resource with the spec. Changes nothing at the provider.',
      initial: 'Reading',
      states: {
        Reading: {
          description: 'Reads the resource. Only a not-found answer from the provider counts as absent.',
          invoke: {
            id: 'observe',
            src: 'observe',
            onDone: [
              {
                guard: { type: 'watchedDrift', params: ({ event }) => event.output.watchedDrift },
                target: '#lifecycle.Stalled',
                actions: { type: 'because', params: ({ event }) => event.output.watchedDrift },
              },
              { guard: { type: 'watchOnly', params: ({ event }) => event.output.watchOnly }, target: 'Publishing' },
              {
                guard: { type: 'foreign', params: ({ event }) => event.output.foreign },
                target: '#lifecycle.Stalled',
                actions: { type: 'because', params: ({ event }) => event.output.foreign },
              },
              { guard: { type: 'unrecorded', params: ({ event }) => event.output.unrecorded }, target: 'Adopting' },
              {
                guard: { type: 'mayNotShowYet', params: ({ event }) => !event.output.exists && event.output.settling },
                target: '#lifecycle.Creating.Settling',
              },
              {
                guard: { type: 'lapsed', params: ({ event }) => event.output.lapsed },
                target: 'Lapsing',
                actions: { type: 'because', params: ({ event }) => event.output.lapsed },
              },
              {
                guard: { type: 'lost', params: ({ event }) => event.output.lost },
                target: '#lifecycle.Stalled',
                actions: { type: 'because', params: ({ event }) => event.output.lost },
              },
              {
                guard: { type: 'blocked', params: ({ event }) => event.output.blocked },
                target: '#lifecycle.Pending.Waiting',
                actions: { type: 'because', params: ({ event }) => event.output.blocked },
              },
              { guard: { type: 'absent', params: ({ event }) => !event.output.exists }, target: '#lifecycle.Creating' },
              {
                guard: { type: 'provisioning', params: ({ event }) => event.output.provisioning },
                target: '#lifecycle.Creating.Provisioning',
                actions: { type: 'because', params: ({ event }) => event.output.provisioning },
              },
              {
                guard: { type: 'busy', params: ({ event }) => event.output.busy },
                target: '#lifecycle.Updating.Busy',
                actions: { type: 'because', params: ({ event }) => event.output.busy },
              },
              {
                guard: { type: 'changeRefused', params: ({ event }) => event.output.refused },
                target: '#lifecycle.Stalled',
                actions: { type: 'because', params: ({ event }) => event.output.refused },
              },
              {
                guard: { type: 'mayNotShowYet', params: ({ event }) => event.output.settling },
                target: '#lifecycle.Updating.Settling',
              },
              {
                guard: { type: 'unyielding', params: ({ event }) => event.output.unyielding },
                target: '#lifecycle.Retrying',
                actions: { type: 'noteUnyielding', params: ({ event }) => event.output.unyielding },
              },
              {
                guard: { type: 'differs', params: ({ event }) => event.output.differs },
                target: '#lifecycle.Updating',
              },
              { target: 'Publishing' },
            ],
            onError: { target: '#lifecycle.Failed', actions: 'noteFault' },
          },
        },
        Adopting: {
          description: 'The resource is ours, or may be taken. Saves the finalizer and a record that says so.',
          tags: 'writing',
          invoke: {
            id: 'adopt',
            src: 'adopt',
            onDone: 'Reading',
            onError: { target: '#lifecycle.Failed', actions: 'noteFault' },
          },
        },
        Publishing: {
          description: 'The resource equals the spec. Brings the record and the outputs, such as Secrets, up to date.',
          tags: 'writing',
          invoke: {
            id: 'publish',
            src: 'publish',
            onDone: [
              {
                guard: { type: 'hasPredecessors', params: ({ event }) => event.output.predecessors },
                target: '#lifecycle.Updating.Retiring',
              },
              {
                guard: { type: 'unsupportedFields', params: ({ event }) => event.output.unsupported },
                target: '#lifecycle.Stalled',
                actions: { type: 'because', params: ({ event }) => event.output.unsupported },
              },
              { target: '#lifecycle.Idle' },
            ],
            onError: { target: '#lifecycle.Failed', actions: 'noteFault' },
          },
        },
        Lapsing: {
          description: 'The resource has ended as the spec asked. Removes the outputs, the record and the finalizer.',
          tags: 'writing',
          invoke: {
            id: 'lapse',
            src: 'lapse',
            onDone: '#lifecycle.Stalled',
            onError: { target: '#lifecycle.Failed', actions: 'noteFault' },
          },
        },
      },
    },
    Creating: {
      description: 'Makes the resource, at most once.',
      entry: { type: 'reportIfLingering', params: { phase: 'Creating' } },
      initial: 'Claiming',
      states: {
        Claiming: {
          description:
            'Saves the finalizer and the record ahead of the call, so that a crash cannot leak the resource.',
          tags: 'writing',
          invoke: {
            id: 'claim',
            src: 'claim',
            onDone: 'Calling',
            onError: { target: '#lifecycle.Failed', actions: 'noteFault' },
          },
        },
        Calling: {
          description: 'Asks the provider to create the resource.',
          tags: ['writing', 'mutating'],
          invoke: {
            id: 'create',
            src: 'create',
            onDone: { target: 'Recording', actions: 'clearFault' },
            onError: [
              { guard: 'createRefused', target: 'Retracting', actions: 'noteFault' },
              { target: '#lifecycle.Failed', actions: 'noteFault' },
            ],
          },
        },
        Recording: {
          description: 'Saves what the provider answered, such as an id.',
          tags: 'writing',
          invoke: {
            id: 'recordCreate',
            src: 'recordReceipt',
            onDone: '#lifecycle.Observing',
            onError: { target: '#lifecycle.Failed', actions: 'noteFault' },
          },
        },
        Retracting: {
          description: 'The provider refused, so nothing was made. Takes the claim back.',
          tags: 'writing',
          invoke: {
            id: 'retract',
            src: 'retract',
            onDone: '#lifecycle.Failed',
            onError: { target: '#lifecycle.Failed', actions: 'noteFault' },
          },
        },
        Settling: {
          description: 'A create may have happened and not show yet. Absent counts only after the settle time.',
          always: { guard: 'dirty', target: '#lifecycle.Pending.Resolving' },
          after: { settle: '#lifecycle.Pending.Resolving' },
        },
        Provisioning: {
          description: 'The provider is still building the resource.',
          always: { guard: 'dirty', target: '#lifecycle.Pending.Resolving' },
          after: { poll: '#lifecycle.Pending.Resolving' },
        },
      },
    },
    Idle: {
      description: 'The resource equals the spec. Nothing is written until a change or the next resync.',
      entry: ['resetAttempts', { type: 'report', params: { phase: 'Idle' } }],
      always: { guard: 'dirty', target: '#lifecycle.Pending.Resolving' },
      after: { resync: '#lifecycle.Pending.Resolving' },
    },
    Updating: {
      description: 'Brings the resource to the spec, in place.',
      entry: { type: 'reportIfLingering', params: { phase: 'Updating' } },
      initial: 'Claiming',
      states: {
        Claiming: {
          description: 'Saves the entries that are about to be applied, so that they can be removed later.',
          tags: 'writing',
          invoke: {
            id: 'claimEntries',
            src: 'claimEntries',
            onDone: 'Calling',
            onError: { target: '#lifecycle.Failed', actions: 'noteFault' },
          },
        },
        Calling: {
          description: "Applies the changes, through the kind's procedure if it has one.",
          tags: ['writing', 'mutating'],
          invoke: {
            id: 'update',
            src: 'update',
            onDone: { target: 'Recording', actions: 'clearFault' },
            onError: { target: '#lifecycle.Failed', actions: 'noteFault' },
          },
        },
        Recording: {
          description: 'Saves what cannot be read back, such as which password was sent.',
          tags: 'writing',
          invoke: {
            id: 'recordUpdate',
            src: 'recordReceipt',
            onDone: '#lifecycle.Observing',
            onError: { target: '#lifecycle.Failed', actions: 'noteFault' },
          },
        },
        Retiring: {
          description: 'After a rename, the new resource is in place. Deletes the old one.',
          tags: ['writing', 'mutating'],
          invoke: {
            id: 'retireAfterRename',
            src: 'retire',
            onDone: '#lifecycle.Observing',
            onError: { target: '#lifecycle.Failed', actions: 'noteFault' },
          },
        },
        Settling: {
          description: 'An update was accepted and does not show yet. It is not sent again within the settle time.',
          always: { guard: 'dirty', target: '#lifecycle.Pending.Resolving' },
          after: { settle: '#lifecycle.Pending.Resolving' },
        },
        Busy: {
          description: 'The provider is changing or repairing the resource.',
          always: { guard: 'dirty', target: '#lifecycle.Pending.Resolving' },
          after: { poll: '#lifecycle.Pending.Resolving' },
        },
      },
    },
    Failed: {
      description: 'A step failed. Its fault says what comes next.',
      always: [
        {
          guard: 'goneAndFailing',
          target: 'Deleting.Releasing',
          actions: { type: 'decideFate', params: { fate: 'kept' } },
        },
        { guard: 'superseded', target: 'Pending.Resolving', actions: 'clearFault' },
        { guard: 'needsDependency', target: 'Pending.Waiting' },
        { guard: 'needsEdit', target: 'Stalled' },
        { target: 'Retrying' },
      ],
    },
    Retrying: {
      description: 'A failure that may pass. Waits, with capped and jittered backoff, and at least for Retry-After.',
      entry: ['countAttempt', { type: 'report', params: { phase: 'Retrying' } }],
      always: { guard: 'dirty', target: '#lifecycle.Pending.Resolving' },
      after: { backoff: '#lifecycle.Pending.Resolving' },
    },
    Stalled: {
      description: 'It needs an edit or a decision, and the status says which. It still looks again on resync.',
      entry: ['resetAttempts', { type: 'report', params: { phase: 'Stalled' } }],
      always: { guard: 'dirty', target: '#lifecycle.Pending.Resolving' },
      after: { resync: '#lifecycle.Pending.Resolving' },
    },
    Suspended: {
      description: 'Paused or skipped. The provider is not called.',
      entry: ['resetAttempts', { type: 'report', params: { phase: 'Suspended' } }],
      always: { guard: 'dirty', target: '#lifecycle.Pending.Resolving' },
    },
    Deleting: {
      description: 'The object is being deleted. Its spec is never applied again.',
      initial: 'Deciding',
      states: {
        Deciding: {
          description: 'The deletion table: the first row that matches decides.',
          invoke: {
            id: 'weigh',
            src: 'weigh',
            onDone: [
              {
                guard: { type: 'letGo', params: ({ event }) => event.output.letGo },
                target: 'Releasing',
                actions: { type: 'decideFate', params: { fate: 'kept' } },
              },
              {
                guard: { type: 'hasSuccessor', params: ({ event }) => event.output.successor },
                target: 'Releasing',
                actions: { type: 'decideFate', params: { fate: 'handedOver' } },
              },
              {
                guard: { type: 'held', params: ({ event }) => event.output.held },
                target: 'Held',
                actions: { type: 'because', params: ({ event }) => event.output.held },
              },
              {
                guard: { type: 'hasChildren', params: ({ event }) => event.output.children },
                target: 'Held',
                actions: { type: 'because', params: ({ event }) => event.output.children },
              },
              {
                guard: { type: 'keep', params: ({ event }) => event.output.keep },
                target: 'Releasing',
                actions: { type: 'decideFate', params: { fate: 'kept' } },
              },
              {
                guard: { type: 'hasPredecessors', params: ({ event }) => event.output.predecessors },
                target: 'Retiring',
              },
              { target: 'Confirming' },
            ],
            onError: { target: '#lifecycle.Failed', actions: 'noteFault' },
          },
        },
        Held: {
          description: 'The finalizer stays, and the status says why.',
          entry: ['countAttempt', { type: 'report', params: { phase: 'Deleting' } }],
          always: [
            { guard: 'dirty', target: '#lifecycle.Pending.Resolving' },
            { guard: 'gone', target: 'Releasing', actions: { type: 'decideFate', params: { fate: 'kept' } } },
          ],
          after: { backoff: '#lifecycle.Pending.Resolving' },
        },
        Retiring: {
          description: 'Deletes what the object held before a rename.',
          tags: ['writing', 'mutating'],
          invoke: {
            id: 'retireOnDelete',
            src: 'retire',
            onDone: 'Confirming',
            onError: { target: '#lifecycle.Failed', actions: 'noteFault' },
          },
        },
        Confirming: {
          description: 'Reads what is left of the resource, from the record.',
          entry: { type: 'reportIfLingering', params: { phase: 'Deleting' } },
          invoke: {
            id: 'locate',
            src: 'locate',
            onDone: [
              {
                guard: { type: 'held', params: ({ event }) => event.output.held },
                target: 'Held',
                actions: { type: 'because', params: ({ event }) => event.output.held },
              },
              {
                guard: { type: 'keep', params: ({ event }) => event.output.keep },
                target: 'Releasing',
                actions: [
                  { type: 'because', params: ({ event }) => event.output.keep },
                  { type: 'decideFate', params: { fate: 'kept' } },
                ],
              },
              {
                guard: { type: 'busy', params: ({ event }) => event.output.busy },
                target: 'Busy',
                actions: { type: 'because', params: ({ event }) => event.output.busy },
              },
              { guard: { type: 'mayNotShowYet', params: ({ event }) => event.output.settling }, target: 'Settling' },
              {
                guard: { type: 'absent', params: ({ event }) => !event.output.exists },
                target: 'Releasing',
                actions: { type: 'decideFate', params: { fate: 'gone' } },
              },
              {
                guard: { type: 'unyielding', params: ({ event }) => event.output.unyielding },
                target: '#lifecycle.Failed',
                actions: { type: 'noteUnyielding', params: ({ event }) => event.output.unyielding },
              },
              { target: 'Calling' },
            ],
            onError: { target: '#lifecycle.Failed', actions: 'noteFault' },
          },
        },
        Calling: {
          description: 'Asks the provider to delete the resource.',
          tags: ['writing', 'mutating'],
          invoke: {
            id: 'delete',
            src: 'delete',
            onDone: { target: 'Confirming', actions: 'clearFault' },
            onError: { target: '#lifecycle.Failed', actions: 'noteFault' },
          },
        },
        Settling: {
          description: 'A create or a delete may not show yet.',
          always: { guard: 'dirty', target: '#lifecycle.Pending.Resolving' },
          after: { settle: '#lifecycle.Pending.Resolving' },
        },
        Busy: {
          description: 'The provider is deleting the resource.',
          entry: { type: 'reportIfLingering', params: { phase: 'Deleting' } },
          always: { guard: 'dirty', target: '#lifecycle.Pending.Resolving' },
          after: { poll: '#lifecycle.Pending.Resolving' },
        },
        Releasing: {
          description: 'Removes the outputs, then our finalizer and no other.',
          tags: 'writing',
          invoke: {
            id: 'release',
            src: 'release',
            input: ({ context }) => ({ fate: context.fate ?? 'kept', cause: context.cause }),
            onDone: '#lifecycle.Finalized',
            onError: [
              { guard: 'gone', target: '#lifecycle.Finalized' },
              { target: '#lifecycle.Failed', actions: 'noteFault' },
            ],
          },
        },
      },
    },
    Finalized: {
      description: 'The finalizer is released, and the actor stops.',
      type: 'final',
    },
  },
});
