import { createMachine } from "xstate";

export const machine = createMachine({
  id: "lifecycle",
  description: "Keeps one external resource equal to its custom resource.",
  on: {
    CHANGED: {
      actions: "markEdited"
    },
    DEPENDENCY_CHANGED: {
      actions: "markDependencyChanged"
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
          description: "After a restart, an object that was Ready waits a little, so that new work goes first.",
          always: [
            {
              guard: "dirty",
              target: "Resolving"
            },
            {
              guard: "startsAtOnce",
              target: "Resolving"
            }
          ],
          after: {
            start: "Resolving"
          }
        },
        Resolving: {
          description: "Parses the spec, follows its references and finds the credentials.",
          entry: "beginReconcile",
          invoke: {
            id: "resolve",
            src: "resolve",
            onDone: {
              target: "Checking",
              actions: "rememberObject"
            },
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
            }
          }
        },
        Checking: {
          description: "Decides from the object alone whether the reconcile can go on.",
          always: [
            {
              guard: "resolveFailed",
              target: "#lifecycle.Failed",
              actions: "failResolve"
            },
            {
              guard: "otherOperatorAppliedEdit",
              target: "DroppingRecord"
            },
            {
              guard: "objectIsBeingDeleted",
              target: "#lifecycle.Deleting"
            },
            {
              guard: "pausedOrSkipped",
              target: "#lifecycle.Suspended",
              actions: "setCause"
            },
            {
              guard: "recordIsNewer",
              target: "#lifecycle.Stalled",
              actions: "setCause"
            },
            {
              guard: "specIsInvalid",
              target: "#lifecycle.Stalled",
              actions: "setCause"
            },
            {
              guard: "editNamesAnotherResource",
              target: "#lifecycle.Stalled",
              actions: "setCause"
            },
            {
              guard: "dependencyIsNotReady",
              target: "Waiting",
              actions: "setCause"
            },
            {
              target: "#lifecycle.Observing"
            }
          ]
        },
        DroppingRecord: {
          description: "Another operator applied a spec that names a different resource. Removes our outdated record.",
          tags: "writing",
          invoke: {
            id: "dropRecord",
            src: "dropRecord",
            onDone: {
              target: "Resolving",
              actions: "forgetClaim"
            },
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
            }
          }
        },
        Waiting: {
          description: "A dependency or an output is missing or not ready. A change to it wakes this object.",
          tags: "waiting",
          entry: [
            "countAttempt",
            "updateAccessAfterAttempt",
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
            onDone: {
              target: "Comparing",
              actions: "rememberObservation"
            },
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
            }
          }
        },
        Comparing: {
          description: "Decides whose the resource is, and what it needs.",
          always: [
            {
              guard: "driftInObserveMode",
              target: "#lifecycle.Stalled",
              actions: "setCause"
            },
            {
              guard: "onlyObserved",
              target: "Publishing"
            },
            {
              guard: "newConflict",
              target: "RecordingConflict",
              actions: "setCause"
            },
            {
              guard: "knownConflict",
              target: "#lifecycle.Stalled",
              actions: "setCause"
            },
            {
              guard: "possibleConflict",
              target: "#lifecycle.Pending.Waiting",
              actions: "setCause"
            },
            {
              guard: "endpointChanged",
              target: "#lifecycle.Stalled",
              actions: "setCause"
            },
            {
              guard: "resourceIsForeign",
              target: "#lifecycle.Stalled",
              actions: "setCause"
            },
            {
              guard: "cannotAdoptWithThisSpec",
              target: "#lifecycle.Stalled",
              actions: "setCause"
            },
            {
              guard: "createNeverShows",
              target: "#lifecycle.Stalled",
              actions: "setCause"
            },
            {
              guard: "recordIsIncomplete",
              target: "Adopting"
            },
            {
              guard: "createMayNotShowYet",
              target: "#lifecycle.Creating.Settling"
            },
            {
              guard: "resourceExpired",
              target: "Lapsing",
              actions: "setCause"
            },
            {
              guard: "resourceIsLost",
              target: "#lifecycle.Stalled",
              actions: "setCause"
            },
            {
              guard: "createIsBlocked",
              target: "#lifecycle.Pending.Waiting",
              actions: "setCause"
            },
            {
              guard: "resourceIsAbsent",
              target: "#lifecycle.Creating"
            },
            {
              guard: "providerIsCreating",
              target: "#lifecycle.Creating.Provisioning",
              actions: "setCause"
            },
            {
              guard: "providerIsBusy",
              target: "#lifecycle.Updating.Busy",
              actions: "setCause"
            },
            {
              guard: "immutableFieldDiffers",
              target: "#lifecycle.Stalled",
              actions: "setCause"
            },
            {
              guard: "updateMayNotShowYet",
              target: "#lifecycle.Updating.Settling"
            },
            {
              guard: "updatesDoNotConverge",
              target: "#lifecycle.Retrying",
              actions: "backOffUpdates"
            },
            {
              guard: "resourceDiffers",
              target: "#lifecycle.Updating"
            },
            {
              target: "Publishing"
            }
          ]
        },
        RecordingConflict: {
          description: "Another object holds the resource. Saves its name, so that deleting this one deletes nothing.",
          tags: "writing",
          invoke: {
            id: "recordConflict",
            src: "recordConflict",
            onDone: "#lifecycle.Stalled",
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
            }
          }
        },
        Adopting: {
          description: "Saves the finalizer and the record, for a resource that is ours, may be adopted or was lost.",
          tags: [
            "writing",
            "adopting"
          ],
          invoke: {
            id: "adopt",
            src: "adopt",
            onDone: {
              target: "Reading",
              actions: "clearReceipt"
            },
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
            }
          }
        },
        Publishing: {
          description: "The resource equals the spec. Brings the record and the outputs, such as Secrets, up to date.",
          tags: "writing",
          entry: "rememberConverged",
          invoke: {
            id: "publish",
            src: "publish",
            onDone: [
              {
                guard: "renameLeftResources",
                target: "#lifecycle.Updating.Retiring",
                actions: "rememberPublished"
              },
              {
                guard: "outputIsNotReady",
                target: "#lifecycle.Pending.Waiting",
                actions: "rememberPublished"
              },
              {
                guard: "specHasUnsupportedFields",
                target: "#lifecycle.Stalled",
                actions: "rememberPublished"
              },
              {
                target: "#lifecycle.Idle",
                actions: "rememberPublished"
              }
            ],
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
            }
          }
        },
        Lapsing: {
          description: "The resource has expired as the spec asked. Removes the outputs, the record and the finalizer.",
          tags: "writing",
          invoke: {
            id: "expire",
            src: "expire",
            onDone: "#lifecycle.Stalled",
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
            }
          }
        }
      }
    },
    Creating: {
      description: "Creates the resource, at most once.",
      tags: "creating",
      entry: "reportIfSlow",
      initial: "Claiming",
      states: {
        Claiming: {
          description: "Saves the finalizer and the record before the call, so that a crash cannot leak the resource.",
          tags: "writing",
          invoke: {
            id: "claim",
            src: "claim",
            onDone: {
              target: "Calling",
              actions: "rememberClaim"
            },
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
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
              actions: "rememberCreate"
            },
            onError: [
              {
                guard: "nothingWasCreated",
                target: "Retracting",
                actions: "rememberFault"
              },
              {
                target: "#lifecycle.Failed",
                actions: "rememberFault"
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
            onDone: {
              target: "#lifecycle.Observing",
              actions: "clearReceiptIfSaved"
            },
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
            }
          }
        },
        Retracting: {
          description: "The provider refused, so nothing was created. Takes the claim back.",
          tags: "writing",
          invoke: {
            id: "retract",
            src: "retract",
            onDone: "#lifecycle.Failed",
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
            }
          }
        },
        Settling: {
          description: "A recent create may not be visible yet. Not found is believed only after the settle time.",
          tags: "waiting",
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
          tags: "waiting",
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
      tags: [
        "waiting",
        "converged"
      ],
      entry: [
        "resetAttempts",
        "endReconcile",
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
      tags: "updating",
      entry: "reportIfSlow",
      initial: "Claiming",
      states: {
        Claiming: {
          description: "Confirms that the spec is current, and saves the list entries that are about to be applied.",
          tags: "writing",
          invoke: {
            id: "claimEntries",
            src: "claimEntries",
            onDone: {
              target: "Calling",
              actions: "clearReceipt"
            },
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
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
              actions: "rememberUpdate"
            },
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
            }
          }
        },
        Recording: {
          description: "Saves what cannot be read back, such as which password was sent.",
          tags: "writing",
          invoke: {
            id: "recordUpdate",
            src: "recordReceipt",
            onDone: {
              target: "#lifecycle.Observing",
              actions: "clearReceiptIfSaved"
            },
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
            }
          }
        },
        Retiring: {
          description: "After a rename, the new resource is in place. The old one goes through the deletion states.",
          always: {
            target: "#lifecycle.Deleting",
            actions: "selectLeftover"
          }
        },
        Settling: {
          description: "An update was accepted and does not show yet. It is not sent again within the settle time.",
          tags: "waiting",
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
          tags: "waiting",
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
          guard: "cleanupAttemptsExhausted",
          target: "Deleting.Releasing",
          actions: "setOutcome"
        },
        {
          guard: "objectChangedMeanwhile",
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
      description: "A step failed, and a retry may succeed. Waits for the backoff, and at least for Retry-After.",
      tags: [
        "waiting",
        "failing"
      ],
      entry: [
        "countAttempt",
        "updateAccessAfterAttempt",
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
      description: "The object cannot go on until a user acts, and the status says how. Resyncs still run.",
      tags: [
        "waiting",
        "stalled"
      ],
      entry: [
        "updateAccessAfterAttempt",
        "report",
        "resetAttempts"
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
      tags: [
        "waiting",
        "suspended"
      ],
      entry: [
        "resetAttempts",
        "updateAccessAfterAttempt",
        "report"
      ],
      always: {
        guard: "dirty",
        target: "#lifecycle.Pending.Resolving"
      }
    },
    Deleting: {
      description: "Deletes or gives up a resource: the deleted object's own, or one that a rename left behind.",
      tags: "deleting",
      initial: "Deciding",
      states: {
        Deciding: {
          description: "Gathers the facts for the deletion table: the object's policy, its namesakes and its children.",
          invoke: {
            id: "gatherDeletion",
            src: "gatherDeletion",
            onDone: {
              target: "Choosing",
              actions: "rememberDeletion"
            },
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
            }
          }
        },
        Choosing: {
          description: "Applies the first row of the deletion table that matches the facts gathered so far.",
          always: [
            {
              guard: "resourceIsKept",
              target: "Ending",
              actions: [
                "setCause",
                "setOutcome"
              ]
            },
            {
              guard: "hasSuccessor",
              target: "Ending",
              actions: "setOutcome"
            },
            {
              guard: "resourceIsGone",
              target: "Ending",
              actions: "setOutcome"
            },
            {
              guard: "deletionIsHeld",
              target: "Held",
              actions: "setCause"
            },
            {
              guard: "deletionCannotGoOn",
              target: "#lifecycle.Failed",
              actions: "failDeletion"
            },
            {
              guard: "hasLeftovers",
              target: "Deciding",
              actions: "selectLeftover"
            },
            {
              guard: "resourceIsUnread",
              target: "Confirming"
            },
            {
              guard: "readMayLag",
              target: "Settling"
            },
            {
              guard: "providerIsDeleting",
              target: "Busy",
              actions: "setCause"
            },
            {
              guard: "dependencyChangedMeanwhile",
              target: "#lifecycle.Pending.Resolving",
              actions: "countReread"
            },
            {
              guard: "freshReadAllowsDelete",
              target: "Calling"
            },
            {
              target: "Verifying"
            }
          ]
        },
        Held: {
          description: "The finalizer stays, and the status says why.",
          tags: "waiting",
          entry: [
            "countAttempt",
            "updateAccessAfterAttempt",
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
              actions: "setOutcome"
            }
          ],
          after: {
            backoff: "#lifecycle.Pending.Resolving"
          }
        },
        Confirming: {
          description: "Reads the resource that the record names, before and after the delete call.",
          entry: "reportIfSlow",
          invoke: {
            id: "locate",
            src: "locate",
            onDone: {
              target: "Choosing",
              actions: "rememberDeletion"
            },
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
            }
          }
        },
        Verifying: {
          description: "The cache may be stale. Reads the object, and all that the decision rests on, from the API server.",
          invoke: {
            id: "verify",
            src: "verify",
            onDone: {
              target: "Choosing",
              actions: "rememberDeletion"
            },
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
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
              actions: "rememberDelete"
            },
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
            }
          }
        },
        Settling: {
          description: "A create or a delete may not show yet.",
          tags: "waiting",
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
          entry: "reportIfSlow",
          tags: "waiting",
          always: {
            guard: "dirty",
            target: "#lifecycle.Pending.Resolving"
          },
          after: {
            poll: "#lifecycle.Pending.Resolving"
          }
        },
        Ending: {
          description: "The resource is gone, kept or handed over, so the claim on it ends.",
          always: [
            {
              guard: "deletingLeftover",
              target: "Retiring"
            },
            {
              target: "Releasing"
            }
          ]
        },
        Retiring: {
          description: "Removes the old resource's entry from the record, after a rename.",
          tags: "writing",
          invoke: {
            id: "forgetLeftover",
            src: "forgetLeftover",
            onDone: {
              target: "#lifecycle.Pending.Resolving",
              actions: "forgetDelete"
            },
            onError: {
              target: "#lifecycle.Failed",
              actions: "rememberFault"
            }
          }
        },
        Releasing: {
          description: "Removes the outputs, then our finalizer and no other.",
          tags: "writing",
          entry: "cancelReport",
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
                actions: "rememberFault"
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
