# shellcheck shell=bash
# The local cluster's certificates and kubeconfig files, all in CERT_DIR.

CERTIFICATES_AUTHORITY=local-cluster-ca

# A real cluster's folder has files with the same names as ours. Overwriting its CA would do damage
# that cannot be undone.
certificates::require_own_folder() {
  [[ ! -s $CERT_DIR/ca.crt ||
    $(openssl x509 -in "$CERT_DIR/ca.crt" -noout -subject 2>&1) == *"$CERTIFICATES_AUTHORITY" ]] ||
    log::fatal "$CERT_DIR holds a ca.crt that this script did not make, and will not replace:" \
      "set another CERT_DIR"
}

certificates::request() {
  local name=$1 subject=$2 output
  output=$(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 \
    -subj "$subject" -keyout "$CERT_DIR/$name.key" -out "$CERT_DIR/$name.crt" "${@:3}" 2>&1) ||
    log::fatal "could not make the certificate $name: $output"
}

# certificates::issue AUTHORITY NAME SUBJECT [ALTERNATIVE_NAMES] makes a client certificate. With
# alternative names, a server can use the certificate too.
certificates::issue() {
  local authority=$CERT_DIR/$1 use=(-addext extendedKeyUsage=clientAuth)
  [[ -z ${4:-} ]] || use=(-addext "extendedKeyUsage=serverAuth,clientAuth" -addext "subjectAltName=$4")
  certificates::request "$2" "$3" -CA "$authority.crt" -CAkey "$authority.key" \
    -addext basicConstraints=critical,CA:FALSE "${use[@]}"
}

certificates::generate() {
  # admin.crt is made last. If it exists, all the other certificates exist too.
  if [[ $REUSE_CERTS == true ]] &&
    openssl x509 -checkend 86400 -in "$CERT_DIR/admin.crt" -noout &>/dev/null; then
    log::status "Reusing the certificates in $CERT_DIR"
    return
  fi
  log::status "Making certificates in $CERT_DIR"
  rm -f "$CERT_DIR/admin.crt"

  # etcd has a CA of its own, because any client that etcd accepts can bypass RBAC.
  certificates::request etcd-ca /CN=local-etcd-ca
  certificates::issue etcd-ca etcd /CN=etcd IP:127.0.0.1
  certificates::issue etcd-ca etcd-client /CN=kube-apiserver

  certificates::request ca "/CN=$CERTIFICATES_AUTHORITY"
  certificates::request service-account /CN=service-account-signer
  certificates::issue ca kube-apiserver /O=system:masters/CN=kube-apiserver \
    "IP:127.0.0.1,IP:$NODE_ADDRESS,IP:$API_SERVICE_ADDRESS,DNS:localhost,DNS:kubernetes.default.svc"
  certificates::issue ca kubelet "/O=system:nodes/CN=system:node:$NODE_NAME" "IP:$NODE_ADDRESS"
  local component
  for component in kube-controller-manager kube-scheduler kube-proxy; do
    certificates::issue ca "$component" "/CN=system:$component"
  done
  certificates::issue ca admin /O=system:masters/CN=admin
}

# certificates::write_kubeconfig NAME [TOKEN] writes NAME.kubeconfig. Without a token, it holds
# the certificate of that name.
certificates::write_kubeconfig() {
  local name=$1 credentials="client-certificate: $1.crt, client-key: $1.key"
  [[ -z ${2:-} ]] || credentials="token: $2"
  install -m 600 /dev/stdin "$CERT_DIR/$name.kubeconfig" <<YAML
apiVersion: v1
kind: Config
current-context: local
clusters:
  - name: local
    cluster: {server: "https://127.0.0.1:$API_SECURE_PORT", certificate-authority: ca.crt}
users:
  - name: $name
    user: {$credentials}
contexts:
  - name: local
    context: {cluster: local, user: $name}
YAML
}
