{{- $name := "deployment-controller-coexist" }}
{{- if eq $name (.Values.priorityClassName | default (include "deployment-controller.defaultPriorityClass" .)) }}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
{{ include "deployment-controller.metadata" (dict "root" . "name" $name "cluster" true) }}
description: Only for deployment-controller, without which the namespaces that it manages neither roll nor scale.
# This is the highest value below the system's classes. It cannot be changed by an upgrade.
value: 1000000000
{{- end }}
