import { createMachine } from "xstate";

export const machine = createMachine({
  id: "informer",
  description: "Follows every object of one type: a paged list, then a watch from where the list ended.",
  initial: "Listing",
  states: {
    Listing: {
      description: "Reads all objects, and delivers those that are new or changed.",
      entry: [
        "rewind",
        "beginList"
      ],
      initial: "ReadingPage",
      states: {
        ReadingPage: {
          description: "Reads one page. Only a complete list says that an object has vanished.",
          invoke: {
            id: "listPage",
            src: "listPage",
            onDone: [
              {
                guard: "hasMorePages",
                target: "ReadingPage",
                reenter: true,
                actions: "rememberPage"
              },
              {
                guard: "isLastPage",
                target: "#informer.Watching",
                actions: [
                  "rememberPage",
                  "reportVanished",
                  "reportSynced"
                ]
              },
              {
                guard: "isTypeMissing",
                target: "#informer.WaitingForCrd"
              },
              {
                target: "#informer.WaitingToList"
              }
            ],
            onError: "#informer.WaitingToList"
          }
        }
      }
    },
    Watching: {
      description: "Delivers changes as they happen, until the server or the client deadline ends the watch.",
      invoke: {
        id: "watch",
        src: "watch",
        onDone: [
          {
            guard: "isTypeMissing",
            target: "WaitingForCrd"
          },
          {
            guard: "hasExpired",
            target: "WaitingToList",
            actions: [
              "rememberWatch",
              "reportRestart"
            ]
          },
          {
            guard: "isListDue",
            target: "WaitingToList",
            actions: [
              "rememberWatch",
              "reportRestart"
            ]
          },
          {
            guard: "endedNormally",
            target: "Watching",
            reenter: true,
            actions: [
              "rememberWatch",
              "reportRestart"
            ]
          },
          {
            target: "WaitingToWatch",
            actions: [
              "rememberWatch",
              "reportRestart"
            ]
          }
        ],
        onError: "WaitingToList"
      },
      initial: "Starting",
      states: {
        Starting: {
          description: "A watch that follows a list needs no check of its version.",
          always: [
            {
              guard: "isResumed",
              target: "CheckingVersion"
            },
            {
              target: "Streaming"
            }
          ]
        },
        CheckingVersion: {
          description: "Asks the server for its current version. After a restore of etcd that is lower than ours, and the watch would stay silent.",
          invoke: {
            id: "isServerBehind",
            src: "isServerBehind",
            onDone: [
              {
                guard: "wasRestored",
                target: "#informer.WaitingToList",
                actions: [
                  "reportRestore",
                  "reportRestart"
                ]
              },
              {
                target: "Streaming"
              }
            ],
            onError: "WaitingToCheck"
          }
        },
        WaitingToCheck: {
          description: "The server did not say what its version is. Asks again while the watch goes on.",
          after: {
            checkInterval: "CheckingVersion"
          }
        },
        Streaming: {
          description: "Only the watch is running. The next watch checks the version again."
        }
      }
    },
    WaitingToWatch: {
      description: "The watch failed or closed at once. Backs off, then resumes it.",
      entry: "countFailure",
      after: {
        backoff: [
          {
            guard: "keepsFailing",
            target: "Listing"
          },
          {
            target: "Watching"
          }
        ]
      }
    },
    WaitingToList: {
      description: "The list failed, or the watch cannot be resumed. Backs off, then lists again.",
      entry: "countFailure",
      after: {
        backoff: "Listing"
      }
    },
    WaitingForCrd: {
      description: "The CRD is not installed. Looks again until it is.",
      entry: [
        "countFailure",
        "reportMissing"
      ],
      after: {
        backoff: "Listing"
      }
    }
  }
});
