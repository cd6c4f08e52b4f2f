apiVersion: example.com/v1
kind: KvEngine
metadata:
  name: app
spec:
  maxVersions: 5
