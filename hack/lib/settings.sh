# shellcheck shell=bash disable=SC2034
# The local cluster's settings, with their defaults. `hack/local-up-cluster.sh -h` describes them.

: "${START_MODE:=all}"
: "${CONTAINER_RUNTIME:=simulated}"
: "${CONTROLLER_MODE:=manage}"
: "${CONTROLLER_FLAGS:=}"
: "${API_SECURE_PORT:=6443}"
: "${LOG_LEVEL:=1}"
: "${LOG_SPEC:=}"
: "${FEATURE_GATES:=}"
: "${REUSE_CERTS:=false}"
: "${PRESERVE_ETCD:=false}"
: "${ENABLE_DAEMON:=false}"
: "${ENABLE_PROMETHEUS:=false}"
: "${ENABLE_DASHBOARD:=false}"
: "${START_TIMEOUT:=120}"
: "${IGNORE_PREFLIGHT_ERRORS:=}"
: "${NODE_IMAGES:=}"

CERT_DIR=$(realpath -m "${CERT_DIR:-$ROOT/build/local-cluster}")
LOG_DIR=$(realpath -m "${LOG_DIR:-$CERT_DIR/logs}")
ETCD_DIR=$(realpath -m "${ETCD_DIR:-$CERT_DIR/etcd}")
RUN_DIR=$CERT_DIR/run

NODE_NAME=local-node
# These exist only inside the real node's network namespace.
NODE_ADDRESS=10.200.0.1
POD_NETWORK=10.244.0.0/24
SERVICE_NETWORK=10.96.0.0/16
API_SERVICE_ADDRESS=10.96.0.1

LOG_FLAGS=("--v=$LOG_LEVEL" ${LOG_SPEC:+"--vmodule=$LOG_SPEC"})
KUBERNETES_FLAGS=("${LOG_FLAGS[@]}" ${FEATURE_GATES:+"--feature-gates=$FEATURE_GATES"})

# settings::require_one_of VARIABLE VALUE...
settings::require_one_of() {
  local value
  for value in "${@:2}"; do
    [[ ${!1} != "$value" ]] || return 0
  done
  log::fatal "$1 is '${!1}', but must be one of: ${*:2}"
}

settings::validate() {
  local name
  settings::require_one_of START_MODE all nokubelet kubeletonly
  settings::require_one_of CONTAINER_RUNTIME simulated containerd
  settings::require_one_of CONTROLLER_MODE manage coexist observe shadow none
  for name in REUSE_CERTS PRESERVE_ETCD ENABLE_DAEMON ENABLE_PROMETHEUS ENABLE_DASHBOARD; do
    settings::require_one_of "$name" true false
  done
  if [[ $ENABLE_PROMETHEUS == true && ($START_MODE != all || $CONTAINER_RUNTIME != simulated) ]]; then
    log::fatal "ENABLE_PROMETHEUS scrapes simulated pods, so it needs START_MODE=all and" \
      "CONTAINER_RUNTIME=simulated"
  fi
  [[ $LOG_LEVEL =~ ^[0-9]+$ ]] || log::fatal "LOG_LEVEL is '$LOG_LEVEL', but must be a number"
  [[ $START_TIMEOUT =~ ^[1-9][0-9]{0,8}$ ]] ||
    log::fatal "START_TIMEOUT is '$START_TIMEOUT', but must be a number of seconds"
  for name in API_SECURE_PORT ETCD_PORT METRICS_PORT PROMETHEUS_PORT DASHBOARD_PORT; do
    [[ -z ${!name:-} || (${!name} =~ ^[1-9][0-9]{0,4}$ && ${!name} -le 65535) ]] ||
      log::fatal "$name is '${!name}', but must be a port from 1 to 65535"
  done
}

# Refuses a port that was asked for and is taken, and finds free ones for the rest. Debian's etcd
# package starts a service of its own on 2379, so that port cannot be counted on.
settings::choose_ports() {
  local name port
  local -A owners=()
  for name in API_SECURE_PORT ETCD_PORT METRICS_PORT PROMETHEUS_PORT DASHBOARD_PORT; do
    port=${!name:-}
    [[ -n $port ]] || continue
    [[ ! -v owners[$port] ]] || log::fatal "${owners[$port]} and $name are both $port: change one"
    if platform::port_is_taken "$port"; then
      log::fatal "port $port is already in use: stop what listens there, or set $name to another"
    fi
    owners[$port]=$name
  done
  : "${ETCD_PORT:=$(platform::free_port 2379 "${!owners[@]}")}"
  : "${METRICS_PORT:=$(platform::free_port 8080 "${!owners[@]}")}"
  ETCD_PEER_PORT=$(platform::free_port $((ETCD_PORT + 1)) "$API_SECURE_PORT" "$METRICS_PORT" "${!owners[@]}")
  [[ $ENABLE_PROMETHEUS == true ]] || return 0
  local chosen=("${!owners[@]}" "$ETCD_PORT" "$ETCD_PEER_PORT" "$METRICS_PORT")
  : "${PROMETHEUS_PORT:=$(platform::free_port 9090 "${chosen[@]}")}"
  POD_METRICS_PORT=$(platform::free_port $((PROMETHEUS_PORT + 1)) "${chosen[@]}")
}
