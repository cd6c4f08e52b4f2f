import { createMachine } from "xstate";

export const machine = createMachine({
  id: "atlas-federation-update",
  description: "Changes a federated database instance, its private endpoints and its connection Secrets.",
  initial: "Choosing",
  states: {
    Choosing: {
      description: "Goes to the first step that the observation calls for.",
      always: [
        {
          guard: "instanceDiffers",
          target: "PatchingInstance"
        },
        {
          guard: "hasEndpointsToRemove",
          target: "RemovingEndpoints"
        },
        {
          guard: "hasEndpointsToAdd",
          target: "AddingEndpoints"
        },
        {
          target: "Applied"
        }
      ]
    },
    PatchingInstance: {
      description: "Sends the storage, the cloud provider configuration and the processing region.",
      invoke: {
        id: "patchInstance",
        src: "patchInstance",
        onDone: [
          {
            guard: "hasEndpointsToRemove",
            target: "RemovingEndpoints"
          },
          {
            guard: "hasEndpointsToAdd",
            target: "AddingEndpoints"
          },
          {
            target: "RefreshingSecrets"
          }
        ]
      }
    },
    RemovingEndpoints: {
      description: "Removes private endpoints that this object added and nobody wants, and those that must be replaced.",
      invoke: {
        id: "removeEndpoints",
        src: "removeEndpoints",
        onDone: [
          {
            guard: "hasEndpointsToAdd",
            target: "AddingEndpoints"
          },
          {
            target: "RefreshingSecrets"
          }
        ]
      }
    },
    AddingEndpoints: {
      description: "Adds the missing private endpoints to the project's list.",
      invoke: {
        id: "addEndpoints",
        src: "addEndpoints",
        onDone: {
          target: "RefreshingSecrets"
        }
      }
    },
    RefreshingSecrets: {
      description: "Reads the host names, which change with the region. New ones wake the project's users, who own the Secrets.",
      invoke: {
        id: "readHostnames",
        src: "readHostnames",
        onDone: {
          target: "Applied",
          actions: "rememberHostnames"
        }
      }
    },
    Applied: {
      description: "Nothing is left to send.",
      type: "final"
    }
  }
});
