{{- /* An upgrade with --reuse-values from a chart without this role has no such value. */}}
{{- if and (.Values.config).enabled (has .Values.mode (list "manage" "coexist")) }}
{{- $name := "deployment-controller-config" }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "deployment-controller.metadata" (dict "root" . "name" $name "cluster" true "component" "rbac") }}
rules:
  # The daemon reads your ConfigMaps, and makes immutable copies of them. It patches the owners of
  # a copy, and an apiserver may allow that only to those who could also delete the copy.
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, patch, delete]}
{{- include "deployment-controller.bindings" (dict "root" . "name" $name "namespaces" .Values.config.namespaces) }}
{{- end }}
