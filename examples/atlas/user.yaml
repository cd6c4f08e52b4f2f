# The user gets the Secrets shop-orders-checkout, shop-staging-checkout and shop-reports-checkout.
apiVersion: atlas.mongodb.com/v1
kind: AtlasDatabaseUser
metadata:
  name: checkout
spec:
  projectRef:
    name: shop
  username: checkout
  passwordSecretRef:
    name: checkout-password
  roles:
    - roleName: readWrite
      databaseName: orders
---
apiVersion: v1
kind: Secret
metadata:
  name: checkout-password
  labels:
    atlas.mongodb.com/type: credentials
stringData:
  password: replace-this-example
