#!/usr/bin/env bash
# Measures what the fence of coexist mode costs the built-in controller, on a local cluster of its own.
# It takes about ten minutes, and prints Markdown tables. docs/maintainers/benchmarks.md has the method.
#
#   hack/measure-fence.sh        Builds the programs first
#   hack/measure-fence.sh DIR    Uses the deployment-controller in DIR
#
#   PLANS=100   How many plans are held at once.

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"

(($# <= 1)) || log::fatal "usage: [PLANS=N] hack/measure-fence.sh [DIR]"
PLANS=${PLANS:-100}
[[ $PLANS =~ ^[1-9][0-9]*$ ]] || log::fatal "PLANS must be a whole number above 0, not '$PLANS'"

OURS=deployment-controller.io
# The built-in controller's longest wait between two tries is 82 s, so after this it has given up.
QUIET_SECONDS=90
SAMPLES_AT_REST=15

packages::ensure "${PACKAGES_CLUSTER[@]}"
# shellcheck disable=SC2119 # No programs beyond the control plane.
kubernetes::use

CERT_DIR=$(mktemp -d)
API_SECURE_PORT=$(platform::free_port 18443)
export CERT_DIR API_SECURE_PORT LOG_DIR=$ROOT/build/measure-fence
export KUBECONFIG=$CERT_DIR/admin.kubeconfig KUBECACHEDIR=$CERT_DIR/kubectl

clean_up() {
  trap '' INT TERM
  set +e
  [[ ! -f $CERT_DIR/run/order ]] || "$ROOT/hack/local-down-cluster.sh"
  rm -rf "$CERT_DIR"
}
trap clean_up EXIT

# api PATH [CURL_OPTION...] is for what is timed or repeated, since kubectl is slow to start.
api() {
  curl --fail --silent --no-buffer --noproxy '*' --max-time 300 --cacert "$CERT_DIR/ca.crt" \
    --cert "$CERT_DIR/admin.crt" --key "$CERT_DIR/admin.key" "https://127.0.0.1:$API_SECURE_PORT$1" "${@:2}"
}

# Prints how many requests the fence has refused so far.
refusals() {
  api /metrics | awk '/^apiserver_validating_admission_policy_check_total/ &&
    /policy="deployment-controller-fence"/ && /enforcement_action="deny"/ { sum += $NF } END { print sum + 0 }'
}

# Prints the milliseconds that the built-in controller takes to answer an edit outside the fence.
answer_time() {
  local deployments=/apis/apps/v1/namespaces/unfenced/deployments start=${EPOCHREALTIME//[.,]/}
  local generation version
  read -r generation version < <(api "$deployments/probe" --request PATCH \
    --header 'Content-Type: application/merge-patch+json' \
    --data "{\"metadata\": {\"annotations\": {\"edited\": \"$start\"}}}" |
    jq --raw-output '.metadata | "\(.generation) \(.resourceVersion)"')
  # The watch begins at the edit, so it cannot miss the answer. Its curl ends when it next has output.
  jq --null-input --exit-status --argjson generation "$generation" \
    'first(inputs | select(.object.status.observedGeneration >= $generation))' \
    < <(api "$deployments?watch=1&resourceVersion=$version") >/dev/null
  echo $(((${EPOCHREALTIME//[.,]/} - start) / 1000))
}

# delay_row WHEN COMMAND... takes a sample each second until the command succeeds.
delay_row() {
  local before
  before=$(refusals)
  : >"$CERT_DIR/samples"
  while true; do
    answer_time >>"$CERT_DIR/samples"
    if "${@:2}"; then break; fi
    sleep 1
  done
  sort --numeric-sort "$CERT_DIR/samples" | awk -v when="$1" -v refused=$(($(refusals) - before)) '{ ms[NR] = $1 }
    END { printf "| %s | %d | %d ms | %d ms | %d |\n", when, NR, ms[int((NR + 1) / 2)], ms[NR], refused }'
}

has_samples() { (($(wc --lines <"$CERT_DIR/samples") >= $1)); }
time_has_come() { ((SECONDS >= $1)); }

# at_gates NAMESPACE COUNT
at_gates() {
  (($(api "/apis/apps/v1/namespaces/$1/deployments" |
    jq '[.items[].status.conditions[]? | select(.reason == "AwaitingPromotion")] | length') == $2))
}

# Succeeds once no request has been refused for QUIET_SECONDS. It reads the count every 10 s.
counted=-1 counted_at=0 quiet_since=0
has_given_up() {
  local now
  ((SECONDS >= counted_at + 10)) || return 1
  now=$(refusals) counted_at=$SECONDS
  ((now == counted)) || quiet_since=$SECONDS
  counted=$now
  ((SECONDS >= quiet_since + QUIET_SECONDS))
}

# create NAMESPACE COUNT REPLICAS makes the Deployments web-0, web-1 and so on.
create() {
  jq --null-input --argjson count "$2" --argjson replicas "$3" '{apiVersion: "v1", kind: "List", items: [
    range($count) | "web-\(.)" as $name | {apiVersion: "apps/v1", kind: "Deployment", metadata: {name: $name},
      spec: {replicas: $replicas, selector: {matchLabels: {app: $name}},
             template: {metadata: {labels: {app: $name}}, spec: {containers: [{name: "web", image: "web:1"}]}}}}]}' |
    kubectl --namespace "$1" create --filename - >/dev/null
  kubectl --namespace "$1" rollout status deployments --timeout=10m >/dev/null
}

fence_in() { kubectl label namespace "$1" "$OURS/managed=true" >/dev/null; }

# refusals_row WHAT COMMAND...
refusals_row() {
  local before
  before=$(refusals)
  "${@:2}" >/dev/null
  echo "| $1 | $(($(refusals) - before)) |"
}

# roll_to IMAGE. The last refusals come just after the end.
roll_to() {
  kubectl --namespace single set image deployment/web-0 "web=$1"
  kubectl --namespace single rollout status deployment/web-0 --timeout=10m
  sleep 5
}

measure_one_rollout() {
  log::status "Counting the refusals for one Deployment"
  printf '\n| One Deployment of 10 replicas | Refused requests |\n|---|--:|\n'
  refusals_row "A rolling update" roll_to web:2
  kubectl annotate namespace single "$OURS/canary=1 10s, 25% 10s, 50% 10s" >/dev/null
  refusals_row "A plan of three steps, each held for 10 s" roll_to web:3
  refusals_row "30 s at rest" sleep 30
}

# With one replica, the built-in controller would only want to scale down, and it does not retry that.
measure_held_plans() {
  log::status "Holding $PLANS plans"
  printf '\n| An edit outside the fence | Samples | Median | Longest | Refused requests |\n|---|--:|--:|--:|--:|\n'
  delay_row "Before the release" has_samples $SAMPLES_AT_REST
  kubectl annotate namespace crowd "$OURS/canary=25% manual" >/dev/null
  kubectl --namespace crowd set image deployments --all web=web:2 >/dev/null &
  delay_row "While $PLANS plans move to their gates" at_gates crowd "$PLANS"
  wait $!
  delay_row "The first minute at the gates" time_has_come $((SECONDS + 60))
  delay_row "From then until $QUIET_SECONDS s have passed without a refusal" has_given_up
  at_gates crowd "$PLANS" || log::fatal "a plan has left its gate"
}

load=$(cut --delimiter ' ' --fields 1 /proc/loadavg)
CONTROLLER_MODE=coexist ENABLE_DAEMON=true "$ROOT/hack/local-up-cluster.sh" ${1:+-o "$1"} >/dev/null
log::status "Creating the Deployments"
for namespace in single crowd unfenced; do kubectl create namespace $namespace >/dev/null; done
kubectl --namespace unfenced create deployment probe --image=web:1 --replicas=0 >/dev/null
create single 1 10
create crowd "$PLANS" 4
fence_in single
fence_in crowd
sleep 5 # The take-over.

echo "Kubernetes $(api /version | jq --raw-output .gitVersion) on $(nproc) cores, with a load average of $load at the start."
measure_one_rollout
measure_held_plans
