{{/*
Binds a ClusterRole to the daemon's account. It takes a dict:

  root        The chart's context.
  name        The name of the role, and of each binding.
  namespaces  Each gets a RoleBinding. If there are none, the role is bound for the whole cluster.
*/}}
{{- define "deployment-controller.bindings" }}
{{- $object := dict "root" .root "name" .name "component" "rbac" }}
{{- /* The empty name stands for the whole cluster. */}}
{{- range $namespace := .namespaces | default (list "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ empty $namespace | ternary "ClusterRoleBinding" "RoleBinding" }}
{{ include "deployment-controller.metadata" (merge (dict "cluster" (empty $namespace) "namespace" $namespace) $object) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $.name }}}
subjects:
  - {kind: ServiceAccount, name: deployment-controller-daemon, namespace: {{ $.root.Release.Namespace | quote }}}
{{- end }}
{{- end }}
