{{- if has .Values.mode (list "manage" "coexist") }}
{{- $aggregation := dict "rbac.authorization.k8s.io/aggregate-to-edit" "true" "rbac.authorization.k8s.io/aggregate-to-admin" "true" }}
# For those who may promote, abort and retry. It allows no change to any spec. Kubernetes' roles edit
# and admin include it. For others, bind it in each namespace where they may give commands:
#
#   kubectl -n shop create rolebinding releasers --clusterrole=deployment-controller-commands --group=shop-team
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "deployment-controller.metadata" (dict "root" . "name" "deployment-controller-commands" "cluster" true "component" "rbac" "labels" $aggregation) }}
rules:
  - {apiGroups: [apps], resources: [deployments], verbs: [get, list, watch]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [get, list, watch]}
  # A command is an annotation on the canary's ReplicaSet. This subresource cannot change its spec.
  - {apiGroups: [apps], resources: [replicasets/status], verbs: [patch]}
  # With these, `explain` and the dashboard can say why a canary is stuck.
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [list]}
  # With these, `explain` shows the canary's share of requests, its Service, and the ways past both.
  - {apiGroups: [gateway.networking.k8s.io], resources: [httproutes, grpcroutes], verbs: [get, list]}
  - {apiGroups: [""], resources: [services], verbs: [list]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list]}
  # The plan may be a default of the Namespace. A RoleBinding gives access to its own Namespace only.
  - {apiGroups: [""], resources: [namespaces], verbs: [get]}
{{- end }}
