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
            guard: "ranItsCourse",
            target: "Watching",
            reenter: true,
            actions: [
              "rememberWatch",
              "reportRestart"
            ]
          },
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
            target: "WaitingToWatch",
            actions: [
              "rememberWatch",
              "reportRestart"
            ]
          }
        ],
        onError: "WaitingToList"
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
