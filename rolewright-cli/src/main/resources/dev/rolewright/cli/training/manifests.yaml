apiVersion: v1
kind: ServiceAccount
metadata: {name: app, namespace: web}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: app
  namespace: web
rules:
  # Every style of scalar has its own path through the parser.
  - apiGroups: [""]
    resources: &read ['pods', configmaps]
    verbs:
      - get
  - {apiGroups: [apps], resources: *read, resourceNames: [app], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: app, namespace: web}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: app}
subjects:
  - {kind: ServiceAccount, name: app}
  - {kind: Group, name: developers}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: operator
  labels: {rbac.authorization.k8s.io/aggregate-to-admin: "true"}
  annotations:
    description: |
      Holds enough to become any account.
rules:
  - {apiGroups: [""], resources: [secrets, pods, pods/exec], verbs: [get, list, create]}
  - {nonResourceURLs: [/metrics], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: operator}
subjects:
  - {kind: ServiceAccount, name: operator, namespace: web}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, namespace: web}
spec:
  replicas: 1
  template:
    spec:
      serviceAccountName: app
      containers:
        - name: app
          image: example.invalid/csi-provisioner:1.0
          args: [--leader-election]
          env: [{name: MODE, value: quiet}]
---
# Held by one account alone, so that fix and trim edit it in place.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: worker
  namespace: web
rules:
- apiGroups: [""]
  resources: [pods, deployments]
  verbs: [get, list]
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - get
  - delete
- apiGroups: [""]
  resources: [endpoints]
  verbs: ["*"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: worker, namespace: web}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: worker}
subjects:
- kind: ServiceAccount
  name: worker
  namespace: web
