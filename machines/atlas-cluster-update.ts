import { assign, fromPromise, setup } from 'xstate';

export type ClusterStep = 'resume' | 'upgrade' | 'patch' | 'processArgs' | 'backupSchedule' | 'pause';

export interface ClusterUpdateInput {
  /** What the observation calls for, in any order. */
  readonly steps: readonly ClusterStep[];
}

export interface ClusterUpdateContext {
  readonly remaining: readonly ClusterStep[];
}

export interface ClusterUpdateOutput {
  /** The steps that must wait until the cluster is idle again. */
  readonly remaining: readonly ClusterStep[];
}

const unbound = (): Promise<never> => Promise.reject(new Error('This chart runs through the AtlasDeployment kind.'));

/** Atlas takes one change at a time, so a run ends with the first call that sets the cluster to work. */
export const atlasClusterUpdate = setup({
  types: {
    context: {} as ClusterUpdateContext,
    input: {} as ClusterUpdateInput,
    output: {} as ClusterUpdateOutput,
  },
  actors: {
    resumeCluster: fromPromise<void>(unbound),
    upgradeTier: fromPromise<void>(unbound),
    patchCluster: fromPromise<void>(unbound),
    patchProcessArgs: fromPromise<void>(unbound),
    patchBackupSchedule: fromPromise<void>(unbound),
    pauseCluster: fromPromise<void>(unbound),
  },
  actions: {
    markDone: assign(({ context }, { step }: { step: ClusterStep }) => ({
      remaining: context.remaining.filter((other) => other !== step),
    })),
  },
  guards: {
    mustResume: ({ context }) => context.remaining.includes('resume'),
    mustUpgrade: ({ context }) => context.remaining.includes('upgrade'),
    clusterDiffers: ({ context }) => context.remaining.includes('patch'),
    processArgsDiffer: ({ context }) => context.remaining.includes('processArgs'),
    backupScheduleDiffers: ({ context }) => context.remaining.includes('backupSchedule'),
    mustPause: ({ context }) => context.remaining.includes('pause'),
  },
}).createMachine({
  id: 'atlas-cluster-update',
  description: 'Changes an Atlas cluster, in the only order that Atlas accepts.',
  context: ({ input }) => ({ remaining: input.steps }),
  output: ({ context }) => ({ remaining: context.remaining }),
  initial: 'Choosing',
  states: {
    Choosing: {
      description: 'Goes to the first step that is still to be done.',
      always: [
        { guard: 'mustResume', target: 'Resuming' },
        { guard: 'mustUpgrade', target: 'Upgrading' },
        { guard: 'clusterDiffers', target: 'Patching' },
        { guard: 'processArgsDiffer', target: 'SettingProcessArgs' },
        { guard: 'backupScheduleDiffers', target: 'SchedulingBackups' },
        { guard: 'mustPause', target: 'Pausing' },
        { target: 'Applied' },
      ],
    },
    Resuming: {
      description: 'A paused cluster refuses every other change, so it is resumed first.',
      invoke: {
        id: 'resumeCluster',
        src: 'resumeCluster',
        onDone: { target: 'AtlasAtWork', actions: { type: 'markDone', params: { step: 'resume' } } },
      },
    },
    Upgrading: {
      description: 'Moves a free or Flex cluster to a higher tier, with its data.',
      invoke: {
        id: 'upgradeTier',
        src: 'upgradeTier',
        onDone: { target: 'AtlasAtWork', actions: { type: 'markDone', params: { step: 'upgrade' } } },
      },
    },
    Patching: {
      description: 'Sends the fields of the cluster that differ, and no others.',
      invoke: {
        id: 'patchCluster',
        src: 'patchCluster',
        onDone: { target: 'AtlasAtWork', actions: { type: 'markDone', params: { step: 'patch' } } },
      },
    },
    SettingProcessArgs: {
      description: "Changes the database servers' options, which restarts them one by one.",
      invoke: {
        id: 'patchProcessArgs',
        src: 'patchProcessArgs',
        onDone: { target: 'AtlasAtWork', actions: { type: 'markDone', params: { step: 'processArgs' } } },
      },
    },
    SchedulingBackups: {
      description: 'Sets the snapshot schedule and its policy. The cluster stays idle.',
      invoke: {
        id: 'patchBackupSchedule',
        src: 'patchBackupSchedule',
        onDone: { target: 'Choosing', actions: { type: 'markDone', params: { step: 'backupSchedule' } } },
      },
    },
    Pausing: {
      description: 'Pauses the cluster, last and in a request of its own.',
      invoke: {
        id: 'pauseCluster',
        src: 'pauseCluster',
        onDone: { target: 'AtlasAtWork', actions: { type: 'markDone', params: { step: 'pause' } } },
      },
    },
    AtlasAtWork: {
      description: 'Atlas is carrying out the change. The lifecycle waits for it, and starts again at the next step.',
      type: 'final',
    },
    Applied: {
      description: 'Nothing is left to send.',
      type: 'final',
    },
  },
});
