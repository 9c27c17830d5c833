# shellcheck shell=bash
# The part of hack/test-in-cluster.sh that runs Jobs. It uses that script's functions.

in_shop() { kubectl --namespace shop "$@"; }

# shop_has_condition TYPE REASON
shop_has_condition() {
  [[ $(in_shop get deployment shop --output \
    "jsonpath={.status.conditions[?(@.type=='deployment-controller.io/$1')].reason}") == "$2" ]]
}

# shop_answer REVISION HEALTH prints what a pod of that revision answers, as a pattern.
shop_answer() {
  in_shop get replicasets --output json | jq --raw-output --arg revision "$1" --arg health "$2" '.items[].metadata |
    select(.annotations."deployment.kubernetes.io/revision" == $revision) | "\(.name)-[a-z0-9]+ is \($health)"'
}

# Sends 50 requests to the shop's own Service, and succeeds if every answer matches the pattern.
shop_serves() {
  local address
  address=$(in_shop get service shop --output 'jsonpath={.spec.clusterIP}')
  [[ $(cluster::probe "http://$address/?[1-50]" --write-out '\n' | grep --count --extended-regexp "$1") == 50 ]]
}

pass_a_smoke_test() {
  local output
  log::status "Releasing a preview that passes its smoke test"
  in_shop apply --filename "$ROOT/hack/node/tested-shop.yaml"
  in_shop rollout status deployment/shop --timeout=120s
  in_shop set env deployment/shop VERSION=2
  in_shop rollout status deployment/shop --timeout=180s
  output=$(in_shop logs --selector batch.kubernetes.io/job-name)
  log::status "The test's log: $output"
  [[ $output =~ answers:\ $(shop_answer 2 fine)$ ]] || log::fatal "the test has not reached the preview"
  eventually "the Service serves the tested revision" shop_serves "$(shop_answer 2 fine)"
}

fail_a_smoke_test() {
  local explanation command output
  log::status "Releasing a preview that fails its smoke test"
  in_shop set env deployment/shop HEALTH=broken
  eventually "the test fails" shop_has_condition LastFailure TestFailed
  eventually "the release is aborted" shop_has_condition Canary Aborted
  shop_serves "$(shop_answer 2 fine)" || log::fatal "the Service has left the stable revision"
  eventually "the abort is counted" query 'deployment_controller_canary_aborts_total{cause="test"} == 1'

  # explain exits with an error for a release that has failed.
  explanation=$(give explain shop --namespace shop) || true
  echo "$explanation"
  command=$(grep --only-matching 'kubectl .*logs .*job/.*' <<<"$explanation") ||
    log::fatal "explain has no command for the test's log"
  output=$(bash -c "$command")
  log::status "The test's log: $output"
  [[ $output =~ answers:\ $(shop_answer 3 broken)$ ]] || log::fatal "that is not the log of the failed test"
}

keep_data_in_a_volume() {
  log::status "Running two pods in turn on one claim"
  kubectl apply --filename "$ROOT/hack/node/claim.yaml"
  kubectl wait job/count --for=condition=Complete --timeout=120s
  [[ $(kubectl logs --selector batch.kubernetes.io/job-name=count | sort) == $'1\n2' ]] ||
    log::fatal "the second pod has not found what the first one wrote"
  kubectl delete --filename "$ROOT/hack/node/claim.yaml"
  kubectl wait persistentvolumes --all --for=delete --timeout=120s
}
