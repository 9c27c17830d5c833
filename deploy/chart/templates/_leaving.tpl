{{/* The mode of the installed daemon, if it is one that manages. `helm template` sees none. */}}
{{- define "deployment-controller.installedMode" }}
{{- $statefulSet := lookup "apps/v1" "StatefulSet" .Release.Namespace "deployment-controller" }}
{{- $deployment := lookup "apps/v1" "Deployment" .Release.Namespace "deployment-controller" }}
{{- if and $statefulSet (not (include "deployment-controller.isStub" $statefulSet)) -}}
manage
{{- else if and (dig "spec" "template" dict $deployment | toJson | contains "--mode=coexist") (not (include "deployment-controller.isStub" $deployment)) -}}
coexist
{{- end }}
{{- end }}

{{/* Not empty if this upgrade could give the built-in controller something that the daemon holds. */}}
{{- define "deployment-controller.upgradeLeaves" }}
{{- $installed := include "deployment-controller.installedMode" . }}
{{- $routes := lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "deployment-controller-routes" }}
{{- $hadRoutes := and (dig "metadata" "labels" "app.kubernetes.io/instance" "" $routes | eq .Release.Name) (not (include "deployment-controller.isStub" $routes)) }}
{{- /* The change from coexist to manage counts too, because it lifts the fence. */}}
{{- if and $installed (or (ne $installed .Values.mode) (and $hadRoutes (not .Values.routes.enabled))) -}}
true
{{- end }}
{{- end }}

{{/* Not empty if the given object is one of stubs.yaml. */}}
{{- define "deployment-controller.isStub" }}
{{- if dig "metadata" "labels" "app.kubernetes.io/component" "" . | eq "stub" }}true{{ end }}
{{- end }}

{{/* What tells the given object from all others. */}}
{{- define "deployment-controller.key" }}
{{- printf "%s/%s/%s" .kind (.metadata.namespace | default "") .metadata.name }}
{{- end }}

{{/*
The objects of some templates, as a JSON mapping from their keys. It takes a dict:

  root       The chart's context.
  templates  The names of the files, without .yaml.
  values     Values to use in place of the release's, if any.
*/}}
{{- define "deployment-controller.objects" }}
{{- $context := set (omit .root "Values") "Values" (mergeOverwrite (toJson .root.Values | fromJson) (.values | default dict)) }}
{{- $objects := dict }}
{{- range .templates }}
{{- range include (printf "%s/%s.yaml" $context.Template.BasePath .) $context | splitList "\n---\n" }}
{{- with fromYaml . }}
{{- $_ := set $objects (include "deployment-controller.key" .) . }}
{{- end }}
{{- end }}
{{- end }}
{{- toJson $objects }}
{{- end }}

{{/*
An object that has another's name, and does nothing. It can be applied over that one, so it keeps the
fields that are required or immutable. It takes a dict:

  root    The chart's context.
  object  The other object.
  hooks   If given, the stub is a hook for these events, which only deletes the object of that name.
*/}}
{{- define "deployment-controller.stub" }}
{{- $kind := .object.kind }}
{{- $fields := pick .object "roleRef" "spec" "value" }}
{{- if has $kind (list "Deployment" "StatefulSet") }}
{{- $_ := set $fields.spec "replicas" 0 }}
{{- else if eq $kind "ValidatingAdmissionPolicyBinding" }}
{{- $_ := set $fields "spec" (dict "policyName" "deployment-controller-none" "validationActions" (list "Deny")) }}
{{- else if eq $kind "ServiceMonitor" }}
{{- $_ := set $fields.spec "selector" (dict "matchLabels" (dict "app.kubernetes.io/name" "deployment-controller-none")) }}
{{- else if has $kind (list "PodDisruptionBudget" "PrometheusRule") }}
{{- $_ := set $fields "spec" dict }}
{{- end }}
{{- $namespace := .object.metadata.namespace }}
---
apiVersion: {{ .object.apiVersion }}
kind: {{ $kind }}
{{ include "deployment-controller.metadata" (dict "root" .root "name" .object.metadata.name "namespace" $namespace "cluster" (empty $namespace) "component" "stub") }}
  {{- with .hooks }}
  annotations:
    helm.sh/hook: {{ . }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
  {{- end }}
{{- range $name, $value := $fields }}
{{ $name }}: {{ toJson $value }}
{{- end }}
{{- end }}
