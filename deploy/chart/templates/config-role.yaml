{{- if and .Values.config.enabled (has .Values.mode (list "manage" "coexist")) }}
{{- $object := dict "root" . "name" "deployment-controller-config" "component" "rbac" }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "deployment-controller.metadata" (merge (dict "cluster" true) $object) }}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, patch, delete]}
{{- /* The empty name stands for the whole cluster. */}}
{{- range $namespace := .Values.config.namespaces | default (list "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ empty $namespace | ternary "ClusterRoleBinding" "RoleBinding" }}
{{ include "deployment-controller.metadata" (merge (dict "cluster" (empty $namespace) "namespace" $namespace) $object) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: deployment-controller-config}
subjects:
  - {kind: ServiceAccount, name: deployment-controller-daemon, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- end }}
