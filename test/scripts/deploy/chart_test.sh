#!/usr/bin/env bash
# Checks what the Helm chart renders, without a cluster. The argument is the project's version.

source "$(dirname "${BASH_SOURCE[0]}")/../harness.sh"

version=${1:?the version of the project}

# render MODE [HELM_OPTION...]
render() {
  helm template release "$ROOT/deploy/chart" --namespace kube-system --set "mode=$1" \
    --set image.repository=localhost/deployment-controller "${@:2}"
}

to_json() { kubectl patch --local --filename - --type merge --patch '{}' --output json; }

# Drops the labels that only Helm sets, and the namespace that Kustomize gives the fence by mistake.
comparable() {
  to_json | jq --slurp --sort-keys '
    map(del(.metadata.labels["app.kubernetes.io/instance", "app.kubernetes.io/managed-by"]) |
        if .kind | startswith("Validating") then del(.metadata.namespace) else . end) |
    sort_by(.kind, .metadata.name)'
}

kustomize() {
  local folder
  for folder in "$@"; do
    kubectl kustomize "$ROOT/deploy/$folder"
    echo ---
  done
}

# expect_same_as "FOLDER..." MODE [HELM_OPTION...]
expect_same_as() {
  # shellcheck disable=SC2086 # A list of folders.
  kustomize $1 | comparable >kustomize.json
  render "${@:2}" --no-hooks | comparable >chart.json
  diff --unified kustomize.json chart.json || fail "the chart differs from these folders: $1"
}

# field KIND FILTER prints a field of the objects of that kind on standard input.
field() { to_json | jq --raw-output --compact-output "select(.kind == \"$1\") | $2"; }

test_the_chart_and_the_kustomize_folders_agree() {
  expect_same_as "manage commands" manage
  expect_same_as "coexist commands" coexist
  expect_same_as "coexist commands routes" coexist --set routes.enabled=true
  expect_same_as "manage commands config" manage --set config.enabled=true
  expect_same_as "coexist commands tests" coexist --set tests.enabled=true
  expect_same_as observe observe --set config.enabled=true,tests.enabled=true
  expect_same_as "shadow monitoring" shadow --set serviceMonitor.enabled=true,serviceMonitor.labels.release=null
}

test_it_has_this_version_and_passes_the_lint() {
  expect_contains "$(helm show chart "$ROOT/deploy/chart")" $'\nversion: '"$version"
  helm lint --strict "$ROOT/deploy/chart" --set mode=coexist,image.repository=image \
    --set={config,tests,podDisruptionBudget,admissionPolicy,serviceMonitor,prometheusRule,dashboard}.enabled=true
}

test_a_missing_or_mistyped_value_is_named() {
  expect_refusal mode helm template "$ROOT/deploy/chart" --set image.repository=image
  expect_refusal repository helm template "$ROOT/deploy/chart" --set mode=observe
  expect_refusal coexist render co-exist
  expect_refusal serviceMonitors render observe --set serviceMonitors.enabled=true
  expect_refusal loggingFormat render observe --set loggingFormat=xml
}

test_the_roles_for_config_and_tests_can_be_bound_in_single_namespaces() {
  local role ours
  for role in config tests; do
    ours="select(.metadata.name == \"deployment-controller-$role\")"
    render coexist --set "$role.enabled=true" --set-json "$role"'.namespaces=["shop", "2024"]' >chart.yaml
    [[ $(field RoleBinding "$ours | [.metadata.namespace, .subjects[].namespace]" <chart.yaml) == \
      '["shop","kube-system"]'$'\n''["2024","kube-system"]' ]] || fail "each namespace must have one binding"
    [[ -z $(field ClusterRoleBinding "$ours" <chart.yaml) ]] || fail "the role is also bound for the cluster"
    [[ $(field ClusterRole "$ours" <chart.yaml | comparable) == "$(kustomize "$role/role" | comparable)" ]] ||
      fail "the role differs from deploy/$role/role"

    # An empty name, as from an unset variable, must not grant the rights everywhere.
    expect_refusal namespaces render coexist --set "$role.enabled=true" --set-json "$role"'.namespaces=[""]'
    expect_refusal namespaces render coexist --set "$role.enabled=true,$role.namespaces=shop"
  done
}

test_only_a_mode_that_manages_checks_before_an_uninstall() {
  local mode
  for mode in manage coexist; do
    [[ $(render "$mode" | field Job '[.metadata.annotations["helm.sh/hook"], .spec.template.spec.containers[0].args]') == \
      '["pre-delete",["preflight","--leave"]]' ]] || fail "$mode mode lacks the check"
  done
  for mode in observe shadow; do
    [[ $(render "$mode") != *helm.sh/hook* ]] || fail "$mode mode has a hook"
  done
}

test_values_reach_the_pod() {
  render manage --set image.tag=edge,loggingFormat=json,priorityClassName=high \
    --set-json 'extraArgs=["--vmodule=a=1,b: #2"],tolerations=[{"key": "gpu"}],imagePullSecrets=[{"name": "pull"}]' |
    field StatefulSet .spec.template.spec >pod.json
  jq --exit-status '.containers[0].image == "localhost/deployment-controller:edge" and
    .containers[0].args[-2:] == ["--logging-format=json", "--vmodule=a=1,b: #2"] and
    (.tolerations | map(.key)[:2]) == ["gpu", "CriticalAddonsOnly"] and
    .imagePullSecrets == [{name: "pull"}] and .priorityClassName == "high"' pod.json >/dev/null ||
    fail "a value is missing from: $(<pod.json)"
}

test_the_checks_file_arrives_as_text_or_as_values() {
  local example=$ROOT/deploy/checks/http.yaml
  render manage --set-file "checks=$example" --set checksSecret=prometheus >chart.yaml
  [[ $(field ConfigMap '.data["checks.yaml"]' <chart.yaml) == "$(<"$example")" ]] || fail "the text has changed"
  field StatefulSet .spec.template.spec <chart.yaml >pod.json
  jq --exit-status '.dnsPolicy == "ClusterFirst" and
    .containers[0].args[-1] == "--checks-file=/etc/checks/checks.yaml" and
    (.containers[0].volumeMounts | map([.name, .mountPath])) ==
      [["checks", "/etc/checks"], ["checks-secret", "/etc/checks-secret"]] and
    (.volumes | map(.configMap.name // .secret.secretName)) == ["deployment-controller-checks", "prometheus"]' \
    pod.json >/dev/null || fail "the file does not reach the daemon: $(<pod.json)"

  { echo checks: && sed 's/^/  /' "$example"; } >values.yaml
  expect_contains "$(render coexist --values values.yaml | field ConfigMap '.data["checks.yaml"]')" \
    $'prometheus:\n  url: http://prometheus-operated.monitoring:9090'
  expect_refusal prometheus render coexist --set checks.error-rate.value=up
}

test_the_notifications_file_arrives_in_a_secret() {
  echo 'sinks: {chat: {format: slack, url: "https://chat.test/hook"}}' >sinks.yaml
  render manage --set-file notifications=sinks.yaml --set notificationsSecret=hooks >chart.yaml
  [[ $(field Secret '.data["notifications.yaml"] | @base64d' <chart.yaml) == "$(<sinks.yaml)" ]] || fail "the text has changed"
  field StatefulSet .spec.template.spec <chart.yaml >pod.json
  jq --exit-status '.dnsPolicy == "ClusterFirst" and
    .containers[0].args[-1] == "--notifications-file=/etc/notifications/notifications.yaml" and
    (.containers[0].volumeMounts | map([.name, .mountPath])) ==
      [["notifications", "/etc/notifications"], ["notifications-secret", "/etc/sinks"]] and
    (.volumes | map(.secret.secretName)) == ["deployment-controller-notifications", "hooks"]' \
    pod.json >/dev/null || fail "the file does not reach the daemon: $(<pod.json)"

  local chat=notifications.sinks.chat
  expect_contains "$(render coexist --set "$chat.format=slack,$chat.urlFile=/etc/sinks/chat" |
    field Secret '.data["notifications.yaml"] | @base64d')" $'sinks:\n  chat:\n    format: slack'
  expect_refusal format render coexist --set "$chat.format=irc,$chat.urlFile=a"
  expect_refusal url render coexist --set "$chat.format=slack"
}

write_sidecar_values() {
  cat >values.yaml <<'YAML'
sidecars:
  - {name: signer, image: "signer:1", args: ["--port=127.0.0.1:8005"], volumeMounts: [{name: key, mountPath: /key}]}
extraEnv:
  - {name: NO_PROXY, value: "127.0.0.1, a: #b"}
  - {name: TOKEN, valueFrom: {secretKeyRef: {name: proxy, key: token}}}
extraVolumes: [{name: key, secret: {secretName: key}}]
extraVolumeMounts: [{name: key, mountPath: /etc/key}]
podLabels: {azure.workload.identity/use: "true"}
podAnnotations: {example.com/port: "8005"}
serviceAccountAnnotations: {example.com/role: reader}
YAML
}

test_a_sidecar_and_what_it_needs_reach_only_the_daemons_pod() {
  write_sidecar_values
  render manage --values values.yaml --set-file "checks=$ROOT/deploy/checks/http.yaml" >chart.yaml
  field StatefulSet .spec.template <chart.yaml >pod.json
  jq --exit-status '.metadata == {annotations: {"example.com/port": "8005"},
      labels: {"app.kubernetes.io/name": "deployment-controller", "azure.workload.identity/use": "true"}} and
    (.spec.containers | map(.name)) == ["controller", "signer"] and
    .spec.containers[1].args == ["--port=127.0.0.1:8005"] and
    (.spec.containers[0].env | map(.value // .name)) == ["POD_NAMESPACE", "127.0.0.1, a: #b", "TOKEN"] and
    (.spec.containers[0].volumeMounts | map(.mountPath)) == ["/etc/checks", "/etc/key"] and
    (.spec.volumes | map(.name)) == ["checks", "key"]' pod.json >/dev/null ||
    fail "a value is missing from: $(<pod.json)"
  [[ $(field ServiceAccount 'select(.metadata.annotations["example.com/role"]).metadata.name' <chart.yaml) == \
    deployment-controller-daemon ]] || fail "the annotation must be on the daemon's account alone"
  [[ $(field Job . <chart.yaml) == "$(render manage | field Job .)" ]] || fail "the hook has changed"
}

# Shadow mode without checks has no variables and no volumes of its own.
test_a_sidecar_needs_neither_checks_nor_a_lease() {
  write_sidecar_values
  render shadow --values values.yaml | field Deployment .spec.template.spec >pod.json
  jq --exit-status '.dnsPolicy == "ClusterFirst" and (.volumes | map(.name)) == ["key"] and
    (.containers[0] | [.env[].name, .volumeMounts[].name]) == ["NO_PROXY", "TOKEN", "key"]' pod.json >/dev/null ||
    fail "a value is missing from: $(<pod.json)"
}

test_a_mistake_in_a_sidecars_values_is_named() {
  expect_refusal image render observe --set 'sidecars[0].name=signer'
  expect_refusal extraEnv render observe --set 'extraEnv[0].name=PORT,extraEnv[0].value=8005'
  expect_refusal mountPath render observe --set 'extraVolumeMounts[0].name=key'
  expect_refusal podLabels render observe --set podLabels.use=true
  expect_refusal podLabels render observe --set-json 'podLabels={"app.kubernetes.io/name": "other"}'
}

test_the_rules_are_valid_and_link_to_the_given_runbook() {
  render observe --set prometheusRule.enabled=true,prometheusRule.runbookUrl=https://wiki.example.com/runbook >chart.yaml
  field PrometheusRule .spec <chart.yaml >rules.json
  promtool check rules rules.json >/dev/null
  expect_contains "$(<rules.json)" '"https://wiki.example.com/runbook#deploymentstalled"'
  expect_contains "$(field PrometheusRule .metadata.labels.release <chart.yaml)" kube-prometheus-stack
}

test_the_dashboard_arrives_whole() {
  render observe --set dashboard.enabled=true |
    field ConfigMap 'select(.metadata.labels.grafana_dashboard == "1") | .data[] | fromjson' >dashboard.json
  jq --compact-output . "$ROOT/deploy/monitoring/dashboard.json" | cmp - dashboard.json
}

run_tests
