# `pulsar` is a PulsarConnection in the same Kubernetes namespace. The sandbox has one; docs/pulsar.md shows how to write one.
apiVersion: resource.streamnative.io/v1alpha1
kind: PulsarTenant
metadata:
  name: shop
spec:
  name: shop
  connectionRef:
    name: pulsar
  adminRoles: [shop-platform]
  # Allows this cluster and the destination of each reference. Without it and allowedClusters, every cluster is allowed.
  geoReplicationRefs:
    - name: to-remote
  # lifecyclePolicy: KeepAfterDeletion
