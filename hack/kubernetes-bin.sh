#!/usr/bin/env bash
# Prints the folder of kube-apiserver, kube-controller-manager, kube-scheduler and kubectl,
# fetching them first if need be:
#
#   PATH=$(KUBE_VERSION=1.33 hack/kubernetes-bin.sh):$PATH

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"

kubernetes::bin_dir "$@"
