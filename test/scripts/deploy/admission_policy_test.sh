#!/usr/bin/env bash
# Holds the chart's admission policy and the real daemon to the same verdicts, those of
# annotations.json. The argument is the folder of the programs.

source "$(dirname "${BASH_SOURCE[0]}")/../harness.sh"

binaries=$(realpath "${1:?the folder of deployment-controller and sim-kubelet}")
OURS=deployment-controller.io
LONGEST_NAME=the_longest_name_of_a_parameter_

# Prints a list of Deployments, valid-N or invalid-N. It adds plans and checks at and beyond the limits,
# and every record that the daemon's source names. The pods use each ConfigMap that a valid case names.
deployments() {
  grep --only-matching "\"$OURS/[a-z-]*\"" "$ROOT/pkg/rollout/records/annotations.h" >records
  grep kHeldMark "$ROOT/pkg/apps/fence.h" | grep --only-matching "\"$OURS/[a-z-]*\"" >>records
  jq --arg verdict "$1" --arg ours "$OURS/" --arg longest "$LONGEST_NAME" --slurpfile records records '
    def padded($bytes): . + " " * ($bytes - length);
    def wide($more): "wide(a=1 b=2 c=3 d=4 e=5 f=6 g=7 \($more)) < 1m30s,";
    .valid += [["canary", (("99.9000000% 1.5d" + "1s" * 32 + ",") * 50 | padded(4096))],
               ["checks", (wide("\($longest)=\("v" * 18)") * 20 | padded(2048))],
               ["checks", wide("\($longest)=\("aZ09_:.-" * 16)")]] |
    .invalid += ([wide("\($longest)=8") * 21, (wide("\($longest)=8") | padded(2049)), wide("\($longest)=8 i=9"),
                  wide("\($longest)x=8"), wide("\($longest)=\("v" * 129)"), wide("h=8 " * 490)] | map(["checks", .])) |
    .valid += [["canary", "1 1s," * 50], ["canary", "1 1s" + " " * 4092], ($records[] | [ltrimstr($ours), "web-1/x"])] |
    .invalid += [["canary", "1 1s," * 51], ["canary", "1 1s" + " " * 4093], ["route", "httproute/a," * 9]] |
    .valid += [["config", "a" * 253], ["group", "a" * 63]] |
    .invalid += [["config", "a" * 254], ["group", "a" * 64]] |
    .valid += [["canary", "1 job/" + "a" * 52], ["testers", "a" * 256 + ": " + "b" * 4096 + " "], ["notify", "a" * 63]] |
    .invalid += [["canary", "1 job/" + "a" * 53], ["testers", "a" * 257 + ":b"], ["testers", "a:" + "b" * 4097],
                 ["notify", "a" * 64]] |
    {apiVersion: "v1", kind: "List", items: [.[$verdict] | to_entries[] | "\($verdict)-\(.key)" as $name | {
      apiVersion: "apps/v1", kind: "Deployment",
      metadata: {name: $name, annotations: ({($ours + .value[0]): .value[1]} +
        if .value[0] | IN("checks", "group", "route", "testers") then {($ours + "canary"): "1 manual"} else {} end +
        if .value[0] == "testers" then {($ours + "route"): "httproute/shop"} else {} end)},
      spec: {replicas: 0, selector: {matchLabels: {app: $name}},
             template: {metadata: {labels: {app: $name}}, spec: {containers: [{name: "web", image: "web:1",
               envFrom: [("settings", "flags.v2", "0", "a" * 253) | {configMapRef: {name: ., optional: true}}]}]}}}}]}' \
    "$ROOT/test/scripts/deploy/annotations.json"
}

# A preview without a route, and a route or a CronJob that is missing, are well formed. So those
# Warnings are none of the policy's business.
warned_of_just_the_invalid() {
  kubectl get events --field-selector type=Warning --output json |
    jq --exit-status --slurpfile invalid invalid.json \
      '(.items | map(select(.message | test("needs a (route|CronJob)|does not exist|needs the role") | not).involvedObject.name) | unique) ==
        ($invalid[0].items | map(.metadata.name) | sort)'
}

annotate() { kubectl annotate --overwrite "$1" "$OURS/$2" "${@:3}"; }

is_enforced() { ! annotate namespace/default canery=x --dry-run=server; }

check_the_daemon() {
  kubectl create --filename valid.json --filename invalid.json >/dev/null
  kubectl wait deployments --all --for=condition=Available --timeout=2m >/dev/null
  eventually warned_of_just_the_invalid
}

check_new_objects() {
  local admitted
  kubectl create namespace new
  kubectl --namespace new create --dry-run=server --filename valid.json >/dev/null
  admitted=$(kubectl --namespace new create --dry-run=server --filename invalid.json 2>refusals) || true
  [[ -z $admitted ]] || fail "the policy let these through: $admitted"
  expect_contains "$(<refusals)" "the annotation $OURS/canery is unknown; valid keys end in canary,"
  expect_contains "$(<refusals)" 'has the step "25% 10", but'
  expect_contains "$(<refusals)" 'has the check "latency < 300msec", but a check is a name'
  expect_contains "$(<refusals)" 'has the check "latency < 500m", but its limit reads as a Kubernetes quantity'
  expect_contains "$(<refusals)" 'has the check "ratio(bad=a, total=b, BAD =c) < 1%", but a check has at most 8 parameters'
  expect_contains "$(<refusals)" 'config is empty, but must be all, none, or the names of ConfigMaps'
  expect_contains "$(<refusals)" 'config has "configmap/settings", which no ConfigMap can be called'
  expect_contains "$(<refusals)" 'group is "shop api", but a group has one name'
  expect_contains "$(<refusals)" 'has the step "1 job/smoke_test", but'
  expect_contains "$(<refusals)" 'testers must be none, or one header with one value'
  expect_contains "$(<refusals)" 'notify must be none, or the names of 1 to 10 sinks'
  expect_contains "$(<refusals)" 'notify has "#chat", which no sink can be called'
  [[ $(<refusals) != *"cost "* ]] || fail "an expression is too costly: $(grep 'cost ' refusals)"
}

check_edits() {
  kubectl set image deployment/invalid-0 web=web:2
  annotate deployment/invalid-0 on-failure=undo
  expect_refusal "is unknown" annotate deployment/invalid-0 canery=other
  annotate deployment/invalid-0 canery-

  annotate namespace/new "canary=10% manual"
  expect_refusal 'has the step "10%"' annotate namespace/new canary=10%
  expect_refusal "is unknown" annotate namespace/new route=httproute/shop
  annotate namespace/new config=all
  expect_refusal 'config has "my_settings"' annotate namespace/new config=my_settings
  expect_refusal "is unknown" annotate namespace/new group=shop
  annotate namespace/new "testers=x-canary: yes" "$OURS/notify=chat"
  expect_refusal "one header" annotate namespace/new testers=yes
  expect_refusal "is unknown" annotate namespace/new history=web-1/x
}

# The undo copies the records of a real canary to the Deployment.
check_undo() {
  kubectl create configmap settings --from-literal=COLOUR=red
  kubectl create deployment web --image=web:1 --replicas=2
  kubectl set env deployment/web --from=configmap/settings
  annotate deployment/web "canary=1 0s" "$OURS/on-failure=restore" "$OURS/config=all"
  for image in web:1 web:2 web:3; do
    kubectl set image deployment/web "web=$image"
    kubectl rollout status deployment/web --timeout=2m >/dev/null
  done
  kubectl rollout undo deployment/web
  expect_contains "$(kubectl get deployment web --output 'jsonpath={.metadata.annotations}')" "$OURS/history"
  kubectl rollout status deployment/web --timeout=2m >/dev/null
}

# The file has each sink that a valid case names. They all lead to a server of this test.
write_sinks() {
  local name
  serve .
  echo "sinks:" >sinks.yaml
  for name in chat Audit_2.eu-1 {0..9} "$(printf 'a%.0s' {1..63})"; do
    echo "  '$name': {format: slack, url: 'http://127.0.0.1:$PORT/'}" >>sinks.yaml
  done
}

# It runs in coexist mode, so that the local cluster's fence is tested too.
test_the_policy_and_the_daemon_agree() {
  cp "$ROOT/deploy/checks/http.yaml" checks.yaml
  cat >>checks.yaml <<YAML
  wide:
    parameters: [a, b, c, d, e, f, g, $LONGEST_NAME]
    value: sum(up{namespace="\$namespace", pod=~"\$pods", job="\$a \$b \$c \$d \$e \$f \$g \$$LONGEST_NAME"})
YAML
  write_sinks
  start_local_cluster "$binaries" CONTROLLER_MODE=coexist \
    "CONTROLLER_FLAGS=--kube-api-qps=0 --checks-file=$PWD/checks.yaml --notifications-file=$PWD/sinks.yaml"
  kubectl label namespace default "$OURS/managed=true"
  deployments valid >valid.json
  deployments invalid >invalid.json
  check_the_daemon

  helm template "$ROOT/deploy/chart" --set mode=coexist,image.repository=image,admissionPolicy.enabled=true \
    --show-only templates/admission-policy.yaml | kubectl apply --filename -
  eventually is_enforced
  check_new_objects
  check_edits
  check_undo
  expect_contains "$(kubectl get replicasets --selector app=web --show-managed-fields --output yaml)" \
    "manager: deployment-controller"
}

run_tests
