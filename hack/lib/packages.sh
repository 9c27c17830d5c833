# shellcheck shell=bash disable=SC2034
# Every Debian package that the project needs. PACKAGE:PROGRAM is also satisfied by that program
# on PATH, wherever it came from.

# To compile the daemon. The Dockerfile installs these too.
PACKAGES_BUILD=(
  ccache:ccache
  cmake
  g++
  libabsl-dev
  libcivetweb-dev
  libcurl4-openssl-dev
  libevent-dev
  libgflags-dev
  libgoogle-glog-dev
  libprotozero-dev
  libssl-dev
  libyaml-cpp-dev
  libyaml-dev
  ninja-build:ninja
  nlohmann-json3-dev
  prometheus-cpp-dev
  zlib1g-dev
)

# To build the libraries of the image and the tarball.
PACKAGES_SLIM=(ca-certificates dpkg-dev libunwind-dev)

# To run a local cluster.
PACKAGES_CLUSTER=(
  ca-certificates
  curl:curl
  etcd-server:etcd
  iproute2:ss
  openssl:openssl
)

# For its ENABLE_PROMETHEUS=true.
PACKAGES_PROMETHEUS=(prometheus:prometheus)

PACKAGES_TEST=(
  containerd:containerd
  docker-registry:docker-registry
  etcd-client:etcdctl
  jq:jq
  libbenchmark-dev
  libcpprest-dev
  libgmock-dev
  libgtest-dev
  prometheus:promtool
  python3:python3
  tmux:tmux
  zsh:zsh
)

# To lint the dashboard's page, and to test it. test/browser/package.json names the rest.
PACKAGES_WEB=(nodejs:node npm:npm)
PACKAGES_BROWSER=(chromium:chromium fonts-dejavu-core)

PACKAGES_FUZZ=(clang libclang-rt-dev)

PACKAGES_LINT=(
  clang-format
  clang-tidy
  git:git
  mypy:mypy
  shellcheck:shellcheck
)

# To run real Pods.
PACKAGES_NODE=(
  busybox:busybox
  containerd:containerd
  containernetworking-plugins
  iptables
  jq:jq
  runc:runc
  socat:socat
)

# To build the image without a Docker engine or a registry.
PACKAGES_IMAGE=(
  buildah:buildah
  mmdebstrap:mmdebstrap
)

# To make the packages, to try the tarball on a bare system, and to install from a git URL.
PACKAGES_PACKAGING=(
  dpkg-dev
  file:file
  git:git
  mmdebstrap:mmdebstrap
  patchelf:patchelf
)

packages::is_present() {
  local entry=$1
  if [[ $entry == *:* ]] && command -v "${entry#*:}" >/dev/null; then return 0; fi
  [[ $(dpkg-query --show --showformat='${db:Status-Status}' "${entry%:*}" 2>/dev/null) == installed ]]
}

# Installs those of the given entries that are missing. Needs root or sudo only if there are any.
packages::ensure() {
  local entry missing=() as_root=()
  for entry in "$@"; do
    packages::is_present "$entry" || missing+=("${entry%:*}")
  done
  ((${#missing[@]})) || return 0

  if ! command -v apt-get >/dev/null; then
    log::warning "this is not Debian; going on as if it had the like of: ${missing[*]}"
    return 0
  fi
  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      log::fatal "packages are missing, and so is sudo. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi

  log::status "Installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  # One unreachable source among several is no reason to give up.
  "${apt[@]}" update >&2 || log::warning "apt-get update failed; using the lists at hand"
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null ||
    log::fatal "could not install ${missing[*]}"
}
