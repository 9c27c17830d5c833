{{- if and .Values.routes.enabled (has .Values.mode (list "manage" "coexist")) }}
{{- $metadata := include "deployment-controller.metadata" (dict "root" . "name" "deployment-controller-routes" "cluster" true "component" "rbac") }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ $metadata }}
rules:
  - {apiGroups: [gateway.networking.k8s.io], resources: [httproutes, grpcroutes], verbs: [get, list, watch, patch]}
  # Each side of a canary gets a copy of your Service, and a preview changes the selector of yours.
  - {apiGroups: [""], resources: [services], verbs: [get, list, watch, create, patch, delete]}
  # A side gets requests only once it has ready endpoints.
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
  # Those copies need the policies of your Service. pkg/traffic/policy_kinds.h lists the kinds.
  - {apiGroups: [gateway.networking.k8s.io], resources: [backendtlspolicies], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [gateway.nginx.org], resources: [upstreamsettingspolicies], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [networking.gke.io], resources: [gcpbackendpolicies, healthcheckpolicies], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [gateway.k8s.aws], resources: [targetgroupconfigurations], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [networking.istio.io], resources: [destinationrules], verbs: [list, watch, create, patch, delete]}
  # These count pods that get no requests, which is worth a Warning.
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: deployment-controller-routes}
subjects:
  - {kind: ServiceAccount, name: deployment-controller-daemon, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
