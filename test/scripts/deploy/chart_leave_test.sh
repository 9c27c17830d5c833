#!/usr/bin/env bash
# Tries to take the chart's daemon away while a canary waits at its gate, and then without one. The
# argument is the folder of the programs. It tests the Helm that is first on PATH, if there is one.
#
# A simulated pod runs no program. So the chart's pods stay Pending, and this test runs the daemon and
# the hook's command itself, each with the service account that the chart gives it.

source "$(dirname "${BASH_SOURCE[0]}")/../harness.sh"

binaries=$(realpath "${1:?the folder of deployment-controller and sim-kubelet}")
OPTIONS=(--set={routes,config,tests,admissionPolicy,podDisruptionBudget}.enabled=true
  --set={dashboard,serviceMonitor,prometheusRule}.enabled=true
  --set 'config.namespaces={shop}' --set-file "checks=$ROOT/deploy/checks/http.yaml"
  --set 'notifications.sinks.chat.format=slack,notifications.sinks.chat.urlFile=/etc/sinks/chat')
KINDS=validatingadmissionpolicies,validatingadmissionpolicybindings,flowschemas,priorityclasses,clusterroles
KINDS+=,clusterrolebindings,roles,rolebindings,serviceaccounts,deployments,statefulsets,poddisruptionbudgets
KINDS+=,services,configmaps,secrets,servicemonitors,prometheusrules

release() { helm "$1" release "${@:2}" --namespace delivery; }

# upgrade MODE [HELM_OPTION...]
upgrade() {
  release upgrade "$ROOT/deploy/chart" --install --create-namespace --hide-notes \
    --set "mode=$1,image.repository=localhost/deployment-controller,nodeSelector.pool=none" "${@:2}"
}

# define_kind KIND stands in for a definition of the Prometheus Operator.
define_kind() {
  kubectl create --filename - <<YAML
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ${1,,}s.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: $1, plural: ${1,,}s}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
YAML
}

# kubeconfig_of ACCOUNT writes a kubeconfig beside the administrator's, and prints its path.
kubeconfig_of() {
  local token
  token=$(kubectl --namespace delivery create token "$1")
  kubectl config view --raw --output json |
    jq --arg token "$token" '.users[0].user = {$token}' >"$CERT_DIR/$1.kubeconfig"
  echo "$CERT_DIR/$1.kubeconfig"
}

# Does the kubelet's work for each pod of the hook. The program's output goes to hook.log.
run_hooks() {
  local name account arguments phase
  while read -r name account arguments; do
    phase=Succeeded
    # shellcheck disable=SC2086 # A list of words.
    KUBECONFIG=$(kubeconfig_of "$account") "$binaries/deployment-controller" $arguments &>hook.log || phase=Failed
    kubectl --namespace delivery patch pod "$name" --subresource status \
      --patch "{\"status\": {\"phase\": \"$phase\"}}" >/dev/null
  done < <(kubectl --namespace delivery get pods --watch --output-watch-events --output json \
    --selector app.kubernetes.io/name=deployment-controller-leave 2>/dev/null |
    jq --unbuffered --raw-output 'select(.type == "ADDED").object |
      [.metadata.name, .spec.serviceAccountName, .spec.containers[0].args[]] | join(" ")')
}

start_daemon() {
  "$binaries/deployment-controller" "--kubeconfig=$(kubeconfig_of deployment-controller-daemon)" --mode=coexist \
    --leader-elect=false --metrics-bind-address=0 &>>daemon.log &
  daemon=$!
}

stop_daemon() { kill "$daemon" && wait "$daemon"; }

web() { kubectl --namespace shop "$@" deployment/web; }

hold_a_canary() {
  kubectl --namespace shop set image deployment/web web=localhost/web:2
  web wait --timeout=60s \
    '--for=jsonpath={.status.conditions[?(@.type=="deployment-controller.io/Canary")].reason}=AwaitingPromotion'
}

give_the_canary_up() {
  web rollout undo
  web rollout status --timeout=60s
}

# Prints each object that the release has made, with all that decides what it does.
objects() {
  kubectl get "$KINDS" --all-namespaces --selector app.kubernetes.io/instance=release --output json |
    jq --compact-output '.items[] | [.kind, .metadata.namespace, .metadata.name, .spec, .rules, .subjects]'
}

expect_nothing_left() {
  local left
  left=$(objects | jq --raw-output '.[:3] | join(" ")')
  [[ -z $left ]] || fail "the release has left objects behind: $left"
}

# expect_refused COMMAND... expects the hook to name the canary, and no object to change.
expect_refused() {
  local before
  before=$(objects)
  rm -f hook.log
  expect_refusal deployment-controller-leave "$@"
  expect_contains "$(<hook.log)" "Deployment shop/web is held"
  [[ $(objects) == "$before" ]] || fail "an object has changed in spite of the refusal of: $*"
}

# Revision 1 only watches, and revision 2 has every part.
install_and_hold_a_canary() {
  upgrade shadow
  upgrade coexist "${OPTIONS[@]}"
  start_daemon
  web rollout status --timeout=60s
  hold_a_canary
}

uninstall_once_nothing_is_held() {
  expect_refused release uninstall
  give_the_canary_up
  stop_daemon
  release uninstall
}

uninstall_after_a_refused_upgrade() {
  install_and_hold_a_canary
  expect_refused upgrade shadow
  uninstall_once_nothing_is_held
  expect_nothing_left
}

# Revision 1 cannot know which namespaces a later one binds a role in, so this has only the fixed parts.
uninstall_after_a_refused_rollback() {
  local OPTIONS=(--set={routes,config,tests,admissionPolicy}.enabled=true)
  install_and_hold_a_canary
  expect_refused release rollback 1
  # Helm 3 fails at the first try, because the refused revision does not name the running one's objects.
  release rollback 2 || release rollback 2
  upgrade coexist "${OPTIONS[@]}"
  expect_refused release rollback 1
  uninstall_once_nothing_is_held
  expect_nothing_left
}

uninstall_regardless() {
  install_and_hold_a_canary
  expect_refused release uninstall
  release rollback 2
  expect_refused upgrade manage
  give_the_canary_up
  stop_daemon
  release uninstall --no-hooks
  # Helm never deletes a hook that has failed.
  kubectl --namespace delivery wait job/deployment-controller-leave '--for=jsonpath={.spec.ttlSecondsAfterFinished}=3600'
  expect_nothing_left
}

stubs() { kubectl get "$KINDS" --all-namespaces --selector app.kubernetes.io/component=stub --output json | jq '.items[]'; }

change_modes_while_nothing_is_held() {
  local shadow coexist
  upgrade shadow
  shadow=$(objects)
  upgrade coexist "${OPTIONS[@]}"
  coexist=$(objects)
  # A chart that includes ours may have such an object in the same release.
  kubectl --namespace delivery create secret generic deployment-controller-sinks --from-literal=chat=kept
  kubectl --namespace delivery annotate secret deployment-controller-sinks \
    meta.helm.sh/release-name=release meta.helm.sh/release-namespace=delivery
  upgrade shadow
  kubectl --namespace delivery get secret deployment-controller-sinks --output 'jsonpath={.data.chat}' |
    base64 --decode | grep --quiet kept || fail "the upgrade has taken another chart's Secret"
  [[ $(objects) == "$shadow" ]] || fail "the upgrade has left objects behind: $(stubs)"
  release status >/dev/null
  release rollback 2
  [[ $(objects) == "$coexist" ]] || fail "the rollback has not brought everything back"

  upgrade manage --no-hooks
  [[ -n $(stubs) ]] || fail "only a hook should delete the stubs"
  [[ -z $(stubs | jq '.rules // .subjects // .data // .spec.groups // .spec.maxUnavailable // empty,
    (.spec.replicas // 0 | select(. > 0))') ]] || fail "a stub still does something: $(stubs)"
  eventually kubectl --as system:serviceaccount:kube-system:deployment-controller --as-group system:masters \
    --namespace shop annotate deployment web unfenced=yes --dry-run=server
  upgrade manage
  [[ -z $(stubs) ]] || fail "the next upgrade has left stubs behind"
}

# This one test checks many things, because each start of a cluster takes seconds.
test_helm_waits_for_a_canary_and_then_leaves_nothing() {
  start_local_cluster "$binaries" CONTROLLER_MODE=none
  run_hooks &
  define_kind ServiceMonitor
  define_kind PrometheusRule
  kubectl create namespace shop
  kubectl label namespace shop deployment-controller.io/managed=true
  kubectl --namespace shop create deployment web --image=localhost/web:1 --replicas=2
  kubectl --namespace shop annotate deployment web 'deployment-controller.io/canary=1 manual'

  uninstall_after_a_refused_upgrade
  uninstall_after_a_refused_rollback
  uninstall_regardless
  change_modes_while_nothing_is_held
}

# shellcheck disable=SC2119 # No programs beyond the control plane.
kubernetes::use
helm::use
run_tests
