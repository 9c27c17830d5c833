# kube-system/deployment-controller is the built-in controller's account, and comes with its rights.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: deployment-controller-daemon
  labels:
    app.kubernetes.io/component: rbac
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: deployment-controller
  labels:
    app.kubernetes.io/component: rbac
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: deployment-controller # Each mode has its own, in role.yaml.
subjects:
  - kind: ServiceAccount
    name: deployment-controller-daemon
