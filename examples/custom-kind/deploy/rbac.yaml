---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kv-operator
  namespace: kv-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kv-operator
rules:
  - apiGroups:
      - example.com
    resources:
      - tokenroles
      - kvengines
      - signingkeys
    verbs:
      - get
      - list
      - watch
      - patch
  - apiGroups:
      - example.com
    resources:
      - tokenroles/status
      - kvengines/status
      - signingkeys/status
    verbs:
      - patch
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - create
      - patch
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    resourceNames:
      - tokenroles.example.com
      - kvengines.example.com
      - signingkeys.example.com
    verbs:
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - namespaces
    resourceNames:
      - kube-system
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kv-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kv-operator
subjects:
  - kind: ServiceAccount
    name: kv-operator
    namespace: kv-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kv-operator
  namespace: kv-operator
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - get
      - list
      - watch
      - create
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kv-operator
  namespace: kv-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kv-operator
subjects:
  - kind: ServiceAccount
    name: kv-operator
    namespace: kv-operator
