{{- $writes := ne .Values.mode "shadow" }}
{{- $manages := has .Values.mode (list "manage" "coexist") }}
# kube-system/deployment-controller is the built-in controller's account, which the fence refuses.
apiVersion: v1
kind: ServiceAccount
{{ include "deployment-controller.metadata" (dict "root" . "name" "deployment-controller-daemon" "component" "rbac") }}
  {{- with .Values.serviceAccountAnnotations }}
  annotations: {{ toJson . }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "deployment-controller.metadata" (dict "root" . "cluster" true "component" "rbac") }}
rules:
  {{- if $writes }}
  # The patch is for rollbacks, such as "on-failure: undo".
  - {apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, patch]}
  {{- end }}
  {{- if $manages }}
  - {apiGroups: [apps], resources: [deployments/status, replicasets/status], verbs: [patch]}
  # Some clusters ask for this before a ReplicaSet may block the deletion of its owner.
  - {apiGroups: [apps], resources: [deployments/finalizers], verbs: [update]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [get, list, watch, create, patch, delete]}
  {{- else if $writes }}
  - {apiGroups: [apps], resources: [deployments/status], verbs: [patch]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [get, list, watch]}
  {{- else }}
  - {apiGroups: [apps], resources: [deployments, replicasets], verbs: [get, list, watch]}
  {{- end }}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  # Some causes of a stall show only in the Events of a pod. All else works without "list".
  - {apiGroups: [""], resources: [events], verbs: [{{ if $writes }}create, patch, {{ end }}list]}
  # A Namespace may hold defaults for its Deployments. All else works without this.
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch]}
  {{- if eq .Values.mode "coexist" }}
  # The daemon manages a namespace only while it can see that the fence is up.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    resourceNames: [deployment-controller-fence]
    verbs: [get, list, watch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "deployment-controller.metadata" (dict "root" . "cluster" true "component" "rbac") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: deployment-controller}
subjects:
  - {kind: ServiceAccount, name: deployment-controller-daemon, namespace: {{ .Release.Namespace | quote }}}
