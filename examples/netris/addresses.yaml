apiVersion: k8s.netris.ai/v1alpha1
kind: Allocation
metadata:
  name: rotterdam
spec:
  prefix: 10.40.0.0/16
  tenant: Admin
---
# A Subnet waits for the Allocation that contains its prefix, and for its Sites.
apiVersion: k8s.netris.ai/v1alpha1
kind: Subnet
metadata:
  name: rotterdam-loopbacks
spec:
  prefix: 10.40.0.0/24
  tenant: Admin
  purpose: loopback
  sites: [rotterdam]
---
apiVersion: k8s.netris.ai/v1alpha1
kind: Subnet
metadata:
  name: rotterdam-management
spec:
  prefix: 10.40.1.0/24
  tenant: Admin
  purpose: management
  defaultGateway: 10.40.1.1
  sites: [rotterdam]
