apiVersion: v1
kind: Secret
metadata:
  name: shop-login
stringData:
  password: change-this-password
---
apiVersion: example.com/v1
kind: PostgresRole
metadata:
  name: shop
spec:
  name: shop
  passwordSecret: shop-login
  connectionLimit: 20
