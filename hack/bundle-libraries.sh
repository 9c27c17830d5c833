#!/usr/bin/env bash
# Copies the shared libraries that the installed programs load into PREFIX/lib/deployment-controller,
# and makes the programs look there, wherever PREFIX is moved. cpack runs it for the tarball.
#
# The C library stays out, because it works only with the loader that it was built with.

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"
source "$ROOT/hack/lib/image.sh"
source "$ROOT/hack/lib/slim.sh"

(($# == 1)) || log::fatal "usage: hack/bundle-libraries.sh PREFIX"
command -v patchelf >/dev/null || log::fatal "the tarball needs patchelf: apt-get install patchelf"

prefix=$1
libraries=lib/deployment-controller
licences=$prefix/share/doc/deployment-controller/libraries

record() {
  install -D -m 644 "/usr/share/doc/$1/copyright" "$licences/$1.copyright"
  dpkg-query --show --showformat='${Package} ${Version}\n' "$1" >>"$licences/versions.txt"
}

bundle() {
  local library=$1 package
  package=$(image::package_of "$library")
  [[ $package != libc6 ]] || return 0
  install -D -m 644 "$library" "$prefix/$libraries/$(basename "$library")"
  record "$package"
}

programs=("$prefix"/bin/{deployment-controller,kubectl-deploy})
for library in $(for program in "${programs[@]}"; do image::libraries_of "$program"; done | sort --unique); do
  bundle "$library"
done
# What is linked in is not among those.
for package in "${SLIM_PACKAGES[@]}"; do record "$package"; done
sort --unique --output "$licences/versions.txt" "$licences/versions.txt"
# An RPATH also applies to the libraries that a library loads, which a RUNPATH does not. Unlike
# LD_LIBRARY_PATH, it does not reach the login plugins that the programs start.
patchelf --force-rpath --set-rpath "\$ORIGIN/../$libraries" "${programs[@]}"
