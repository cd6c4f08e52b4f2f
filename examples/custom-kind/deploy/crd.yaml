---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tokenroles.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: TokenRole
    listKind: TokenRoleList
    plural: tokenroles
    singular: tokenrole
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
          priority: 1
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A role of Vault's token store, named NAMESPACE.NAME.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                policies:
                  type: array
                  items:
                    type: string
                  description: The policies that its tokens may have.
                renewable:
                  type: boolean
                periodSeconds:
                  type: integer
              required:
                - policies
            status:
              type: object
              properties:
                phase:
                  type: string
                  description: The state of the lifecycle chart that this object is in.
                observedGeneration:
                  type: integer
                  description: The generation of the spec that this status is about.
                conditions:
                  type: array
                  description: Ready, Reconciling and Stalled, beside those of the kind.
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                      observedGeneration:
                        type: integer
                    x-kubernetes-preserve-unknown-fields: true
              x-kubernetes-preserve-unknown-fields: true
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kvengines.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: KvEngine
    listKind: KvEngineList
    plural: kvengines
    singular: kvengine
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
          priority: 1
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A KV v2 secrets engine, mounted at kv/NAMESPACE/NAME.kv.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                maxVersions:
                  type: integer
            status:
              type: object
              properties:
                phase:
                  type: string
                  description: The state of the lifecycle chart that this object is in.
                observedGeneration:
                  type: integer
                  description: The generation of the spec that this status is about.
                conditions:
                  type: array
                  description: Ready, Reconciling and Stalled, beside those of the kind.
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                      observedGeneration:
                        type: integer
                    x-kubernetes-preserve-unknown-fields: true
              x-kubernetes-preserve-unknown-fields: true
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: signingkeys.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: SigningKey
    listKind: SigningKeyList
    plural: signingkeys
    singular: signingkey
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
          priority: 1
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: An Ed25519 key in the engine at transit/, rotated until it has its
            oldest valid version.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                minVersion:
                  type: integer
            status:
              type: object
              properties:
                phase:
                  type: string
                  description: The state of the lifecycle chart that this object is in.
                observedGeneration:
                  type: integer
                  description: The generation of the spec that this status is about.
                conditions:
                  type: array
                  description: Ready, Reconciling and Stalled, beside those of the kind.
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                      observedGeneration:
                        type: integer
                    x-kubernetes-preserve-unknown-fields: true
              x-kubernetes-preserve-unknown-fields: true
              default:
                observedGeneration: -1
