# Which of vault, pulsar, atlas and netris to run. Rights and CRDs are installed for these alone.
providers: []
# Which controllers to run for other objects, each with rights of its own. See docs/netris-services.md.
# netris-services gives Services of type LoadBalancer their address. netris-calico peers Calico's nodes with Netris.
controllers: []

image:
  # No image is published: build the Dockerfile and push it to a registry of your own.
  repository: stateward
  # The chart's appVersion when empty.
  tag: ""
  # Used instead of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Settings, as environment variables: VAULT_ADDR, STATEWARD_RESYNC_INTERVAL and so on.
# A value is text, or an object with valueFrom.
env: {}
# Secrets in this namespace whose keys become environment variables: VAULT_TOKEN, CONTROLLER_PASSWORD.
envFromSecrets: []
extraArgs: []
logLevel: info

# Manage only objects in these namespaces. All namespaces when empty.
namespaces: []
# Manage only objects in namespaces whose labels match, for as long as they do. It has matchLabels, matchExpressions or
# both. The operator may then list and watch namespaces.
namespaceSelector: {}
# Manage only objects whose labels match this selector.
selector: ""
# Marks resources as this installation's. When empty, the uid of the namespace kube-system, which a new cluster
# does not share: set it if you may ever restore onto one.
installation: ""

# What waits for `stateward approve` in objects without stateward.dev/management: drift, deletions, or both.
# See docs/approval.md.
requireApproval: []
# Such as 5/1h: past that many deletions in the period, further ones wait for approval. Off when empty.
deletionBrake: ""

# A boundary between namespaces. See docs/isolation.md.
isolation:
  # An object may then use an object or a Secret of another namespace only if that has a grant for it.
  enabled: false
  # Who may then use the operator's own credentials, such as its Vault login: NAMESPACE or PROVIDER:NAMESPACE, where
  # "*" is every namespace. Nobody when empty.
  operatorCredentialsFor: []

atlas:
  # Where the Secret mongodb-atlas-operator-api-key is, for objects that name no credentials of their own.
  # When empty, mongodb-atlas-system. With rbac.scope namespace, it can be read only if this is set.
  globalSecretNamespace: ""

vault:
  # A ValidatingAdmissionPolicy that refuses to delete an object with deleteProtection. With auto, it is installed if
  # Kubernetes is 1.30 or later and this release creates cluster-wide rights. Otherwise true or false.
  deleteProtectionPolicy: auto
  # The webhook that adds heist's agent to pods. It has pods of its own, without any credentials. See docs/vault.md.
  injector:
    enabled: false
    # Required: the image of heist's agent, for pods that name none.
    agentImage: ""
    # Inject only into pods whose youniqx.com/operatorHandle annotation has this value.
    operatorHandle: ""
    # While no replica answers, Fail refuses the pods that ask for the agent, and Ignore starts them without it.
    failurePolicy: Fail
    # Every replica serves.
    replicas: 2
    # By default, Helm makes a certificate for ten years, and upgrades keep it. Argo CD and `helm template` would make
    # a new one each time, so choose one of these with them.
    tls:
      # Have cert-manager issue and renew the certificate.
      certManager: false
      # Or name a TLS Secret of your own, and give the PEM text of the authority that signed it.
      secretName: ""
      ca: ""
    resources:
      requests:
        cpu: 20m
        memory: 128Mi
      limits:
        memory: 512Mi

crds:
  # Installs and upgrades the CRDs. One that exists already and is not this release's is left as it is.
  # Uninstalling never removes a CRD.
  install: true

rbac:
  create: true
  # cluster: a ClusterRole for each provider. namespace: a Role in each of `namespaces` instead.
  scope: cluster
  # With scope namespace, still allow reading our own CRDs and the namespace kube-system. Without that, `installation`
  # must be set, and deleting a CRD deletes the external resources of its objects.
  clusterReads: true
  # With scope cluster, each provider has a view role and an edit role for its kinds. Those listed here become part of
  # Kubernetes' own roles of the same name, and so of admin. See docs/installing.md for what that lets users do.
  aggregateTo: [view, edit]

serviceAccount:
  create: true
  # The release's full name when empty.
  name: ""
  annotations: {}

# One leads, and the others stand by with warm caches.
replicas: 2

# The memory request covers 2,000 objects of mixed kinds, or 10,000 PulsarTenants. See Sizing in docs/operating.md.
resources:
  requests:
    cpu: 100m
    memory: 384Mi
  limits:
    memory: 2Gi

podDisruptionBudget:
  enabled: true

# Both need the CRDs of the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

# Together these meet the restricted Pod Security level. On OpenShift, set runAsUser and runAsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

# For a private CA, for example.
extraVolumes: []
extraVolumeMounts: []

podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# When empty, replicas prefer different nodes.
topologySpreadConstraints: []
