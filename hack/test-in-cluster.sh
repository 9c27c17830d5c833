#!/usr/bin/env bash
# Runs the image as real Pods, through the steps of docs/install.md. From the Kustomize folders, it
# runs beside the built-in controller, in its place, through a failover, and back. Then it installs
# the chart with that page's opening example, takes a canary through a gate and an abort, and sees
# that Helm cannot take the daemon away until that canary is rolled back. Then Helm releases a change
# of a ConfigMap alone, and after an abort every request must get the old content. Last, a Job calls a
# preview by name: it passes one revision, and aborts the next. Needs root.
#
#   hack/test-in-cluster.sh                      Builds the image first
#   hack/test-in-cluster.sh ARCHIVE              Uses what hack/build-image.sh wrote earlier
#   hack/test-in-cluster.sh --config [ARCHIVE]   Runs only the release of the ConfigMap
#   hack/test-in-cluster.sh --jobs [ARCHIVE]     Runs only the Jobs: the smoke tests, and a volume's test

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"

only=
if [[ ${1:-} == @(--config|--jobs) ]]; then
  only=$1
  shift
fi
(($# <= 1)) || log::fatal "usage: hack/test-in-cluster.sh [--config | --jobs] [ARCHIVE]"
((EUID == 0)) || log::fatal "a real node needs root"
[[ $# == 0 || -f $1 ]] || log::fatal "there is no image archive $1"

packages::ensure "${PACKAGES_BUILD[@]}" "${PACKAGES_CLUSTER[@]}" "${PACKAGES_TEST[@]}"
kubernetes::use kubelet kube-proxy
helm::use
source "$ROOT/hack/lib/dns.sh"
dns::use || log::fatal "put coredns on PATH, or micromamba or conda so that it can be installed"
archive=${1:-$("$ROOT/hack/build-image.sh")}

source "$ROOT/hack/lib/real-node-test.sh"
real_node_test::prepare test-in-cluster 16443

MAXIMUM_IMAGE_BYTES=40000000

# eventually WHAT COMMAND...
eventually() {
  local deadline=$((SECONDS + 90))
  until "${@:2}" &>/dev/null; do
    ((SECONDS < deadline)) || log::fatal "waited in vain until $1"
    sleep 0.5
  done
}

web_pods() {
  kubectl get pods --selector app=web --output json |
    jq --raw-output ".items[] | select(.metadata.deletionTimestamp == null) | $1"
}

web_containers() { web_pods '.status.containerStatuses[].containerID'; }

# expect_kept CONTAINERS WHAT fails unless each of those containers still runs.
expect_kept() {
  [[ -z $(comm -23 <(sort <<<"$1") <(web_containers | sort)) ]] || log::fatal "$2 replaced a container"
}

web_status_is_from() {
  kubectl get deployment web --show-managed-fields --output json | jq --exit-status --arg manager "$1" \
    '.metadata.managedFields[] | select(.fieldsV1."f:status"."f:observedGeneration") | .manager == $manager'
}

# finish_rollout TAG MANAGER
finish_rollout() {
  local address
  kubectl rollout status deployment/web --timeout=120s
  [[ $(web_pods '.spec.containers[].image' | sort --unique) == "$NODE_SAMPLE_IMAGE:$1" ]] ||
    log::fatal "not every pod runs $NODE_SAMPLE_IMAGE:$1"
  for address in $(web_pods .status.podIP); do
    eventually "the pod at $address serves" cluster::probe "http://$address:8080/"
  done
  web_status_is_from "$2" >/dev/null || log::fatal "the rollout was not the work of $2"
}

# roll_to TAG MANAGER
roll_to() {
  kubectl set image deployment/web "web=$NODE_SAMPLE_IMAGE:$1"
  finish_rollout "$@"
}

# Gives Prometheus the Pods that the Service publishes now.
update_targets() {
  kubectl get endpointslices --all-namespaces --output json \
    --selector kubernetes.io/service-name=deployment-controller |
    jq '[.items[] | .ports[0].port as $port | .endpoints[]? | select(.conditions.ready) |
         {targets: ["\(.addresses[0]):\($port)"],
          labels: {namespace: .targetRef.namespace, pod: .targetRef.name}}]' >"$CERT_DIR/targets.new"
  mv "$CERT_DIR/targets.new" "$CERT_DIR/targets.json"
}

# query EXPRESSION prints the `pod` label of each series that Prometheus finds, or fails on none.
query() {
  update_targets
  cluster::probe http://127.0.0.1:9090/api/v1/query --data-urlencode "query=$1" |
    jq --exit-status --raw-output '.data.result[] | .metric.pod // ""'
}

# deploy MODE KIND
deploy() {
  log::status "Applying deploy/$1"
  kubectl apply --kustomize "$ROOT/deploy/$1"
  kubectl --namespace kube-system rollout status "$2/deployment-controller" --timeout=120s
}

undeploy() { kubectl delete --kustomize "$ROOT/deploy/$1" --cascade=foreground; }

# It writes under its own service account, as on a managed cluster, which is what the fence refuses.
start_built_in_controller() {
  process::start built-in-controller kube-controller-manager "--kubeconfig=$KUBECONFIG" \
    --controllers=deployment --use-service-account-credentials --leader-elect=false --secure-port=0
}

check_image() {
  local layer bytes
  mkdir "$CERT_DIR/archive" "$CERT_DIR/image"
  tar --extract --file "$archive" --directory "$CERT_DIR/archive"
  for layer in $(jq --raw-output '.[0].Layers[]' "$CERT_DIR/archive/manifest.json"); do
    tar --extract --file "$CERT_DIR/archive/$layer" --directory "$CERT_DIR/image"
  done
  bytes=$(du --summarize --bytes "$CERT_DIR/image" | cut --fields 1)
  log::status "The image holds $bytes bytes"
  ((bytes < MAXIMUM_IMAGE_BYTES)) || log::fatal "that is over $MAXIMUM_IMAGE_BYTES"
}

start_cluster() {
  # NODE_IMAGES is split at spaces, which the checkout's path may have.
  ln --symbolic "$(realpath "$archive")" "$CERT_DIR/image.tar"
  CONTAINER_RUNTIME=containerd CONTROLLER_MODE=none ENABLE_DAEMON=true NODE_IMAGES=$CERT_DIR/image.tar \
    "$ROOT/hack/local-up-cluster.sh" -o "$CERT_DIR/image/usr/bin" >/dev/null
  node::join_network
  node::join
  kubectl label namespace kube-system pod-security.kubernetes.io/enforce=restricted

  cp "$ROOT/test/scripts/deploy/prometheus.yaml" "$CERT_DIR"
  process::start prometheus "${IN_NETWORK[@]}" prometheus "--config.file=$CERT_DIR/prometheus.yaml" \
    "--storage.tsdb.path=$CERT_DIR/prometheus" --web.listen-address=127.0.0.1:9090
  process::await prometheus cluster::probe http://127.0.0.1:9090/-/ready
}

# Adds the cluster's CA to the unpacked image's bundle, and connects with a kubeconfig that has no CA.
check_ca_bundle() {
  local image=$CERT_DIR/image
  cat "$CERT_DIR/ca.crt" >>"$image/etc/ssl/certs/ca-certificates.crt"
  kubectl config view --raw --flatten | grep --invert-match certificate-authority >"$image/kubeconfig"
  env --unset SSL_CERT_FILE --unset SSL_CERT_DIR \
    chroot "$image" /usr/bin/deployment-controller explain --kubeconfig=/kubeconfig ||
    log::fatal "the daemon does not trust the CAs in the image's bundle"
}

run_beside_the_built_in_controller() {
  start_built_in_controller
  kubectl create deployment web "--image=$NODE_SAMPLE_IMAGE:1" --replicas=2
  finish_rollout 1 kube-controller-manager

  deploy shadow deployment
  roll_to 2 kube-controller-manager
  eventually "the shadow agrees" query 'deployment_controller_shadow_disagreements == 0'
  undeploy shadow

  deploy observe deployment
  kubectl create deployment stuck --image=localhost/absent:1
  eventually "the stall is scraped under its own namespace" \
    query 'deployment_controller_deployment_stalled{namespace="default", deployment="stuck"}'
  kubectl delete deployment stuck
  undeploy observe
}

take_over() {
  local before
  before=$(web_containers)
  deploy manage statefulset
  process::stop built-in-controller
  # This harmless edit raises the generation. Once that is observed, we know that the new controller
  # has reconciled the Deployment.
  kubectl patch deployment web --patch '{"spec": {"revisionHistoryLimit": 9}}'
  finish_rollout 2 deployment-controller
  [[ $(web_containers) == "$before" ]] || log::fatal "the takeover replaced a container"

  roll_to 1 deployment-controller
  eventually "both replicas are scraped" query 'count(up == 1) == 2'
  eventually "the rollout is counted" query 'deployment_controller_rollouts_total{outcome="complete"} > 0'
}

lease_holder() {
  kubectl --namespace kube-system get lease deployment-controller --output 'jsonpath={.spec.holderIdentity}'
}

lease_has_left() { [[ $(lease_holder) != @(|"$1") ]]; }

fail_over() {
  local leader holder
  leader=$(query 'leader_election_master_status == 1')
  holder=$(lease_holder)
  log::status "Deleting the leader, $leader"
  kubectl --namespace kube-system delete pod "$leader"
  eventually "another process leads" lease_has_left "$holder"
  kubectl rollout undo deployment/web
  finish_rollout 2 deployment-controller
  kubectl --namespace kube-system rollout status statefulset/deployment-controller --timeout=120s
}

hand_back() {
  local before
  before=$(web_containers)
  start_built_in_controller
  undeploy manage
  kubectl patch deployment web --patch '{"spec": {"revisionHistoryLimit": 8}}'
  finish_rollout 2 kube-controller-manager
  [[ $(web_containers) == "$before" ]] || log::fatal "handing back replaced a container"
}

# Prints how many ready pods of web run each tag, as "1:3 2:1".
web_tags() {
  web_pods 'select(.status.containerStatuses[0].ready) | .spec.containers[0].image' |
    sort | uniq --count | awk '{ sub(/.*:/, "", $2); print $2 ":" $1 }' | paste --serial --delimiters ' '
}

# canary_is REASON TAGS
canary_is() {
  [[ $(kubectl get deployment web --output \
    'jsonpath={.status.conditions[?(@.type=="deployment-controller.io/Canary")].reason}') == "$1" &&
    $(web_tags) == "$2" ]]
}

# Gives a command with the image's own program.
give() { "$CERT_DIR/image/usr/bin/deployment-controller" "$@"; }

containers_of_tag() {
  web_pods "select(.spec.containers[0].image == \"$NODE_SAMPLE_IMAGE:$1\") | .status.containerStatuses[].containerID"
}

# Runs the commands with which docs/install.md opens. The image is built and on the node already, so in
# place of Docker, a push gives it its new name there.
run_the_manuals_example() (
  local commands
  log::status "Installing the chart as docs/install.md does"
  commands=$(awk '/^```$/ { exit } found; /^```sh$/ { found = 1 }' "$ROOT/docs/install.md")
  # shellcheck disable=SC2317 # The commands call it.
  docker() {
    [[ $1 == push ]] || return 0
    node::ctr images tag "$(jq --raw-output '.[0].RepoTags[0]' "$CERT_DIR/archive/manifest.json")" "$2"
  }
  cd "$ROOT" || exit
  PATH=$CERT_DIR/image/usr/bin:$PATH
  eval "$commands"
)

install_the_chart() {
  local before
  kubectl scale deployment/web --replicas=4
  finish_rollout 2 kube-controller-manager
  before=$(web_containers)
  kubectl create namespace shop
  kubectl create namespace delivery
  kubectl label namespace delivery pod-security.kubernetes.io/enforce=restricted
  run_the_manuals_example
  eventually "the example's namespace is managed" query 'deployment_controller_managed_namespaces == 1'
  [[ $(kubectl --namespace delivery get pods --output 'jsonpath={.items[*].spec.priority}') == "1000000000 1000000000" ]] ||
    log::fatal "the daemon's pods have no priority"
  kubectl label namespace default deployment-controller.io/managed=true
  eventually "both namespaces are managed" query 'deployment_controller_managed_namespaces == 2'
  kubectl annotate deployment web 'deployment-controller.io/canary=25% manual'
  kubectl patch deployment web --patch '{"spec": {"revisionHistoryLimit": 7}}'
  finish_rollout 2 deployment-controller
  expect_kept "$before" "installing the chart"
}

# Every release here has a template of its own, because a return to an earlier one skips the plan.
# release TAG NAME
release() {
  kubectl patch deployment web --patch "{\"spec\": {\"template\": {
    \"metadata\": {\"annotations\": {\"release\": \"$2\"}},
    \"spec\": {\"containers\": [{\"name\": \"web\", \"image\": \"$NODE_SAMPLE_IMAGE:$1\"}]}}}}"
}

pass_a_gate() {
  local canary
  release 1 promoted
  eventually "the canary waits at its gate" canary_is AwaitingPromotion "1:1 2:3"
  eventually "the gate is scraped" \
    query 'deployment_controller_canary_gate_wait_seconds{namespace="default", deployment="web"} > 2'
  canary=$(containers_of_tag 1)
  give promote web
  finish_rollout 1 deployment-controller
  expect_kept "$canary" "the promotion"
}

abort_a_canary() {
  local stable
  release 2 aborted
  eventually "the canary waits at its gate" canary_is AwaitingPromotion "1:3 2:1"
  stable=$(containers_of_tag 1)
  give abort web
  eventually "the stable revision has every pod" canary_is Aborted 1:4
  eventually "the abort is counted" query 'deployment_controller_canary_aborts_total{cause="command"} == 1'
  expect_kept "$stable" "the abort"
}

# expect_helm_refused WORD...
expect_helm_refused() {
  log::status "Expecting helm $1 to be refused"
  if helm "$@" --namespace delivery --timeout 2m; then log::fatal "helm $1 went past an aborted canary"; fi
  [[ $(kubectl --namespace delivery logs job/deployment-controller-leave) == *"Deployment default/web "* ]] ||
    log::fatal "the hook does not name the aborted Deployment"
  kubectl get validatingadmissionpolicybinding deployment-controller-fence
  canary_is Aborted 1:4 || log::fatal "the abort did not outlast helm $1"
}

try_to_leave_beside_the_abort() {
  local stable
  stable=$(containers_of_tag 1)
  expect_helm_refused uninstall deployment-controller
  helm rollback deployment-controller 1 --namespace delivery --wait --timeout 2m
  # From here on, each uninstall goes by this refused revision.
  expect_helm_refused upgrade deployment-controller "$ROOT/deploy/chart" --reuse-values --set mode=observe
  expect_helm_refused uninstall deployment-controller

  kubectl label namespace default deployment-controller.io/managed-
  eventually "the label is gone" query 'deployment_controller_managed_namespaces == 1'
  kubectl scale deployment/web --replicas=5
  eventually "the stable revision gets the new pod" canary_is Aborted 1:5

  kubectl label namespace default deployment-controller.io/managed=true
  kubectl rollout undo deployment/web
  finish_rollout 1 deployment-controller
  expect_kept "$stable" "the rollback"
}

# The label stays, so only the end of the fence lets the built-in controller back in.
uninstall_the_chart() {
  local before
  before=$(web_containers)
  helm uninstall deployment-controller --namespace delivery --wait --cascade foreground --timeout 2m
  kubectl patch deployment web --patch '{"spec": {"revisionHistoryLimit": 6}}'
  finish_rollout 1 kube-controller-manager
  expect_kept "$before" "uninstalling the chart"
  [[ -z $(kubectl get jobs,deployments,clusterroles,validatingadmissionpolicies,priorityclasses --all-namespaces \
    --output name --selector app.kubernetes.io/instance=deployment-controller) ]] ||
    log::fatal "the release has left objects behind"
}

# The roles for ConfigMaps and for tests are each bound in one namespace.
install_the_chart_with_its_roles() {
  local namespace
  log::status "Installing the chart with its optional roles"
  for namespace in pages shop; do
    kubectl get namespace "$namespace" &>/dev/null || kubectl create namespace "$namespace"
    kubectl label namespace "$namespace" deployment-controller.io/managed=true
  done
  helm install deployment-controller "$ROOT/deploy/chart" --namespace delivery --create-namespace --wait --timeout 2m \
    --set mode=coexist,image.repository=localhost/deployment-controller,admissionPolicy.enabled=true \
    --set 'config.enabled=true,config.namespaces={pages},tests.enabled=true,tests.namespaces={shop},routes.enabled=true'
}

source "$ROOT/hack/lib/in-cluster-config.sh"
source "$ROOT/hack/lib/in-cluster-jobs.sh"

check_image
start_cluster
if [[ -n $only ]]; then
  start_built_in_controller
else
  check_ca_bundle
  run_beside_the_built_in_controller
  take_over
  fail_over
  hand_back
  install_the_chart
  pass_a_gate
  abort_a_canary
  try_to_leave_beside_the_abort
  uninstall_the_chart
fi
install_the_chart_with_its_roles
if [[ $only != --jobs ]]; then
  install_the_page
  abort_a_change_of_content
fi
if [[ $only != --config ]]; then
  pass_a_smoke_test
  fail_a_smoke_test
  keep_data_in_a_volume
fi
log::status "Passed"
