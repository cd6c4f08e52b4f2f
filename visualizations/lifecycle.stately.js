import { createMachine } from "xstate";

export const machine = createMachine({
  id: "lifecycle",
  description: "Keeps one external resource equal to its custom resource.",
  on: {
    CHANGED: {
      actions: "markDirty"
    },
    GONE: {
      actions: "markGone"
    }
  },
  initial: "Pending",
  states: {
    Pending: {
      description: "Reads the object and gathers what it depends on.",
      initial: "Queued",
      states: {
        Queued: {
          description: "After a restart, an object that was Ready waits its turn, so that new work goes first.",
          always: [
            {
              guard: "dirty",
              target: "Resolving"
            },
            {
              guard: "unsettled",
              target: "Resolving"
            }
          ],
          after: {
            turn: "Resolving"
          }
        },
        Resolving: {
          description: "Checks the spec, finds references and credentials, and settles who may claim the resource.",
          entry: "beginPass",
          invoke: {
            id: "resolve",
            src: "resolve",
            onDone: [
              {
                guard: "deleting",
                target: "#lifecycle.Deleting"
              },
              {
                guard: "suspended",
                target: "#lifecycle.Suspended",
                actions: "because"
              },
              {
                target: "#lifecycle.Observing"
              }
            ],
            onError: {
              target: "#lifecycle.Failed",
              actions: "noteFault"
            }
          }
        },
        Waiting: {
          description: "Something that it depends on is missing or not Ready. Its arrival wakes this object.",
          entry: [
            "countAttempt",
            "report"
          ],
          always: {
            guard: "dirty",
            target: "Resolving"
          },
          after: {
            backoff: "Resolving"
          }
        }
      }
    },
    Observing: {
      description: "Compares the resource with the spec. Changes nothing at the provider.",
      initial: "Reading",
      states: {
        Reading: {
          description: "Reads the resource. Only a not-found answer from the provider counts as absent.",
          invoke: {
            id: "observe",
            src: "observe",
            onDone: [
              {
                guard: "watchedDrift",
                target: "#lifecycle.Stalled",
                actions: "because"
              },
              {
                guard: "watchOnly",
                target: "Publishing"
              },
              {
                guard: "foreign",
                target: "#lifecycle.Stalled",
                actions: "because"
              },
              {
                guard: "unrecorded",
                target: "Adopting"
              },
              {
                guard: "mayNotShowYet",
                target: "#lifecycle.Creating.Settling"
              },
              {
                guard: "lapsed",
                target: "Lapsing",
                actions: "because"
              },
              {
                guard: "lost",
                target: "#lifecycle.Stalled",
                actions: "because"
              },
              {
                guard: "blocked",
                target: "#lifecycle.Pending.Waiting",
                actions: "because"
              },
              {
                guard: "absent",
                target: "#lifecycle.Creating"
              },
              {
                guard: "provisioning",
                target: "#lifecycle.Creating.Provisioning",
                actions: "because"
              },
              {
                guard: "busy",
                target: "#lifecycle.Updating.Busy",
                actions: "because"
              },
              {
                guard: "changeRefused",
                target: "#lifecycle.Stalled",
                actions: "because"
              },
              {
                guard: "mayNotShowYet",
                target: "#lifecycle.Updating.Settling"
              },
              {
                guard: "unyielding",
                target: "#lifecycle.Retrying",
                actions: "noteUnyielding"
              },
              {
                guard: "differs",
                target: "#lifecycle.Updating"
              },
              {
                target: "Publishing"
              }
            ],
            onError: {
              target: "#lifecycle.Failed",
              actions: "noteFault"
            }
          }
        },
        Adopting: {
          description: "The resource is ours, or may be taken. Saves the finalizer and a record that says so.",
          tags: "writing",
          invoke: {
            id: "adopt",
            src: "adopt",
            onDone: "Reading",
            onError: {
              target: "#lifecycle.Failed",
              actions: "noteFault"
            }
          }
        },
        Publishing: {
          description: "The resource equals the spec. Brings the record and the outputs, such as Secrets, up to date.",
          tags: "writing",
          invoke: {
            id: "publish",
            src: "publish",
            onDone: [
              {
                guard: "hasPredecessors",
                target: "#lifecycle.Updating.Retiring"
              },
              {
                guard: "unsupportedFields",
                target: "#lifecycle.Stalled",
                actions: "because"
              },
              {
                target: "#lifecycle.Idle"
              }
            ],
            onError: {
              target: "#lifecycle.Failed",
              actions: "noteFault"
            }
          }
        },
        Lapsing: {
          description: "The resource has ended as the spec asked. Removes the outputs, the record and the finalizer.",
          tags: "writing",
          invoke: {
            id: "lapse",
            src: "lapse",
            onDone: "#lifecycle.Stalled",
            onError: {
              target: "#lifecycle.Failed",
              actions: "noteFault"
            }
          }
        }
      }
    },
    Creating: {
      description: "Makes the resource, at most once.",
      entry: "reportIfLingering",
      initial: "Claiming",
      states: {
        Claiming: {
          description: "Saves the finalizer and the record ahead of the call, so that a crash cannot leak the resource.",
          tags: "writing",
          invoke: {
            id: "claim",
            src: "claim",
            onDone: "Calling",
            onError: {
              target: "#lifecycle.Failed",
              actions: "noteFault"
            }
          }
        },
        Calling: {
          description: "Asks the provider to create the resource.",
          tags: [
            "writing",
            "mutating"
          ],
          invoke: {
            id: "create",
            src: "create",
            onDone: {
              target: "Recording",
              actions: "clearFault"
            },
            onError: [
              {
                guard: "createRefused",
                target: "Retracting",
                actions: "noteFault"
              },
              {
                target: "#lifecycle.Failed",
                actions: "noteFault"
              }
            ]
          }
        },
        Recording: {
          description: "Saves what the provider answered, such as an id.",
          tags: "writing",
          invoke: {
            id: "recordCreate",
            src: "recordReceipt",
            onDone: "#lifecycle.Observing",
            onError: {
              target: "#lifecycle.Failed",
              actions: "noteFault"
            }
          }
        },
        Retracting: {
          description: "The provider refused, so nothing was made. Takes the claim back.",
          tags: "writing",
          invoke: {
            id: "retract",
            src: "retract",
            onDone: "#lifecycle.Failed",
            onError: {
              target: "#lifecycle.Failed",
              actions: "noteFault"
            }
          }
        },
        Settling: {
          description: "A create may have happened and not show yet. Absent counts only after the settle time.",
          always: {
            guard: "dirty",
            target: "#lifecycle.Pending.Resolving"
          },
          after: {
            settle: "#lifecycle.Pending.Resolving"
          }
        },
        Provisioning: {
          description: "The provider is still building the resource.",
          always: {
            guard: "dirty",
            target: "#lifecycle.Pending.Resolving"
          },
          after: {
            poll: "#lifecycle.Pending.Resolving"
          }
        }
      }
    },
    Idle: {
      description: "The resource equals the spec. Nothing is written until a change or the next resync.",
      entry: [
        "resetAttempts",
        "report"
      ],
      always: {
        guard: "dirty",
        target: "#lifecycle.Pending.Resolving"
      },
      after: {
        resync: "#lifecycle.Pending.Resolving"
      }
    },
    Updating: {
      description: "Brings the resource to the spec, in place.",
      entry: "reportIfLingering",
      initial: "Claiming",
      states: {
        Claiming: {
          description: "Saves the entries that are about to be applied, so that they can be removed later.",
          tags: "writing",
          invoke: {
            id: "claimEntries",
            src: "claimEntries",
            onDone: "Calling",
            onError: {
              target: "#lifecycle.Failed",
              actions: "noteFault"
            }
          }
        },
        Calling: {
          description: "Applies the changes, through the kind's procedure if it has one.",
          tags: [
            "writing",
            "mutating"
          ],
          invoke: {
            id: "update",
            src: "update",
            onDone: {
              target: "Recording",
              actions: "clearFault"
            },
            onError: {
              target: "#lifecycle.Failed",
              actions: "noteFault"
            }
          }
        },
        Recording: {
          description: "Saves what cannot be read back, such as which password was sent.",
          tags: "writing",
          invoke: {
            id: "recordUpdate",
            src: "recordReceipt",
            onDone: "#lifecycle.Observing",
            onError: {
              target: "#lifecycle.Failed",
              actions: "noteFault"
            }
          }
        },
        Retiring: {
          description: "After a rename, the new resource is in place. Deletes the old one.",
          tags: [
            "writing",
            "mutating"
          ],
          invoke: {
            id: "retireAfterRename",
            src: "retire",
            onDone: "#lifecycle.Observing",
            onError: {
              target: "#lifecycle.Failed",
              actions: "noteFault"
            }
          }
        },
        Settling: {
          description: "An update was accepted and does not show yet. It is not sent again within the settle time.",
          always: {
            guard: "dirty",
            target: "#lifecycle.Pending.Resolving"
          },
          after: {
            settle: "#lifecycle.Pending.Resolving"
          }
        },
        Busy: {
          description: "The provider is changing or repairing the resource.",
          always: {
            guard: "dirty",
            target: "#lifecycle.Pending.Resolving"
          },
          after: {
            poll: "#lifecycle.Pending.Resolving"
          }
        }
      }
    },
    Failed: {
      description: "A step failed. Its fault says what comes next.",
      always: [
        {
          guard: "goneAndFailing",
          target: "Deleting.Releasing",
          actions: "decideFate"
        },
        {
          guard: "superseded",
          target: "Pending.Resolving",
          actions: "clearFault"
        },
        {
          guard: "needsDependency",
          target: "Pending.Waiting"
        },
        {
          guard: "needsEdit",
          target: "Stalled"
        },
        {
          target: "Retrying"
        }
      ]
    },
    Retrying: {
      description: "A failure that may pass. Waits, with capped and jittered backoff, and at least for Retry-After.",
      entry: [
        "countAttempt",
        "report"
      ],
      always: {
        guard: "dirty",
        target: "#lifecycle.Pending.Resolving"
      },
      after: {
        backoff: "#lifecycle.Pending.Resolving"
      }
    },
    Stalled: {
      description: "It needs an edit or a decision, and the status says which. It still looks again on resync.",
      entry: [
        "resetAttempts",
        "report"
      ],
      always: {
        guard: "dirty",
        target: "#lifecycle.Pending.Resolving"
      },
      after: {
        resync: "#lifecycle.Pending.Resolving"
      }
    },
    Suspended: {
      description: "Paused or skipped. The provider is not called.",
      entry: [
        "resetAttempts",
        "report"
      ],
      always: {
        guard: "dirty",
        target: "#lifecycle.Pending.Resolving"
      }
    },
    Deleting: {
      description: "The object is being deleted. Its spec is never applied again.",
      initial: "Deciding",
      states: {
        Deciding: {
          description: "The deletion table: the first row that matches decides.",
          invoke: {
            id: "weigh",
            src: "weigh",
            onDone: [
              {
                guard: "letGo",
                target: "Releasing",
                actions: "decideFate"
              },
              {
                guard: "hasSuccessor",
                target: "Releasing",
                actions: "decideFate"
              },
              {
                guard: "held",
                target: "Held",
                actions: "because"
              },
              {
                guard: "hasChildren",
                target: "Held",
                actions: "because"
              },
              {
                guard: "keep",
                target: "Releasing",
                actions: "decideFate"
              },
              {
                guard: "hasPredecessors",
                target: "Retiring"
              },
              {
                target: "Confirming"
              }
            ],
            onError: {
              target: "#lifecycle.Failed",
              actions: "noteFault"
            }
          }
        },
        Held: {
          description: "The finalizer stays, and the status says why.",
          entry: [
            "countAttempt",
            "report"
          ],
          always: [
            {
              guard: "dirty",
              target: "#lifecycle.Pending.Resolving"
            },
            {
              guard: "gone",
              target: "Releasing",
              actions: "decideFate"
            }
          ],
          after: {
            backoff: "#lifecycle.Pending.Resolving"
          }
        },
        Retiring: {
          description: "Deletes what the object held before a rename.",
          tags: [
            "writing",
            "mutating"
          ],
          invoke: {
            id: "retireOnDelete",
            src: "retire",
            onDone: "Confirming",
            onError: {
              target: "#lifecycle.Failed",
              actions: "noteFault"
            }
          }
        },
        Confirming: {
          description: "Reads what is left of the resource, from the record.",
          entry: "reportIfLingering",
          invoke: {
            id: "locate",
            src: "locate",
            onDone: [
              {
                guard: "held",
                target: "Held",
                actions: "because"
              },
              {
                guard: "keep",
                target: "Releasing",
                actions: [
                  "because",
                  "decideFate"
                ]
              },
              {
                guard: "busy",
                target: "Busy",
                actions: "because"
              },
              {
                guard: "mayNotShowYet",
                target: "Settling"
              },
              {
                guard: "absent",
                target: "Releasing",
                actions: "decideFate"
              },
              {
                guard: "unyielding",
                target: "#lifecycle.Failed",
                actions: "noteUnyielding"
              },
              {
                target: "Calling"
              }
            ],
            onError: {
              target: "#lifecycle.Failed",
              actions: "noteFault"
            }
          }
        },
        Calling: {
          description: "Asks the provider to delete the resource.",
          tags: [
            "writing",
            "mutating"
          ],
          invoke: {
            id: "delete",
            src: "delete",
            onDone: {
              target: "Confirming",
              actions: "clearFault"
            },
            onError: {
              target: "#lifecycle.Failed",
              actions: "noteFault"
            }
          }
        },
        Settling: {
          description: "A create or a delete may not show yet.",
          always: {
            guard: "dirty",
            target: "#lifecycle.Pending.Resolving"
          },
          after: {
            settle: "#lifecycle.Pending.Resolving"
          }
        },
        Busy: {
          description: "The provider is deleting the resource.",
          entry: "reportIfLingering",
          always: {
            guard: "dirty",
            target: "#lifecycle.Pending.Resolving"
          },
          after: {
            poll: "#lifecycle.Pending.Resolving"
          }
        },
        Releasing: {
          description: "Removes the outputs, then our finalizer and no other.",
          tags: "writing",
          invoke: {
            id: "release",
            src: "release",
            onDone: "#lifecycle.Finalized",
            onError: [
              {
                guard: "gone",
                target: "#lifecycle.Finalized"
              },
              {
                target: "#lifecycle.Failed",
                actions: "noteFault"
              }
            ]
          }
        }
      }
    },
    Finalized: {
      description: "The finalizer is released, and the actor stops.",
      type: "final"
    }
  }
});
