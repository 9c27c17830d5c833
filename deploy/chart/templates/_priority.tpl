{{/*
The daemon's priority class, unless the values name one. Nothing depends on a daemon that only watches,
so that gets none. Managed clusters run only coexist mode, and some of them, such as GKE, allow the
system's classes only in kube-system.
*/}}
{{- define "deployment-controller.defaultPriorityClass" }}
{{- if and (eq .Values.mode "coexist") (ne .Release.Namespace "kube-system") -}}
deployment-controller-coexist
{{- else if has .Values.mode (list "manage" "coexist") -}}
system-cluster-critical
{{- end }}
{{- end }}
