# shellcheck shell=bash
# Finds Kubernetes' programs: on PATH, else from conda-forge, else from the official downloads.
#
#   KUBE_VERSION      1.34.3 or 1.34. When it is set, PATH counts only if it has that version.
#   KUBE_RELEASE_URL  Where the downloads are, for a mirror.
#   KUBE_CACHE_DIR    Where what was fetched is kept.

KUBE_DEFAULT_VERSION=1.34.3
KUBE_CONTROL_PLANE_PROGRAMS=(kube-apiserver kube-controller-manager kube-scheduler kubectl)

# kubernetes::bin_dir [PROGRAM...] prints a folder to put first on PATH. That provides the control
# plane, kubectl, and the programs named.
kubernetes::bin_dir() {
  local programs=("${KUBE_CONTROL_PLANE_PROGRAMS[@]}" "$@")
  local version=${KUBE_VERSION:-$KUBE_DEFAULT_VERSION}
  version=${version#v}
  [[ $version =~ ^[0-9]+\.[0-9]+(\.[0-9]+)?$ ]] ||
    log::fatal "KUBE_VERSION must look like 1.34.3 or 1.34, not '$version'"

  if kubernetes::all_on "$PATH" "${programs[@]}" &&
    [[ -z ${KUBE_VERSION:-} || "$(kube-apiserver --version)." == *" v$version."* ]]; then
    dirname "$(command -v kube-apiserver)"
    return
  fi

  local prefix
  prefix=$(kubernetes::cache_dir)/kubernetes-$version
  {
    flock 9
    if ! kubernetes::all_on "$prefix/bin" "${programs[@]}"; then
      kubernetes::install_from_conda "Kubernetes $version" "$prefix" \
        "kubernetes-server=$version" "kubernetes-client=$version" || true
      kubernetes::download_missing "$version" "$prefix/bin" "${programs[@]}"
    fi
  } 9>"$prefix.lock"
  echo "$prefix/bin"
}

# Puts that folder on this shell's PATH.
kubernetes::use() {
  local folder
  folder=$(kubernetes::bin_dir "$@")
  [[ $(command -v kube-apiserver) == "$folder"/* ]] || export PATH=$folder:$PATH
}

# Makes the folder for what is fetched, and prints its absolute path.
kubernetes::cache_dir() {
  local cache=${KUBE_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/deployment-controller}
  [[ $cache == /* ]] || cache=$PWD/$cache
  mkdir -p "$cache"
  echo "$cache"
}

kubernetes::all_on() {
  local search_path=$1 program
  for program in "${@:2}"; do
    PATH=$search_path command -v "$program" >/dev/null || return 1
  done
}

# kubernetes::install_from_conda WHAT PREFIX PACKAGE...
kubernetes::install_from_conda() {
  local what=$1 prefix=$2 conda
  conda=$(command -v micromamba || command -v conda) || return 1
  log::status "Installing $what from conda-forge"
  rm -rf "$prefix"
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "${@:3}" >&2 && return
  rm -rf "$prefix"
  log::warning "conda-forge did not give $what"
  return 1
}

# kubernetes::use_from_conda PROGRAM FOLDER PACKAGE puts the program on this shell's PATH, or fails.
# If it is not there yet, it is installed into that folder of the cache.
kubernetes::use_from_conda() {
  local prefix
  command -v "$1" >/dev/null && return
  prefix=$(kubernetes::cache_dir)/$2
  {
    flock 9
    [[ -x $prefix/bin/$1 ]] || kubernetes::install_from_conda "$3" "$prefix" "$3" || return 1
  } 9>"$prefix.lock"
  export PATH=$PATH:$prefix/bin
}

kubernetes::download_missing() {
  local version=$1 folder=$2 base=${KUBE_RELEASE_URL:-https://dl.k8s.io/release}
  local release=v$version platform program
  kubernetes::all_on "$folder" "${@:3}" && return

  platform=$(platform::detect)
  if [[ $version != *.*.* ]]; then
    release=$(kubernetes::fetch "$base/stable-$version.txt")
  fi
  mkdir -p "$folder"
  for program in "${@:3}"; do
    [[ -x $folder/$program ]] && continue
    log::status "Downloading $program $release"
    kubernetes::download_checked "$base/$release/bin/$platform/$program" "$folder/$program"
  done
}

# The file gets its name only once its checksum is right, so a bad one is never run.
kubernetes::download_checked() {
  local url=$1 file=$2 published actual
  published=$(kubernetes::fetch "$url.sha256")
  kubernetes::fetch "$url" >"$file.partial"
  actual=$(sha256sum <"$file.partial")
  if [[ ${actual:0:64} != "${published:0:64}" ]]; then
    rm "$file.partial"
    log::fatal "$url does not match its published checksum"
  fi
  chmod +x "$file.partial"
  mv "$file.partial" "$file"
}

kubernetes::fetch() {
  curl --fail --silent --show-error --location --connect-timeout 20 --speed-time 60 "$1" ||
    log::fatal "could not download $1"
}
