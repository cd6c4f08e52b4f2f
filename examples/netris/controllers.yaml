apiVersion: k8s.netris.ai/v1alpha1
kind: Controller
metadata:
  name: rotterdam-primary
spec:
  site: rotterdam
  tenant: Admin
  description: Rack 4, top
  mainIp: 10.40.0.200
---
# Without mainIp, Netris assigns an address. It shows in status.mainIp.
apiVersion: k8s.netris.ai/v1alpha1
kind: Controller
metadata:
  name: rotterdam-standby
spec:
  site: rotterdam
  tenant: Admin
  description: Rack 9, top
