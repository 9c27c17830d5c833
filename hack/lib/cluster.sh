# shellcheck shell=bash
# The local cluster's control plane, its simulated node, and the daemon.

# The prefix that runs a command on the cluster's network. It is empty unless the cluster has a real
# node, which needs a network namespace.
IN_NETWORK=()

cluster::kubectl() {
  kubectl --kubeconfig "$CERT_DIR/admin.kubeconfig" --cache-dir "$RUN_DIR/kubectl" "$@"
}

# cluster::probe URL [CURL_OPTION...]
cluster::probe() {
  "${IN_NETWORK[@]}" curl --fail-with-body --silent --show-error --noproxy '*' --max-time 5 "$@"
}

cluster::api_get() {
  cluster::probe "https://127.0.0.1:$API_SECURE_PORT$1" --cacert "$CERT_DIR/ca.crt" \
    --cert "$CERT_DIR/admin.crt" --key "$CERT_DIR/admin.key"
}

cluster::apiserver_is_ready() { cluster::api_get /readyz; }

cluster::controller_is_ready() { cluster::probe "http://127.0.0.1:$METRICS_PORT/readyz"; }

cluster::start_apiserver() {
  # The Service "kubernetes" cannot point to loopback, and simulated pods never call it.
  local reach=(--bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none)
  if [[ $CONTAINER_RUNTIME == containerd ]]; then
    reach=("--advertise-address=$NODE_ADDRESS" --kubelet-preferred-address-types=InternalIP
      "--kubelet-certificate-authority=$CERT_DIR/ca.crt"
      "--kubelet-client-certificate=$CERT_DIR/kube-apiserver.crt"
      "--kubelet-client-key=$CERT_DIR/kube-apiserver.key")
  fi

  log::status "Starting kube-apiserver"
  certificates::write_kubeconfig admin
  process::start kube-apiserver "${IN_NETWORK[@]}" kube-apiserver "${KUBERNETES_FLAGS[@]}" \
    "${reach[@]}" "--secure-port=$API_SECURE_PORT" "--service-cluster-ip-range=$SERVICE_NETWORK" \
    "--etcd-servers=https://127.0.0.1:$ETCD_PORT" "--etcd-cafile=$CERT_DIR/etcd-ca.crt" \
    "--etcd-certfile=$CERT_DIR/etcd-client.crt" "--etcd-keyfile=$CERT_DIR/etcd-client.key" \
    "--tls-cert-file=$CERT_DIR/kube-apiserver.crt" \
    "--tls-private-key-file=$CERT_DIR/kube-apiserver.key" "--client-ca-file=$CERT_DIR/ca.crt" \
    --authorization-mode=Node,RBAC --allow-privileged \
    --enable-admission-plugins=NodeRestriction,OwnerReferencesPermissionEnforcement \
    --service-account-issuer=https://kubernetes.default.svc \
    "--service-account-key-file=$CERT_DIR/service-account.crt" \
    "--service-account-signing-key-file=$CERT_DIR/service-account.key" \
    --shutdown-watch-termination-grace-period=1s
  process::await kube-apiserver cluster::apiserver_is_ready
}

cluster::start_controller_manager() {
  local controllers='*'
  if [[ $CONTROLLER_MODE == @(manage|none) ]]; then controllers+=,-deployment; fi

  log::status "Starting kube-controller-manager with --controllers=$controllers"
  certificates::write_kubeconfig kube-controller-manager
  process::start kube-controller-manager "${IN_NETWORK[@]}" kube-controller-manager \
    "${KUBERNETES_FLAGS[@]}" "--kubeconfig=$CERT_DIR/kube-controller-manager.kubeconfig" \
    "--controllers=$controllers" --leader-elect=false --secure-port=0 \
    --use-service-account-credentials "--root-ca-file=$CERT_DIR/ca.crt" \
    "--service-account-private-key-file=$CERT_DIR/service-account.key" \
    "--flex-volume-plugin-dir=$RUN_DIR/volume-plugins" --enable-hostpath-provisioner
  # No pod is admitted before its namespace has this account.
  process::await kube-controller-manager \
    cluster::api_get /api/v1/namespaces/default/serviceaccounts/default
  cluster::kubectl apply --filename "$ROOT/hack/node/storage-class.yaml" >/dev/null
}

cluster::start_scheduler() {
  log::status "Starting kube-scheduler"
  certificates::write_kubeconfig kube-scheduler
  process::start kube-scheduler "${IN_NETWORK[@]}" kube-scheduler "${KUBERNETES_FLAGS[@]}" \
    "--kubeconfig=$CERT_DIR/kube-scheduler.kubeconfig" --leader-elect=false --secure-port=0
}

# The daemon runs as the service account of deploy/, so a right missing there is missing here.
cluster::start_controller() {
  local token flags role
  log::status "Starting deployment-controller in $CONTROLLER_MODE mode"
  cluster::kubectl apply --kustomize "$ROOT/deploy/$CONTROLLER_MODE" \
    --selector 'app.kubernetes.io/component in (rbac, fence)' >/dev/null
  if [[ $CONTROLLER_MODE == @(manage|coexist) ]]; then
    for role in config tests; do cluster::kubectl apply --kustomize "$ROOT/deploy/$role" >/dev/null; done
  fi
  token=$(cluster::kubectl --namespace kube-system create token deployment-controller-daemon \
    --duration 8760h)
  certificates::write_kubeconfig deployment-controller "$token"

  read -ra flags <<<"$CONTROLLER_FLAGS"
  if [[ $ENABLE_PROMETHEUS == true ]]; then flags=("--checks-file=$(prometheus::write_checks)" "${flags[@]}"); fi
  process::start deployment-controller "${IN_NETWORK[@]}" "$CONTROLLER" "${LOG_FLAGS[@]}" \
    "--kubeconfig=$CERT_DIR/deployment-controller.kubeconfig" "--mode=$CONTROLLER_MODE" \
    "--metrics-bind-address=127.0.0.1:$METRICS_PORT" "${flags[@]}"
  process::await deployment-controller cluster::controller_is_ready
}

cluster::start_simulated_node() {
  local flags=()
  if [[ $ENABLE_PROMETHEUS == true ]]; then flags=("--metrics-bind-address=127.0.0.1:$POD_METRICS_PORT"); fi
  log::status "Starting sim-kubelet"
  certificates::write_kubeconfig kubelet
  process::start sim-kubelet "$SIM_KUBELET" "${LOG_FLAGS[@]}" \
    "--kubeconfig=$CERT_DIR/kubelet.kubeconfig" "--node-name=$NODE_NAME" "${flags[@]}"
  process::await sim-kubelet cluster::node_takes_pods
}

cluster::start_dashboard() {
  log::status "Starting the dashboard"
  # The log has the token, so only its owner may read it.
  install --mode 600 /dev/null "$LOG_DIR/dashboard.log"
  process::start dashboard "$PLUGIN" dashboard "--kubeconfig=$CERT_DIR/admin.kubeconfig" \
    ${DASHBOARD_PORT:+"--port=$DASHBOARD_PORT"}
  process::await dashboard cluster::dashboard_address
}

cluster::dashboard_address() { grep '^http://' "$LOG_DIR/dashboard.log"; }

# Succeeds once the node is Ready and has lost the taint that every new node carries.
cluster::node_takes_pods() {
  local state
  state=$(cluster::kubectl get node "$NODE_NAME" --output \
    'jsonpath={.status.conditions[?(@.type=="Ready")].status} {.spec.taints[*].key}')
  [[ $state == True* && $state != *not-ready* && $state != *unreachable* ]]
}

# Runs until a component exits. A component that only fails its readiness probe is reported once,
# and may recover.
cluster::monitor() {
  local -A probes=([kube-apiserver]=cluster::apiserver_is_ready
    [deployment-controller]=cluster::controller_is_ready)
  local -A failing=()
  local name answer
  while true; do
    process::require_running
    for name in "${PROCESS_STARTED[@]}"; do
      [[ -v probes[$name] ]] || continue
      if answer=$("${probes[$name]}" 2>&1); then
        [[ -z ${failing[$name]:-} ]] || log::status "$name is ready again"
        failing[$name]=
      elif [[ -z ${failing[$name]:-} ]]; then
        log::warning "$name is not ready: $(grep -v '^\[+\]' <<<"$answer")"
        failing[$name]=yes
      fi
    done
    process::run_step sleep 2
  done
}
