# shellcheck shell=bash
# A real node: containerd, kubelet and kube-proxy. They would change the machine's network, mounts
# and kernel settings, so they get namespaces of their own, which two idle processes hold open:
#
#   network     Holds the whole cluster's network. Two ports are forwarded from the machine.
#   namespaces  Holds the node's mounts, processes, host name and IPC. Every Pod ends with it.

NODE_SAMPLE_IMAGE=localhost/web

node::require_possible() {
  local archive
  for archive in $NODE_IMAGES; do
    [[ -f $archive ]] || log::fatal "NODE_IMAGES names $archive, which is not a file"
  done
  ((EUID == 0)) || log::fatal "CONTAINER_RUNTIME=containerd needs root"
  [[ ! $CERT_DIR/ =~ ^/(run|var/lib|var/log)/ ]] ||
    log::fatal "the node cannot see $CERT_DIR: set a CERT_DIR outside /run, /var/lib and /var/log"
}

node::start_network() {
  log::status "Making the cluster's network"
  process::start network unshare --net "$ROOT/hack/node/hold-network.sh" "$NODE_ADDRESS"
  process::await network grep --line-regexp ready "$LOG_DIR/network.log"
  node::join_network
  node::forward apiserver-port "$API_SECURE_PORT"
  node::forward metrics-port "$METRICS_PORT"
}

node::join_network() {
  local holder
  holder=$(process::id network) ||
    log::fatal "the cluster in $CERT_DIR was not started with CONTAINER_RUNTIME=containerd"
  IN_NETWORK=(nsenter --target "$holder" --net)
}

node::forward() {
  local name=$1 port=$2
  process::start "$name" socat "TCP-LISTEN:$port,bind=127.0.0.1,reuseaddr,fork" \
    "EXEC:${IN_NETWORK[*]} socat STDIO TCP\\:127.0.0.1\\:$port"
  process::await "$name" platform::port_is_taken "$port"
}

# Sets IN_NODE, the prefix that runs a command on the node.
node::join() {
  local holder
  holder=$(process::id namespaces)
  IN_NODE=(nsenter --target "$holder" --net --mount --uts --ipc "--pid=/proc/$holder/ns/pid_for_children")
}

node::start() {
  local config=$RUN_DIR/node archive
  node::join_network
  node::write_configuration "$config"

  log::status "Starting containerd"
  process::start namespaces "${IN_NETWORK[@]}" unshare --mount --pid --uts --ipc --fork --kill-child \
    --mount-proc "$ROOT/hack/node/hold-namespaces.sh" "$NODE_NAME" "$NODE_ADDRESS"
  process::await namespaces grep --line-regexp ready "$LOG_DIR/namespaces.log"
  node::join

  process::start containerd "${IN_NODE[@]}" containerd --config "$config/containerd.toml"
  process::await containerd node::ctr version
  node::write_builtin_images "$config/images"
  # shellcheck disable=SC2086 # A list of files.
  for archive in "$config/images.tar" $NODE_IMAGES; do
    node::ctr images import - <"$archive" >/dev/null || log::fatal "could not load the image $archive"
  done

  log::status "Running the node's preflight checks"
  "${IN_NODE[@]}" "$CONTROLLER" preflight --node --ports=10249,10250,10256 --clean-paths=/var/lib/kubelet \
    --images=localhost/sandbox:1 --image-pull-policy=Never \
    "--ignore-preflight-errors=$IGNORE_PREFLIGHT_ERRORS" >&2 ||
    log::fatal "mend the errors above, or name them in IGNORE_PREFLIGHT_ERRORS"

  log::status "Starting kubelet and kube-proxy"
  certificates::write_kubeconfig kube-proxy
  certificates::write_kubeconfig kubelet
  process::start kubelet "${IN_NODE[@]}" kubelet "${KUBERNETES_FLAGS[@]}" \
    "--config=$config/kubelet.yaml" "--kubeconfig=$CERT_DIR/kubelet.kubeconfig" \
    "--node-ip=$NODE_ADDRESS"
  # The zeros leave connection tracking as it is: its size is a setting of the whole machine.
  process::start kube-proxy "${IN_NODE[@]}" kube-proxy "${KUBERNETES_FLAGS[@]}" \
    "--kubeconfig=$CERT_DIR/kube-proxy.kubeconfig" "--cluster-cidr=$POD_NETWORK" \
    --conntrack-max-per-core=0 --conntrack-tcp-timeout-established=0s \
    --conntrack-tcp-timeout-close-wait=0s --oom-score-adj=0
  process::await kubelet cluster::node_takes_pods
  process::await kube-proxy cluster::probe --cacert "$CERT_DIR/ca.crt" \
    "https://$API_SERVICE_ADDRESS/readyz"
}

node::ctr() { "${IN_NODE[@]}" ctr --namespace k8s.io "$@"; }

node::write_configuration() {
  local folder=$1 template text name
  mkdir -p "$folder"
  for template in "$ROOT"/hack/node/*.in; do
    text=$(<"$template")
    for name in CERT_DIR RUN_DIR NODE_ADDRESS POD_NETWORK; do
      text=${text//"@$name@"/"${!name}"}
    done
    echo "$text" >"$folder/$(basename "$template" .in)"
  done
}

# The node reaches no registry. This writes FOLDER.tar, in which one image of BusyBox serves as
# the Pods' sandbox and, under two tags, as a web server to roll out.
node::write_builtin_images() {
  local folder=$1 layer
  image::add_program "$folder/root" "$(command -v busybox)" /bin/busybox
  install -D -m 644 /dev/stdin "$folder/root/www/index.html" <<<"Hello from a real container"
  tar --create --file "$folder/layer.tar" --directory "$folder/root" --mode a+rX .
  layer=$(sha256sum <"$folder/layer.tar")
  cat >"$folder/config.json" <<JSON
{"os": "linux", "architecture": "${PLATFORM#*/}",
 "config": {"User": "65532", "Cmd": ["/bin/busybox", "sh", "-c",
                                     "trap exit TERM; /bin/busybox httpd -f -p 8080 -h /www & wait"]},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:${layer:0:64}"]}}
JSON
  jq '.config.Cmd = ["/bin/busybox", "sleep", "inf"]' "$folder/config.json" >"$folder/sandbox.json"
  cat >"$folder/manifest.json" <<JSON
[{"Config": "config.json", "Layers": ["layer.tar"],
  "RepoTags": ["$NODE_SAMPLE_IMAGE:1", "$NODE_SAMPLE_IMAGE:2"]},
 {"Config": "sandbox.json", "Layers": ["layer.tar"], "RepoTags": ["localhost/sandbox:1"]}]
JSON
  tar --create --file "$folder.tar" --directory "$folder" manifest.json config.json sandbox.json layer.tar
  rm -r "$folder"
}

# The node's control groups outlive its namespaces, so they are removed here. This is safe, because
# the kernel refuses to remove a group that is still in use.
node::remove_leftovers() {
  [[ -d $RUN_DIR/node ]] || return 0
  find /sys/fs/cgroup/k8s.io /sys/fs/cgroup/*/k8s.io -depth -type d -delete 2>/dev/null || true
  rm -r "$RUN_DIR/node"
}
