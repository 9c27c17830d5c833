# shellcheck shell=bash
# The real node's DNS. CoreDNS runs as a plain process in the cluster's network, on the node's address.

# Puts CoreDNS on this shell's PATH, or fails. Versions before 1.8.4 cannot read today's EndpointSlices.
dns::use() { kubernetes::use_from_conda coredns coredns 'coredns>=1.8.4'; }

# Call it after node::start, which writes the Corefile.
dns::start() {
  local token
  log::status "Starting CoreDNS"
  cluster::kubectl apply --filename "$ROOT/hack/node/dns-account.yaml" >/dev/null
  token=$(cluster::kubectl --namespace kube-system create token coredns --duration 8760h)
  certificates::write_kubeconfig coredns "$token"
  process::start coredns "${IN_NETWORK[@]}" coredns -conf "$RUN_DIR/node/Corefile"
  process::await coredns \
    "${IN_NETWORK[@]}" busybox nslookup -type=a kubernetes.default.svc.cluster.local "$NODE_ADDRESS"
}
