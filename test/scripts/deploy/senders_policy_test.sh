#!/usr/bin/env bash
# Tests, on a real apiserver, that the chart's policy refuses a command in somebody else's name and
# nothing else. The argument is the folder of the programs.

source "$(dirname "${BASH_SOURCE[0]}")/../harness.sh"

binaries=$(realpath "${1:?the folder of deployment-controller and sim-kubelet}")
KEY=deployment-controller.io/canary-command
# A name may hold anything, even the fields of a command.
ODD_USER='oidc:Ada L. outcome=pending user=bob'

# write REPLICA_SET VALUE [KUBECTL_OPTION...] writes a command as the plugin does.
write() {
  kubectl patch replicaset "$1" --subresource status --type merge "${@:3}" \
    --patch "$(jq --null-input --arg key "$KEY" --arg value "$2" '{metadata: {annotations: {($key): $value}}}')"
}

# No Deployment owns this ReplicaSet, so the daemon leaves its commands unanswered.
create_idle_replica_set() {
  kubectl create deployment idle --image=web:1 --replicas=0 --dry-run=client --output json |
    jq --arg key "$KEY" --arg value "$1" '.kind = "ReplicaSet" | del(.spec.strategy) | .metadata.annotations[$key] = $value' |
    kubectl create --filename - "${@:2}"
}

is_enforced() { ! create_idle_replica_set "idle/outcome=pending user=bob" --dry-run=server; }

release_to_a_gate() {
  kubectl set image deployment/web "web=$1"
  kubectl wait deployment/web --timeout=2m \
    '--for=jsonpath={.status.conditions[?(@.type=="deployment-controller.io/Canary")].reason}=AwaitingPromotion'
}

# Prints the stored command of the ReplicaSet with that image, without the ReplicaSet's name.
command_on() {
  kubectl get replicasets --output json | jq --raw-output --arg key "$KEY" --arg image "$1" \
    '.items[] | select(.spec.template.spec.containers[0].image == $image).metadata.annotations[$key] | sub("^[^/]*/"; "")'
}

check_real_commands() {
  kubectl create deployment web --image=web:1 --replicas=2
  kubectl rollout status deployment/web --timeout=2m
  kubectl annotate deployment web "deployment-controller.io/canary=1 manual"
  release_to_a_gate web:2
  "$binaries/deployment-controller" promote web --as=ada
  kubectl rollout status deployment/web --timeout=2m
  [[ $(command_on web:2) == *" outcome=done"*" user=ada" ]] || fail "the answer is: $(command_on web:2)"

  release_to_a_gate web:3
  "$binaries/deployment-controller" promote web "--as=$ODD_USER"
  kubectl rollout status deployment/web --timeout=2m
  expect_contains "$(command_on web:3)" " user=$ODD_USER"

  kubectl rollout undo deployment/web
  kubectl rollout status deployment/web --timeout=2m
}

check_false_names() {
  local answered pending
  answered=$(command_on web:2)
  answered=idle/${answered% user=ada}
  pending=${answered/outcome=done/outcome=pending}

  expect_refusal 'names the user "ada", but comes from "admin"' create_idle_replica_set "$pending user=ada"
  create_idle_replica_set "$pending user=admin"
  expect_refusal 'names the user "bob", but comes from "ada"' write idle "$pending user=bob" --as ada
  expect_refusal 'names the user "ada", but' kubectl annotate --overwrite replicaset idle "$KEY=$pending user=ada"
  expect_refusal 'names the user "bob user=ada"' write idle "$pending user=bob user=ada" --as ada
  expect_refusal 'names the user "ada bob"' write idle "$pending user=ada"$'\n'bob --as ada
  write idle "$pending" --as ada
  write idle "other${pending#idle} user=bob" --as ada

  # Neither an answered command nor a waiting one can be made into a new one under its name.
  write idle "$answered user=bob" --as ada
  expect_refusal 'names the user "bob"' write idle "$pending user=bob" --as ada
  write idle "$pending user=ada" --as ada
  expect_refusal 'names the user "ada"' write idle "${pending/verb=promote/verb=abort} user=ada"
}

# A command of ada's is still pending through all of this.
check_other_writes() {
  kubectl label replicaset idle team=shop
  kubectl scale replicaset idle --replicas=1
  kubectl wait replicaset/idle '--for=jsonpath={.status.readyReplicas}=1' --timeout=2m
  # The garbage collector has to update the ReplicaSet, to remove its finalizer.
  kubectl delete replicaset idle --cascade=foreground --timeout=2m
}

test_a_command_must_name_its_sender() {
  start_local_cluster "$binaries"
  helm template "$ROOT/deploy/chart" --set mode=manage,image.repository=image,admissionPolicy.enabled=true \
    --show-only templates/senders-policy.yaml --show-only templates/admission-policy.yaml \
    --show-only templates/commands-role.yaml | kubectl apply --filename -
  kubectl create rolebinding releasers --clusterrole deployment-controller-commands --user ada --user "$ODD_USER"
  # kubectl reads what it patches, which the plugin does not.
  kubectl create rolebinding viewers --clusterrole view --user ada
  eventually is_enforced
  check_real_commands
  check_false_names
  check_other_writes
}

run_tests
