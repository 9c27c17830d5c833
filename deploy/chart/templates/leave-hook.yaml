{{- $manages := has .Values.mode (list "manage" "coexist") }}
{{- /* An uninstall takes its hooks from the latest revision, even if that one was refused. So every mode has this one. */}}
{{- $hooks := list "pre-delete" }}
{{- /* A rollback runs the hooks of the revision to which it returns. Between revisions that manage, it must not wait for a canary. */}}
{{- if not $manages }}
{{- $hooks = append $hooks "pre-rollback" }}
{{- end }}
{{- /* To `helm template`, everything is an install. Argo CD then runs this hook before each sync. */}}
{{- if or (include "deployment-controller.upgradeLeaves" .) (and .Release.IsInstall (not $manages)) }}
{{- $hooks = append $hooks "pre-upgrade" }}
{{- end }}

{{- $object := dict "root" . "name" "deployment-controller-leave" "component" "leave" }}
{{- $rights := dict "helm.sh/hook" (join "," $hooks) "helm.sh/hook-weight" "-1" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
# Runs `preflight --leave` before the built-in controller gets what the daemon manages.
apiVersion: v1
kind: ServiceAccount
{{ include "deployment-controller.metadata" $object }}
  annotations: {{ toJson $rights }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "deployment-controller.metadata" (merge (dict "cluster" true) $object) }}
  annotations: {{ toJson $rights }}
rules:
  - {apiGroups: [apps], resources: [deployments, replicasets], verbs: [list]}
  - {apiGroups: [""], resources: [namespaces, services], verbs: [list]}
  - {apiGroups: [gateway.networking.k8s.io], resources: [httproutes, grpcroutes], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "deployment-controller.metadata" (merge (dict "cluster" true) $object) }}
  annotations: {{ toJson $rights }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: deployment-controller-leave}
subjects:
  - {kind: ServiceAccount, name: deployment-controller-leave, namespace: {{ .Release.Namespace | quote }}}
---
# A Job that fails stays for an hour, so that its log can be read.
apiVersion: batch/v1
kind: Job
{{ include "deployment-controller.metadata" $object }}
  annotations:
    helm.sh/hook: {{ join "," $hooks }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      # The daemon's Service and its disruption budget must not select this pod.
      labels: {app.kubernetes.io/name: deployment-controller-leave}
    spec:
      restartPolicy: Never
      serviceAccountName: deployment-controller-leave
      enableServiceLinks: false
      dnsPolicy: Default
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations: {{ toJson . }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: preflight
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          args: [preflight, --leave]
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
