{{- with .Values.notifications }}
apiVersion: v1
{{- /* The file may hold a sink's URL, which is a secret. */}}
kind: Secret
{{ include "deployment-controller.metadata" (dict "root" $ "name" "deployment-controller-notifications") }}
data:
  notifications.yaml: {{ kindIs "string" . | ternary . (toYaml .) | b64enc | quote }}
{{- end }}
