#!/usr/bin/env bash
# Fills the local cluster with releases to look at: at a gate, under way, in a group, stalled and
# taken back. With ENABLE_PROMETHEUS=true, some have checks. It starts afresh each time that it runs.

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"
source "$ROOT/hack/lib/settings.sh"
source "$ROOT/hack/lib/process.sh"

(($# == 0)) || log::fatal "it takes no arguments; CERT_DIR chooses the cluster"
# It never goes by KUBECONFIG, which may name a real cluster.
process::is_running sim-kubelet ||
  log::fatal "no cluster with simulated pods runs from $CERT_DIR: start one with" \
    "ENABLE_DASHBOARD=true ENABLE_PROMETHEUS=true hack/local-up-cluster.sh"
export KUBECONFIG=$CERT_DIR/admin.kubeconfig
# shellcheck disable=SC2119 # No programs beyond the control plane.
kubernetes::use

namespaces=(shop payments search)
checks=
if process::is_running prometheus; then checks='checks: "error-rate < 5%, latency < 1.5x"'; fi

# deployment NAMESPACE NAME REPLICAS TAG [SETTING...] prints a manifest.
deployment() {
  local setting annotations=
  for setting in "${@:5}"; do annotations+=${setting:+deployment-controller.io/$setting,}; done
  cat <<YAML
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: $1, name: $2, labels: {demo: releases}, annotations: {$annotations}}
spec:
  replicas: $3
  selector: {matchLabels: {app: $2}}
  template:
    metadata: {labels: {app: $2}}
    spec:
      containers:
        - name: main
          image: localhost/$2:$4
          envFrom: [{configMapRef: {name: $2, optional: true}}]
YAML
}

# manifests VERSION prints all that the first or the second version consists of.
manifests() {
  local tags=(1.8.2 4.0.1 2.3.0 3.1.4 0.9.7 7.2.0) settings='CURRENCIES: "EUR,USD", LEGACY_CART: "on"'
  if (($1 == 2)); then
    tags=(1.9.0 4.1.0 2.4.0-http-errors-20 3.2.0-pull-error 0.10.0 7.3.0)
    settings='CURRENCIES: "EUR,USD,JPY", EXPRESS_PAY: "on"'
    [[ -n $checks ]] || tags[2]=2.4.0-crash-loop
  fi
  # It comes right before its Deployment, so that both edits make one revision.
  printf '%s\n' --- "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: checkout}, data: {$settings}}"
  deployment shop checkout 8 "${tags[0]}" 'canary: "1 1s, 25% manual, 50% 10m"' 'config: all' "$checks"
  deployment shop storefront 4 "${tags[1]}" 'canary: "25% 1s, 50% 30m, 75% manual"' 'group: front' "$checks"
  deployment shop catalog 4 "${tags[5]}" 'canary: "25% 1s, 50% 30m, 75% manual"' 'group: front' "$checks"
  deployment payments ledger 4 "${tags[2]}" 'canary: "25% 5m, 50% 5m"' "$checks"
  deployment search indexer 2 "${tags[3]}"
  deployment search suggest 2 "${tags[4]}" 'canary: "1 job/smoke, 50% 5m"'
  deployment payments invoices 1 5.5.0
  cat <<YAML
---
apiVersion: batch/v1
kind: CronJob
metadata: {namespace: search, name: smoke, annotations: {deployment-controller.io/test: "true"}}
spec:
  schedule: "@yearly"
  suspend: true
  jobTemplate:
    spec:
      template:
        spec: {restartPolicy: Never, containers: [{name: main, image: localhost/smoke:slow-start-500}]}
YAML
}

log::status "Starting the first versions"
kubectl delete deployments --all-namespaces --selector demo=releases --cascade=foreground >/dev/null
for namespace in "${namespaces[@]}"; do
  kubectl apply --filename - >/dev/null <<<"{\"apiVersion\": \"v1\", \"kind\": \"Namespace\",
    \"metadata\": {\"name\": \"$namespace\", \"labels\": {\"deployment-controller.io/managed\": \"true\"}}}"
done
manifests 1 | kubectl apply --filename - >/dev/null
for namespace in "${namespaces[@]}"; do
  kubectl rollout status deployments --namespace "$namespace" --selector demo=releases --timeout=120s >/dev/null
done

log::status "Releasing the second versions"
manifests 2 | kubectl apply --filename - >/dev/null
log::status "Done. Within a minute, each release has reached its gate, its hold or its failure"
