{{- /*
An uninstall deletes what the latest revision names, even if leave-hook.yaml has refused that revision
and an earlier one still runs. So a revision that can be refused must also name what it would take away.
*/}}

{{- /* Every template but the hook's. The first list has those that give a mode its powers. */}}
{{- $core := list "admission-policy" "commands-role" "config-role" "fence" "leader-election" "priority-class" "routes-role" "senders-policy" "tests-role" "workload" }}
{{- $all := concat $core (list "account" "checks" "dashboard" "disruption-budget" "flow-schemas" "notifications" "prometheus-rule" "service" "service-monitor") }}
{{- $kept := include "deployment-controller.objects" (dict "root" . "templates" $all) | fromJson }}

{{- /* The values that turn every part of $core on. */}}
{{- $on := dict "enabled" true }}
{{- $everywhere := dict "enabled" true "namespaces" list }}
{{- $powers := dict "priorityClassName" "" "routes" $on "admissionPolicy" $on "config" $everywhere "tests" $everywhere }}

{{- /*
An upgrade sees what is installed. Its stubs are in the manifest, so that an uninstall without hooks
deletes those objects too. If the upgrade goes through, the stubs replace them, and hooks then delete
the stubs. Without hooks, the next upgrade does.
*/}}
{{- if include "deployment-controller.upgradeLeaves" . }}
{{- $here := .Release.Namespace }}
{{- /* A chart that includes this one has objects in the same release, and those are not ours to delete. */}}
{{- $names := dict }}
{{- $confined := dict "enabled" true "namespaces" (list $here) }}
{{- $extras := dict "checks" "-" "notifications" "-" "dashboard" $on "podDisruptionBudget" $on "prometheusRule" $on "serviceMonitor" $on }}
{{- range list (dict "mode" "manage") (dict "mode" "coexist") (dict "mode" "coexist" "config" $confined "tests" $confined) }}
{{- $values := mergeOverwrite (deepCopy $powers) $extras . }}
{{- range include "deployment-controller.objects" (dict "root" $ "templates" $all "values" $values) | fromJson }}
{{- $_ := set $names (print .kind "/" .metadata.name) true }}
{{- end }}
{{- end }}
{{- $searches := list
      (list "admissionregistration.k8s.io/v1" "" "ValidatingAdmissionPolicy" "ValidatingAdmissionPolicyBinding")
      (list "rbac.authorization.k8s.io/v1" "" "ClusterRole" "ClusterRoleBinding" "Role" "RoleBinding")
      (list "scheduling.k8s.io/v1" "" "PriorityClass")
      (list "apps/v1" $here "Deployment" "StatefulSet")
      (list "policy/v1" $here "PodDisruptionBudget")
      (list "v1" $here "ConfigMap" "Secret") }}
{{- range list "PrometheusRule" "ServiceMonitor" }}
{{- if $.Capabilities.APIVersions.Has (print "monitoring.coreos.com/v1/" .) }}
{{- $searches = append $searches (list "monitoring.coreos.com/v1" $here .) }}
{{- end }}
{{- end }}
{{- range $search := $searches }}
{{- range $kind := slice $search 2 }}
{{- range $object := (lookup (first $search) $kind (index $search 1) "").items }}
{{- $owner := dig "metadata" "annotations" dict $object }}
{{- $isOurs := and (eq (get $owner "meta.helm.sh/release-name") $.Release.Name) (eq (get $owner "meta.helm.sh/release-namespace") $here) }}
{{- if and $isOurs (hasKey $names (print $kind "/" $object.metadata.name)) (not (hasKey $kept (include "deployment-controller.key" $object))) }}
{{- include "deployment-controller.stub" (dict "root" $ "object" $object) }}
{{- include "deployment-controller.stub" (dict "root" $ "object" $object "hooks" "post-upgrade,post-rollback") }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- /*
A rollback copies a revision that cannot have seen what came after it. So hooks delete whatever a mode
that manages may have added. Tools that use `helm template` find no Namespace, and need none of this.
*/}}
{{- if and (has .Values.mode (list "observe" "shadow")) (lookup "v1" "Namespace" "" "kube-system") }}
{{- $added := dict }}
{{- range $mode := list "manage" "coexist" }}
{{- $values := set (deepCopy $powers) "mode" $mode }}
{{- $added = merge $added (include "deployment-controller.objects" (dict "root" $ "templates" $core "values" $values) | fromJson) }}
{{- end }}
{{- range $key, $object := $added }}
{{- if not (hasKey $kept $key) }}
{{- include "deployment-controller.stub" (dict "root" $ "object" $object "hooks" "post-delete") }}
{{- end }}
{{- end }}
{{- end }}
