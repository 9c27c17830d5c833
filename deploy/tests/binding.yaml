apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: deployment-controller-tests
  labels:
    app.kubernetes.io/component: rbac
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: deployment-controller-tests
subjects:
  - kind: ServiceAccount
    name: deployment-controller-daemon
    namespace: kube-system
