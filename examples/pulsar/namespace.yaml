apiVersion: resource.streamnative.io/v1alpha1
kind: PulsarNamespace
metadata:
  name: orders
spec:
  name: shop/orders
  connectionRef:
    name: pulsar
  bundles: 8
  messageTTL: 1h
  # Retention must be larger than the backlog quota. Change both at once: they are written in the order that works.
  retentionTime: 7d
  retentionSize: 2Gi
  backlogQuotaLimitSize: 500M
  backlogQuotaRetentionPolicy: producer_request_hold
  geoReplicationRefs:
    - name: to-remote
