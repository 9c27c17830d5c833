# shellcheck shell=bash
# The local cluster's etcd.

ETCD_MINIMUM_VERSION=3.4.0
ETCD_MARK=member/made-by-local-up-cluster

etcd::require_version() {
  local banner
  banner=$(etcd --version 2>&1) || log::fatal "etcd does not run: $banner"
  [[ $banner =~ Version:\ ([0-9.]+) ]] || log::fatal "cannot read etcd's version from: $banner"
  printf '%s\n' "$ETCD_MINIMUM_VERSION" "${BASH_REMATCH[1]}" | sort --version-sort --check=quiet ||
    log::fatal "$(command -v etcd) is version ${BASH_REMATCH[1]}, which is too old:" \
      "Kubernetes needs etcd $ETCD_MINIMUM_VERSION or later"
}

# Refuses to start if that would erase somebody else's data. The data counts as ours if it is in the
# default ETCD_DIR, or if a local cluster left its mark there.
etcd::require_own_data() {
  [[ $PRESERVE_ETCD == true || $ETCD_DIR == "$CERT_DIR/etcd" || ! -e $ETCD_DIR/member ||
    -f $ETCD_DIR/$ETCD_MARK ]] ||
    log::fatal "$ETCD_DIR holds data that this script did not make, and will not erase:" \
      "set another ETCD_DIR, or remove $ETCD_DIR/member"
}

# Removes only what etcd wrote, since ETCD_DIR may be a folder that holds other things.
etcd::discard_data() {
  [[ $PRESERVE_ETCD == true ]] || rm -rf "$ETCD_DIR/member"
}

etcd::start() {
  local clients=https://127.0.0.1:$ETCD_PORT peers=https://127.0.0.1:$ETCD_PEER_PORT
  local tls=() side
  for side in "" peer-; do
    tls+=("--${side}cert-file=$CERT_DIR/etcd.crt" "--${side}key-file=$CERT_DIR/etcd.key"
      "--${side}trusted-ca-file=$CERT_DIR/etcd-ca.crt" "--${side}client-cert-auth")
  done

  log::status "Starting etcd"
  etcd::discard_data
  [[ -e $ETCD_DIR/member ]] || (umask 077 && mkdir -p "$ETCD_DIR/member" && : >"$ETCD_DIR/$ETCD_MARK")
  # etcd reads every ETCD_* variable as a flag; and 3.4 runs on Arm only when told to.
  process::start etcd "${IN_NETWORK[@]}" env -i "PATH=$PATH" "ETCD_UNSUPPORTED_ARCH=${PLATFORM#*/}" \
    etcd "--data-dir=$ETCD_DIR" "${tls[@]}" \
    "--listen-client-urls=$clients" "--advertise-client-urls=$clients" \
    "--listen-peer-urls=$peers" "--initial-advertise-peer-urls=$peers" \
    "--initial-cluster=default=$peers"
  process::await etcd cluster::probe "$clients/health" --cacert "$CERT_DIR/etcd-ca.crt" \
    --cert "$CERT_DIR/etcd-client.crt" --key "$CERT_DIR/etcd-client.key"
}
