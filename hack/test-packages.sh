#!/usr/bin/env bash
# Installs the daemon outside the checkout from the .deb, from the tarball and from a git URL, and
# has each copy run a rollout on a local cluster. The machine's own packages stay as they are. The
# git URL gives the last commit, not the work tree. hack/lib/install-test.sh names the variables.
#
#   hack/test-packages.sh                All three
#   hack/test-packages.sh deb tarball    Without the clone, which takes a whole release build

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"
source "$ROOT/hack/lib/install-test.sh"

origins=("$@")
(($#)) || origins=(deb tarball git)
for origin in "${origins[@]}"; do
  [[ $origin == @(deb|tarball|git) ]] || log::fatal "usage: hack/test-packages.sh [deb] [tarball] [git]"
done

make_packages() { cpack --config "$BUILD_DIR/CPackConfig.cmake" -G "$1" -B "$WORK/packages" >&2; }

# Each of these puts the daemon into PREFIX/bin.
install_from_deb() {
  local deb
  make_packages DEB
  for deb in "$WORK"/packages/*.deb; do
    dpkg-checkbuilddeps -I -d "$(dpkg-deb --field "$deb" Depends)" /dev/null ||
      log::fatal "$deb depends on packages that its own build did not need"
    dpkg-deb --extract "$deb" "$WORK/root"
  done
  [[ $(dpkg-deb --field "$WORK"/packages/deployment-controller_*.deb Depends) == *libgoogle-glog* ]] ||
    log::fatal "the daemon's .deb does not name the libraries that it loads"
  mv "$WORK/root/usr" "$1"
}

install_from_tarball() {
  make_packages TGZ
  mkdir "$1"
  tar --extract --file "$WORK"/packages/deployment-controller-*.tar.gz --directory "$1"
}

install_from_git() {
  git clone --quiet "file://$ROOT" "$WORK/clone"
  cmake -S "$WORK/clone" --preset release >/dev/null
  cmake --build "$WORK/clone/build/release" --target deployment-controller >&2
  cmake --install "$WORK/clone/build/release" --component daemon --prefix "$1" >/dev/null
  rm -rf "$WORK/clone"
}

# roll_out_with PREFIX
roll_out_with() {
  "$1/bin/deployment-controller" version
  kubectl kustomize "$1/share/deployment-controller/deploy/manage" >/dev/null
  install_test::start_cluster "$1/bin"
  kubectl create deployment web --image=web:1 --replicas=3
  install_test::await_rollout web web:1
  kubectl set image deployment/web web=web:2
  install_test::await_rollout web web:2
  install_test::stop_cluster
}

install_test::prepare test-packages
for origin in "${origins[@]}"; do
  log::status "Installing: $origin"
  "install_from_$origin" "$WORK/from-$origin"
  roll_out_with "$WORK/from-$origin"
done
log::status "Passed"
