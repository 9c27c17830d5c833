apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: deployment-controller-config
  labels:
    app.kubernetes.io/component: rbac
rules:
  # The daemon reads your ConfigMaps, and makes immutable copies of them. It patches the owners of
  # a copy, and an apiserver may allow that only to those who could also delete the copy.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, patch, delete]
