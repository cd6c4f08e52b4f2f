apiVersion: example.com/v1
kind: Entity
metadata:
  name: checkout
spec:
  team: shop
