apiVersion: resource.streamnative.io/v1alpha1
kind: PulsarPermission
metadata:
  name: orders-readers
spec:
  connectionRef:
    name: pulsar
  resourceType: namespace
  resourceName: shop/orders
  roles: [billing, analytics]
  actions: [consume]
---
apiVersion: resource.streamnative.io/v1alpha1
kind: PulsarPermission
metadata:
  name: orders-placed-writer
spec:
  connectionRef:
    name: pulsar
  resourceType: topic
  resourceName: persistent://shop/orders/placed
  roles: [checkout]
  actions: [produce]
