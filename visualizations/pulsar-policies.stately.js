import { createMachine } from "xstate";

export const machine = createMachine({
  id: "pulsar-policies",
  description: "Writes the policies of a Pulsar namespace or topic, one at a time.",
  initial: "Choosing",
  states: {
    Choosing: {
      description: "Takes the next policy. A refused policy is retried if a later write succeeded, because Pulsar checks retention and backlog quota against each other and against inherited values.",
      always: [
        {
          guard: "policiesRemain",
          target: "Writing"
        },
        {
          guard: "refusalsMayHaveCleared",
          actions: "requeueRefused",
          target: "Writing"
        },
        {
          target: "Finished"
        }
      ]
    },
    Writing: {
      description: "Sets or unsets one policy. A value that the broker refuses holds up no other.",
      invoke: {
        id: "writePolicy",
        src: "writePolicy",
        onDone: [
          {
            guard: "answeredNo",
            actions: "setAside",
            target: "Choosing"
          },
          {
            guard: "readsLag",
            target: "ReadingBack"
          },
          {
            actions: "moveOn",
            target: "Choosing"
          }
        ]
      }
    },
    ReadingBack: {
      description: "Looks for the value. Until it shows, a second write to the topic could undo it.",
      entry: "countRead",
      invoke: {
        id: "readPolicy",
        src: "readPolicy",
        onDone: [
          {
            guard: "answeredNo",
            target: "Propagating"
          },
          {
            actions: "moveOn",
            target: "Choosing"
          }
        ]
      }
    },
    Propagating: {
      description: "The write is on its way through the namespace’s change log to the broker’s cache.",
      always: {
        guard: "tooManyReads",
        actions: "giveUp",
        target: "Finished"
      },
      after: {
        propagation: "ReadingBack"
      }
    },
    Finished: {
      description: "Every policy is written or refused, or one never showed.",
      type: "final"
    }
  }
});
