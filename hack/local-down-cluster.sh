#!/usr/bin/env bash
# Stops the cluster that `ENABLE_DAEMON=true hack/local-up-cluster.sh` left running. Give it the
# same CERT_DIR. The data in etcd stays until a start without PRESERVE_ETCD=true.

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"
source "$ROOT/hack/lib/settings.sh"
source "$ROOT/hack/lib/process.sh"
source "$ROOT/hack/lib/node.sh"

(($# == 0)) || log::fatal "usage: [CERT_DIR=DIR] hack/local-down-cluster.sh"
[[ -f $RUN_DIR/order ]] || log::fatal "no cluster was started from $CERT_DIR"

mapfile -t components <"$RUN_DIR/order"
process::stop_in_reverse "${components[@]}"
node::remove_leftovers
log::status "Stopped"
