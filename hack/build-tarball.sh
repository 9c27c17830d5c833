#!/usr/bin/env bash
# Builds the daemon and the kubectl plugin with the preset slim, packs them with the few libraries
# that they load, and prints the tarball's path. JOBS limits the compilers.

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"
source "$ROOT/hack/lib/slim.sh"

(($# == 0)) || log::fatal "usage: [JOBS=N] hack/build-tarball.sh"
packages::ensure "${PACKAGES_PACKAGING[@]}"
slim::build_libraries
build::targets slim deployment-controller kubectl-deploy

rm -rf "$ROOT/build/slim/packages"
cpack --config "$ROOT/build/slim/CPackConfig.cmake" -G TGZ -D CPACK_COMPONENTS_ALL=daemon >&2
echo "$ROOT"/build/slim/packages/deployment-controller-*.tar.gz
