import { createMachine } from "xstate";

export const machine = createMachine({
  id: "supervisor",
  description: "Runs one lifecycle actor for each object, while this replica leads.",
  initial: "Syncing",
  states: {
    Syncing: {
      description: "Fills the caches. Nothing is changed before every claim and reference is known.",
      entry: "startInformers",
      on: {
        SYNCED: {
          target: "Standby",
          actions: "standForElection"
        },
        START_FAILED: "Stopped",
        SHUTDOWN: "Stopped"
      }
    },
    Standby: {
      description: "Another replica leads. The caches stay warm, and no actor runs.",
      on: {
        LEADING: "Running",
        SHUTDOWN: "Resigning"
      }
    },
    Running: {
      description: "Starts and stops actors, wakes dependents, and restarts a crashed actor with backoff.",
      entry: [
        "startActors",
        "reportOrphans"
      ],
      on: {
        OBJECT_SEEN: {
          actions: "startOrTellActor"
        },
        OBJECT_GONE: {
          actions: "tellActorGone"
        },
        WAKE: {
          actions: "wakeActors"
        },
        ACTOR_DONE: {
          actions: "forgetActor"
        },
        ACTOR_CRASHED: {
          actions: "scheduleRestart"
        },
        RESTART_DUE: {
          actions: "startOrTellActor"
        },
        SYNCED: {
          actions: "startActors"
        },
        FOLLOWING: {
          target: "Standby",
          actions: "stopActors"
        },
        SHUTDOWN: "Draining"
      }
    },
    Draining: {
      description: "Starts nothing new, and lets calls in flight finish and be recorded, within a deadline.",
      invoke: {
        id: "drain",
        src: "drain",
        onDone: "Resigning",
        onError: "Resigning"
      },
      after: {
        drainDeadline: "Resigning"
      },
      on: {
        FOLLOWING: "Resigning"
      },
      exit: "stopActors"
    },
    Resigning: {
      description: "Frees the Lease, so that a standby takes over at once.",
      invoke: {
        id: "releaseLease",
        src: "releaseLease",
        onDone: "Stopped",
        onError: "Stopped"
      },
      after: {
        releaseDeadline: "Stopped"
      }
    },
    Stopped: {
      description: "Watches and connections are closed.",
      type: "final",
      entry: "closeDown"
    }
  }
});
