apiVersion: k8s.netris.ai/v1alpha1
kind: Site
metadata:
  name: rotterdam
  # annotations:
  #   resource.k8s.netris.ai/import: "true"         # take over a site of this name, if Netris has one
  #   resource.k8s.netris.ai/reclaimPolicy: retain  # leave it in Netris when this object is deleted
spec:
  publicAsn: 64600
  rohAsn: 64601
  vmAsn: 64602
  rohRoutingProfile: default_agg
  siteMesh: disabled
  aclDefaultPolicy: deny
