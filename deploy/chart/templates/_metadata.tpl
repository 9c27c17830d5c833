{{/*
The name, namespace and labels of an object. It takes a dict:

  root       The chart's context.
  name       By default, deployment-controller. A cluster has one release, so names are fixed.
  namespace  By default, the release's.
  cluster    True for an object that is in no namespace.
  component  The label app.kubernetes.io/component, if any.
  labels     More labels, if any.
*/}}
{{- define "deployment-controller.metadata" -}}
metadata:
  name: {{ .name | default "deployment-controller" }}
  {{- if not .cluster }}
  namespace: {{ .namespace | default .root.Release.Namespace | quote }}
  {{- end }}
  labels:
    app.kubernetes.io/name: deployment-controller
    app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
    app.kubernetes.io/managed-by: {{ .root.Release.Service }}
    {{- with .component }}
    app.kubernetes.io/component: {{ . }}
    {{- end }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
