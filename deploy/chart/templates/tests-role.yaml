{{- /* An upgrade with --reuse-values from a chart without this role has no such value. */}}
{{- if and (.Values.tests).enabled (has .Values.mode (list "manage" "coexist")) }}
{{- $name := "deployment-controller-tests" }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "deployment-controller.metadata" (dict "root" . "name" $name "cluster" true "component" "rbac") }}
rules:
  # The daemon makes a Job from a CronJob that is offered as a test, and deletes one that is no
  # longer needed.
  - {apiGroups: [batch], resources: [cronjobs], verbs: [get, list, watch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch, create, delete]}
{{- include "deployment-controller.bindings" (dict "root" . "name" $name "namespaces" .Values.tests.namespaces) }}
{{- end }}
