apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: deployment-controller-tests
  labels:
    app.kubernetes.io/component: rbac
rules:
  # The daemon makes a Job from a CronJob that is offered as a test, and deletes one that is no
  # longer needed.
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [get, list, watch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, delete]
