import { createMachine } from "xstate";

export const machine = createMachine({
  id: "atlas-cluster-update",
  description: "Changes an Atlas cluster, in the only order that Atlas accepts.",
  initial: "Choosing",
  states: {
    Choosing: {
      description: "Goes to the first step that is still to be done.",
      always: [
        {
          guard: "mustResume",
          target: "Resuming"
        },
        {
          guard: "mustUpgrade",
          target: "Upgrading"
        },
        {
          guard: "clusterDiffers",
          target: "Patching"
        },
        {
          guard: "processArgsDiffer",
          target: "SettingProcessArgs"
        },
        {
          guard: "backupScheduleDiffers",
          target: "SchedulingBackups"
        },
        {
          guard: "mustPause",
          target: "Pausing"
        },
        {
          target: "Applied"
        }
      ]
    },
    Resuming: {
      description: "A paused cluster refuses every other change, so it is resumed first.",
      invoke: {
        id: "resumeCluster",
        src: "resumeCluster",
        onDone: {
          target: "AtlasAtWork",
          actions: "markDone"
        }
      }
    },
    Upgrading: {
      description: "Moves a free or Flex cluster to a higher tier, with its data.",
      invoke: {
        id: "upgradeTier",
        src: "upgradeTier",
        onDone: {
          target: "AtlasAtWork",
          actions: "markDone"
        }
      }
    },
    Patching: {
      description: "Sends the fields of the cluster that differ, and no others.",
      invoke: {
        id: "patchCluster",
        src: "patchCluster",
        onDone: {
          target: "AtlasAtWork",
          actions: "markDone"
        }
      }
    },
    SettingProcessArgs: {
      description: "Changes the database servers' options, which restarts them one by one.",
      invoke: {
        id: "patchProcessArgs",
        src: "patchProcessArgs",
        onDone: {
          target: "AtlasAtWork",
          actions: "markDone"
        }
      }
    },
    SchedulingBackups: {
      description: "Sets the snapshot schedule and its policy. The cluster stays idle.",
      invoke: {
        id: "patchBackupSchedule",
        src: "patchBackupSchedule",
        onDone: {
          target: "Choosing",
          actions: "markDone"
        }
      }
    },
    Pausing: {
      description: "Pauses the cluster, last and in a request of its own.",
      invoke: {
        id: "pauseCluster",
        src: "pauseCluster",
        onDone: {
          target: "AtlasAtWork",
          actions: "markDone"
        }
      }
    },
    AtlasAtWork: {
      description: "Atlas is carrying out the change. The lifecycle waits for it, and starts again at the next step.",
      type: "final"
    },
    Applied: {
      description: "Nothing is left to send.",
      type: "final"
    }
  }
});
