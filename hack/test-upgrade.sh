#!/usr/bin/env bash
# Upgrades one cluster through several Kubernetes versions, keeping its etcd data. Fails if the
# daemon creates or resizes a ReplicaSet after an upgrade, or creates one while two apiservers that
# disagree about a default answer it in turn.
#
#   hack/test-upgrade.sh                             From 1.31 to 1.34, with the release build
#   hack/test-upgrade.sh PATH                        With another deployment-controller
#   KUBE_VERSIONS="1.33 1.34" hack/test-upgrade.sh

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"
source "$ROOT/hack/lib/long-test.sh"

long_test::prepare "$@"

releases=
for version in ${KUBE_VERSIONS:-1.31 1.32 1.33 1.34}; do
  releases+=$(KUBE_VERSION=$version kubernetes::bin_dir):
done
# This is the last version in which a feature gate adds a default to pod templates.
gated_release=$(KUBE_VERSION=1.30 kubernetes::bin_dir)
KUBE_RELEASES=$releases KUBE_GATED_RELEASE=$gated_release long_test::run 'Upgrade*'
