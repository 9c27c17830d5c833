#!/usr/bin/env bash
# Releases real containers under steady requests: over HTTP and gRPC through a real Traefik, and to
# their Service through the real kube-proxy. It runs a weighted canary, an abort, and blue-green by
# the routes and by the Service alone. It counts the requests that fail, and passes only with none.
# Needs root.
#
#   hack/test-traffic.sh        With the release build
#   hack/test-traffic.sh DIR    With the deployment-controller in DIR

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"

(($# <= 1)) || log::fatal "usage: hack/test-traffic.sh [DIR]"
((EUID == 0)) || log::fatal "a real node needs root"

packages::ensure "${PACKAGES_BUILD[@]}" "${PACKAGES_CLUSTER[@]}"
kubernetes::use kubelet kube-proxy
traefik::use
traefik::use_grpcurl
(($#)) || build::targets release deployment-controller
binaries=${1:-$ROOT/build/release/bin}

source "$ROOT/hack/lib/real-node-test.sh"
real_node_test::prepare test-traffic 19443

# These are in the cluster's own network.
GATEWAY=127.0.0.1:8000
GRPC_GATEWAY=127.0.0.1:8001
# A pod answers with its version, and curl adds the status: "v1 200".
ASK=(curl --silent --noproxy '*' --max-time 5 --write-out ' %{http_code}\n')

give() { "$binaries/deployment-controller" "$@"; }

users_specs() { kubectl get httproute/web grpcroute/web service/web --output 'jsonpath={.items[*].spec}'; }

# Makes COUNT gRPC calls, and prints each result as ASK does.
call() {
  local left answer
  for ((left = $1; left > 0; --left)); do
    if answer=$(grpcurl -plaintext -max-time 5 -format text -import-path "$ROOT/hack/node" -proto members.proto \
      "$GRPC_GATEWAY" etcdserverpb.Cluster/MemberList 2>&1 </dev/null) && [[ $answer =~ name:\ *\"(v[0-9])\" ]]; then
      echo "${BASH_REMATCH[1]} 200"
    else
      echo "${answer//$'\n'/ }"
    fi
    sleep "${2:-0}"
  done
}

# beside_stream NAME COMMAND... prints the command's answers with those of that stream in the same
# time. Traefik deals both out in one rotation, so either alone would be only a random sample of it.
beside_stream() {
  local earlier
  earlier=$(wc --lines <"$LOG_DIR/$1.log")
  "${@:2}"
  tail --lines "+$((earlier + 1))" "$LOG_DIR/$1.log"
}
export -f call beside_stream
export ROOT GRPC_GATEWAY LOG_DIR

answers_calls() { [[ $("${IN_NETWORK[@]}" bash -c 'call 1') == "v1 200" ]]; }

start_cluster() {
  local crds=$ROOT/test/support/cluster/gateway-crds.yaml
  CONTAINER_RUNTIME=containerd ENABLE_DAEMON=true CONTROLLER_FLAGS="--route-drain-time=3s -v=2" \
    "$ROOT/hack/local-up-cluster.sh" -o "$binaries" >/dev/null
  node::join_network
  kubectl apply --kustomize "$ROOT/deploy/routes"
  kubectl apply --filename "$crds" >/dev/null
  kubectl wait --for=condition=Established --filename "$crds" >/dev/null
  process::start traefik "${IN_NETWORK[@]}" traefik --providers.kubernetesgateway \
    "--entrypoints.web.address=$GATEWAY" "--entrypoints.grpc.address=$GRPC_GATEWAY" \
    --global.checknewversion=false --global.sendanonymoususage=false
}

start_requests() {
  sed "s|\$ETCD|$(realpath "$(command -v etcd)")|" "$ROOT/hack/node/routed-web.yaml" | kubectl apply --filename -
  kubectl rollout status deployment/web --timeout=120s
  process::await traefik cluster::probe "http://$GATEWAY/"
  process::await traefik answers_calls
  written=$(users_specs)
  service=$(kubectl get service/web --output 'jsonpath={.spec.clusterIP}')
  process::await kube-proxy cluster::probe "http://$service/"
  process::start calls "${IN_NETWORK[@]}" bash -c 'call 10000000 0.1'
  process::start callers "${IN_NETWORK[@]}" "${ASK[@]}" --no-buffer --rate 20/s "http://$service/?[1-10000000]"
  process::start requests "${IN_NETWORK[@]}" "${ASK[@]}" --no-buffer --rate 50/s "http://$GATEWAY/?[1-10000000]"
}

# release VERSION PLAN MAX_SURGE
release() {
  log::status "Releasing $1 with the plan \"$2\""
  kubectl annotate --overwrite deployment/web "deployment-controller.io/canary=$2"
  kubectl patch deployment/web --patch "{\"spec\": {\"strategy\": {\"rollingUpdate\": {\"maxSurge\": \"$3\"}}}}"
  kubectl set env deployment/web "VERSION=$1"
}

await_gate() {
  kubectl wait deployment/web --timeout=300s \
    '--for=jsonpath={.status.conditions[?(@.type=="deployment-controller.io/Canary")].reason}=AwaitingPromotion'
}

# expect_share WAY VERSION PERCENT COMMAND... counts that version among the command's answers.
expect_share() {
  local count all share
  read -r count all < <("${IN_NETWORK[@]}" "${@:4}" | awk -v "version=$2" '$1 == version { ++count } END { print count + 0, NR }')
  ((all > 0)) || log::fatal "no request $1 got an answer"
  share=$(((100 * count + all / 2) / all))
  log::status "$2 gets $share% of $all requests $1"
  ((share >= $3 - 4 && share <= $3 + 4 && ($3 % 100 != 0 || 100 * count == $3 * all))) || log::fatal "it should get $3%"
}

expect_inside() { expect_share "to the Service" "$1" "$2" "${ASK[@]}" "http://$service/?[1-200]"; }

# expect_gate VERSION PERCENT waits for the next gate, and measures that version's share there.
expect_gate() {
  await_gate
  expect_share "over HTTP" "$1" "$2" bash -c 'beside_stream requests "$@"' - "${ASK[@]}" "http://$GATEWAY/?[1-500]"
  expect_share "over gRPC" "$1" "$2" bash -c 'beside_stream calls call 300'
}

expect_route_back() {
  START_TIMEOUT=300 process::await deployment-controller has_only_the_users_service
  [[ $(users_specs) == "$written" ]] || log::fatal "the routes or the Service are not as they were written: $(users_specs)"
}

has_only_the_users_service() { [[ $(kubectl get services --output name | grep --count /web) == 1 ]]; }

# count_failures NAME stops that stream of requests, and judges its log.
count_failures() {
  local all failed
  process::stop "$1"
  # The last line may have been cut short.
  all=$(head --lines -1 "$LOG_DIR/$1.log" | tee "$LOG_DIR/answers.log" | wc --lines)
  failed=$(grep --count --invert-match --line-regexp 'v[0-9] 200' "$LOG_DIR/answers.log" || true)
  sort "$LOG_DIR/answers.log" | uniq --count
  log::status "$failed of $all $1 failed"
  ((all > 0 && failed == 0)) || log::fatal "no request may fail"
}

start_cluster
start_requests

release v2 "10% manual, 60% manual" 25%
expect_gate v2 10
give explain web
give promote web
expect_gate v2 60
give promote web
give explain web --watch --timeout=3m
expect_route_back

release v3 "preview manual, 100% manual" 100%
expect_gate v3 0
expect_inside v3 0
give promote web
expect_gate v3 100
give promote web
give explain web --watch --timeout=3m
expect_route_back

release v4 "75% manual" 25%
expect_gate v4 75
give abort web
expect_route_back

kubectl annotate --overwrite deployment/web deployment-controller.io/route=service/web
release v5 "preview manual, 100% manual" 100%
await_gate
expect_inside v5 0
give promote web
await_gate
expect_inside v5 100
give abort web
expect_route_back
expect_inside v3 100

process::require_running
for stream in requests calls callers; do count_failures "$stream"; done
log::status "Passed"
