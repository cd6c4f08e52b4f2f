import { createMachine } from "xstate";

export const machine = createMachine({
  id: "leader",
  description: "Decides which replica may write, by holding a Lease.",
  initial: "Following",
  on: {
    LEASE_SEEN: {
      actions: "rememberLease"
    }
  },
  states: {
    Following: {
      description: "Another replica may be writing. This one keeps its caches warm.",
      initial: "Reading",
      on: {
        RELEASE: "Released"
      },
      states: {
        Reading: {
          description: "Reads the Lease, in case the watch is behind.",
          invoke: {
            id: "readLease",
            src: "readLease",
            onDone: {
              target: "Standby",
              actions: "rememberLease"
            },
            onError: "Retrying"
          },
          on: {
            LEASE_SEEN: {
              target: "Standby",
              actions: "rememberLease"
            }
          }
        },
        Standby: {
          description: "Waits until the Lease is released, or has not changed for its duration.",
          after: {
            untilLeaseIsFree: "Claiming"
          },
          on: {
            LEASE_SEEN: {
              target: "Standby",
              reenter: true,
              actions: "rememberLease"
            }
          }
        },
        Claiming: {
          description: "Writes its name into the Lease, on condition that nobody has changed it meanwhile.",
          invoke: {
            id: "claimLease",
            src: "claimLease",
            onDone: [
              {
                guard: "isHeld",
                target: "#leader.Leading",
                actions: "extendDeadline"
              },
              {
                target: "Reading"
              }
            ],
            onError: "Retrying"
          },
          on: {
            RELEASE: "#leader.Releasing"
          }
        },
        Retrying: {
          description: "The API server failed.",
          after: {
            retryInterval: "Reading"
          },
          on: {
            LEASE_SEEN: {
              target: "Standby",
              actions: "rememberLease"
            }
          }
        }
      }
    },
    Leading: {
      description: "This replica alone may write, until its deadline.",
      entry: "startLeading",
      exit: "stopLeading",
      initial: "Term",
      on: {
        RELEASE: "Releasing"
      },
      states: {
        Term: {
          description: "The time for which the last renewal allows writes. Each renewal starts a new term.",
          after: {
            untilDeadline: "#leader.Following"
          },
          initial: "Holding",
          states: {
            Holding: {
              description: "Waits for the next renewal. A watch event may be old, so it only brings the renewal forward.",
              after: {
                renewInterval: "Renewing"
              },
              on: {
                LEASE_SEEN: {
                  guard: "showsAnotherHolder",
                  target: "Renewing",
                  actions: "rememberLease"
                }
              }
            },
            Renewing: {
              description: "Renews the Lease, on condition that it is still ours.",
              invoke: {
                id: "renewLease",
                src: "renewLease",
                onDone: [
                  {
                    guard: "isHeld",
                    target: "#leader.Leading.Term",
                    reenter: true,
                    actions: "extendDeadline"
                  },
                  {
                    target: "#leader.Following"
                  }
                ],
                onError: "Failing"
              }
            },
            Failing: {
              description: "A renewal failed. The deadline keeps running.",
              after: {
                retryInterval: "Renewing"
              }
            }
          }
        }
      }
    },
    Releasing: {
      description: "Clears its name from the Lease, so that a standby need not wait.",
      invoke: {
        id: "releaseLease",
        src: "releaseLease",
        onDone: "Released",
        onError: "Released"
      }
    },
    Released: {
      description: "Out of the election for good.",
      type: "final"
    }
  }
});
