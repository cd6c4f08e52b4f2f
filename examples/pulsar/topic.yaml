apiVersion: resource.streamnative.io/v1alpha1
kind: PulsarTopic
metadata:
  name: orders-placed
spec:
  name: persistent://shop/orders/placed
  connectionRef:
    name: pulsar
  # It can grow later, and never shrink.
  partitions: 4
  # Overrides the namespace's. Drop the field and the topic follows the namespace again.
  messageTTL: 90m
  deduplication: true
  properties:
    owner: checkout
  schemaInfo:
    type: JSON
    schema: |
      {
        "type": "record",
        "name": "OrderPlaced",
        "fields": [
          { "name": "id", "type": "string" },
          { "name": "cents", "type": "long" }
        ]
      }
