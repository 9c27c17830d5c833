apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: deployment-controller-leader-election
  labels:
    app.kubernetes.io/component: rbac
rules:
  # RBAC cannot tie a create to a name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [deployment-controller]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: deployment-controller-leader-election
  labels:
    app.kubernetes.io/component: rbac
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: deployment-controller-leader-election
subjects:
  - kind: ServiceAccount
    name: deployment-controller-daemon
