#!/usr/bin/env bash
# Runs a Kubernetes cluster on this machine, with deployment-controller in the place of the
# built-in Deployment controller. docs/maintainers/local-cluster.md has the details.

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"
source "$ROOT/hack/lib/settings.sh"
source "$ROOT/hack/lib/process.sh"
source "$ROOT/hack/lib/certificates.sh"
source "$ROOT/hack/lib/etcd.sh"
source "$ROOT/hack/lib/cluster.sh"
source "$ROOT/hack/lib/prometheus.sh"
source "$ROOT/hack/lib/image.sh"
source "$ROOT/hack/lib/node.sh"
source "$ROOT/hack/lib/dns.sh"

usage() {
  cat <<'TEXT'
Usage: hack/local-up-cluster.sh [-h] [-o DIR | -O]

Installs what is missing, builds, and runs a local cluster until Ctrl-C.

  -o DIR  Do not build: use the deployment-controller in DIR
  -O      Do not build: use the most recent build
  -h      Show this help

Variables, with their defaults:

  START_MODE=all              nokubelet: no node. kubeletonly: add the node to a running cluster
  CONTAINER_RUNTIME=simulated containerd: a real kubelet, kube-proxy and CoreDNS; needs root
  CONTROLLER_MODE=manage      coexist, observe, shadow: beside the built-in controller.
                              none: neither runs
  CONTROLLER_FLAGS=           More flags for the daemon
  ENABLE_PROMETHEUS=false     true: also run Prometheus, and give the daemon the example checks
  PROMETHEUS_PORT             The first free one from 9090
  ENABLE_DASHBOARD=false      true: also serve the dashboard; hack/demo-releases.sh fills it
  DASHBOARD_PORT              8765, or else any free one
  API_SECURE_PORT=6443        The apiserver's port on 127.0.0.1
  METRICS_PORT, ETCD_PORT     The first free ones from 8080 and from 2379
  CERT_DIR=build/local-cluster  Certificates, kubeconfig files and process records
  LOG_DIR=CERT_DIR/logs       One log for each component
  ETCD_DIR=CERT_DIR/etcd      The cluster's data
  LOG_LEVEL=1, LOG_SPEC=      Every component's -v and --vmodule
  FEATURE_GATES=              For Kubernetes' components, such as A=true,B=false
  REUSE_CERTS=false           true: keep the last run's certificates
  PRESERVE_ETCD=false         true: start from the data in ETCD_DIR, and leave it there
  ENABLE_DAEMON=false         true: return once it is up; hack/local-down-cluster.sh stops it
  START_TIMEOUT=120           Seconds that each component has to come up
  KUBE_VERSION                What is on PATH, else 1.34.3
  NODE_IMAGES=                With containerd: image archives to load, separated by spaces
  IGNORE_PREFLIGHT_ERRORS=    With containerd: checks of `preflight --node` that may fail
TEXT
}

parse_arguments() {
  local option
  binaries=
  while getopts :ho:O option; do
    case $option in
      h) usage && exit ;;
      o) binaries=$(realpath -m "$OPTARG") ;;
      O)
        binaries=$(build::latest deployment-controller) ||
          log::fatal "-O found no earlier build under $ROOT/build: run once without it"
        binaries=$(dirname "$binaries")
        ;;
      :) log::fatal "-$OPTARG needs a folder" ;;
      *) log::fatal "unknown option -$OPTARG; -h lists the options" ;;
    esac
  done
  ((OPTIND > $#)) || log::fatal "unexpected argument '${!OPTIND}'; -h lists the options"
}

wants_control_plane() { [[ $START_MODE != kubeletonly ]]; }
wants_node() { [[ $START_MODE != nokubelet ]]; }
wants_real_node() { [[ $CONTAINER_RUNTIME == containerd ]]; }
wants_controller() { wants_control_plane && [[ $CONTROLLER_MODE != none ]]; }

# Checks everything that can be checked early, because a build takes minutes.
prepare_machine() {
  PLATFORM=$(platform::detect)
  if wants_real_node; then node::require_possible; fi

  local packages=("${PACKAGES_CLUSTER[@]}") programs=() running
  [[ -n $binaries ]] || packages+=("${PACKAGES_BUILD[@]}")
  if wants_real_node; then
    packages+=("${PACKAGES_NODE[@]}")
    programs=(kubelet kube-proxy)
  fi
  if [[ $ENABLE_PROMETHEUS == true ]]; then packages+=("${PACKAGES_PROMETHEUS[@]}"); fi
  packages::ensure "${packages[@]}"

  if wants_control_plane; then
    settings::choose_ports
    etcd::require_version
    # A new start erases the records of the last start's processes. Nothing could stop them then.
    if running=$(process::first_running); then
      log::fatal "a cluster already runs from $CERT_DIR, or at least its $running does:" \
        "stop it with hack/local-down-cluster.sh, or set another CERT_DIR"
    fi
    certificates::require_own_folder
    etcd::require_own_data
  elif ! cluster::apiserver_is_ready &>/dev/null; then
    log::fatal "START_MODE=kubeletonly joins a cluster, but none answers on port $API_SECURE_PORT" \
      "to the certificates in $CERT_DIR: start one with START_MODE=nokubelet"
  elif process::is_running sim-kubelet || process::is_running kubelet; then
    log::fatal "the cluster in $CERT_DIR already has its node"
  fi
  mkdir -p "$RUN_DIR" "$LOG_DIR" || log::fatal "set CERT_DIR and LOG_DIR to folders that you can write"
  kubernetes::use "${programs[@]}"
  if wants_node && wants_real_node && ! dns::use; then
    log::warning "the node will have no DNS: put coredns on PATH, or micromamba or conda so that it can be installed"
  fi
}

find_or_build_programs() {
  if [[ -z $binaries ]]; then
    process::run_step build::targets release deployment-controller kubectl-deploy sim-kubelet
    binaries=$ROOT/build/release/bin
  fi
  CONTROLLER=$binaries/deployment-controller
  if wants_controller || wants_real_node; then
    [[ -x $CONTROLLER ]] || log::fatal "there is no deployment-controller in $binaries"
  fi
  PLUGIN=$binaries/kubectl-deploy
  [[ $ENABLE_DASHBOARD == false || -x $PLUGIN ]] || log::fatal "there is no kubectl-deploy in $binaries"
  # With -o, the folder may come from a package, which has no sim-kubelet.
  SIM_KUBELET=$binaries/sim-kubelet
  if wants_node && ! wants_real_node && [[ ! -x $SIM_KUBELET ]]; then
    SIM_KUBELET=$(build::latest sim-kubelet) ||
      log::fatal "there is no sim-kubelet in $binaries or under $ROOT/build"
  fi
}

start_components() {
  if wants_control_plane; then
    : >"$RUN_DIR/order"
    certificates::generate
    if wants_real_node; then node::start_network; fi
    etcd::start
    cluster::start_apiserver
    cluster::start_scheduler
    cluster::start_controller_manager
  fi
  if wants_controller; then cluster::start_controller; fi
  if wants_node; then
    if wants_real_node; then node::start; else cluster::start_simulated_node; fi
    if wants_real_node && command -v coredns >/dev/null; then dns::start; fi
  fi
  if [[ $ENABLE_PROMETHEUS == true ]]; then prometheus::start; fi
  if [[ $ENABLE_DASHBOARD == true ]]; then cluster::start_dashboard; fi
}

print_instructions() {
  local stop="Press Ctrl-C to stop it."
  if [[ $ENABLE_DAEMON == true ]]; then
    stop="To stop it: CERT_DIR=$(printf %q "$CERT_DIR") $(printf %q "$ROOT")/hack/local-down-cluster.sh"
  fi
  printf '\nThe local cluster is running. %s\nLogs: %s\n' "$stop" "$LOG_DIR"
  if wants_controller; then echo "Metrics: http://127.0.0.1:$METRICS_PORT/metrics"; fi
  if [[ $ENABLE_PROMETHEUS == true ]]; then echo "Prometheus: http://127.0.0.1:$PROMETHEUS_PORT"; fi
  if [[ $ENABLE_DASHBOARD == true ]]; then echo "Dashboard: $(cluster::dashboard_address)"; fi
  printf '\nIn another terminal:\n\n'
  # shellcheck disable=SC2016 # $PATH is for the reader's shell to expand.
  printf 'export PATH=%q:%q:"$PATH"\n' "$(dirname "$(command -v kubectl)")" "$binaries"
  printf 'export KUBECONFIG=%q\n' "$CERT_DIR/admin.kubeconfig"
  echo
  if wants_controller && [[ $CONTROLLER_MODE == coexist ]]; then
    echo "kubectl label namespace default deployment-controller.io/managed=true"
  fi
  if [[ $ENABLE_DASHBOARD == true ]] && wants_node && ! wants_real_node; then
    printf '%q\n\n' "$ROOT/hack/demo-releases.sh"
    return
  fi
  if [[ $ENABLE_PROMETHEUS == true ]]; then
    print_checked_release
    return
  fi
  cat <<TEXT
kubectl create deployment web --image=$NODE_SAMPLE_IMAGE:1 --replicas=3
kubectl set image deployment/web web=$NODE_SAMPLE_IMAGE:2
kubectl rollout status deployment/web
kubectl rollout undo deployment/web

TEXT
}

print_checked_release() {
  cat <<TEXT
kubectl create deployment web --image=$NODE_SAMPLE_IMAGE:1 --replicas=4
kubectl rollout status deployment/web
kubectl annotate deployment web deployment-controller.io/canary='25% 30s, 50% 30s' \\
  deployment-controller.io/checks='error-rate < 1%, latency < 1.5x'
kubectl set image deployment/web web=$NODE_SAMPLE_IMAGE:2-http-errors-20
deployment-controller explain web --watch

TEXT
}

clean_up() {
  # A second Ctrl-C, or a closed output pipe, must not interrupt the clean-up.
  trap '' INT TERM HUP PIPE
  set +e
  process::abort_step
  ((${#PROCESS_STARTED[@]})) || return
  log::status "Stopping"
  process::stop_in_reverse "${PROCESS_STARTED[@]}"
  if wants_real_node && wants_node; then node::remove_leftovers; fi
  if wants_control_plane; then etcd::discard_data; fi
}

parse_arguments "$@"
settings::validate
trap clean_up EXIT
if [[ $ENABLE_DAEMON == true ]]; then
  # The caller takes status 0 to mean that the cluster is up.
  trap 'log::fatal "interrupted before the cluster was up"' INT TERM HUP
else
  trap "exit 0" INT TERM HUP
fi
prepare_machine
find_or_build_programs
start_components
print_instructions
if [[ $ENABLE_DAEMON == true ]]; then
  trap - EXIT
else
  cluster::monitor
fi
