#!/usr/bin/env bash
# Builds the Dockerfile with buildah, and writes the image to build/image/deployment-controller.tar.
# Needs root, but no Docker engine and no registry: mmdebstrap makes the base image, unless
# BASE_IMAGE names one. JOBS limits the compilers.

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"

(($# == 0)) || log::fatal "usage: [BASE_IMAGE=NAME] [JOBS=N] hack/build-image.sh"
((EUID == 0)) || log::fatal "building the image needs root"
packages::ensure "${PACKAGES_IMAGE[@]}"

folder=$ROOT/build/image
archive=$folder/deployment-controller.tar
name=$(awk -F '"' '/^ *image: / { print $2 }' "$ROOT/deploy/manage/workload.yaml")
mkdir -p "$folder/tmp"

# Runs buildah with its layers and the compiler's cache under build/, apart from the machine's own
# images. It gets its own mount namespace, because it leaves mounts behind that would keep build/
# from being removed.
builder() {
  TMPDIR=$folder/tmp unshare --mount buildah --root "$folder/storage" --runroot "$folder/run" "$@"
}

make_base_image() {
  local container
  log::status "Making a base image of Debian 12"
  mmdebstrap --quiet --variant=apt bookworm "$folder/base.tar"
  container=$(builder from scratch)
  builder add --quiet "$container" "$folder/base.tar" /
  builder commit --quiet --rm "$container" "$1" >/dev/null
  rm "$folder/base.tar"
}

if [[ -z ${BASE_IMAGE:-} ]]; then
  BASE_IMAGE=localhost/debian:12
  builder inspect --type image "$BASE_IMAGE" &>/dev/null || make_base_image "$BASE_IMAGE"
fi

log::status "Building $name"
builder build --isolation chroot --layers --build-arg "BASE_IMAGE=$BASE_IMAGE" \
  --build-arg "JOBS=${JOBS:-}" --tag "$name" "$ROOT" >&2
rm -f "$archive"
builder push --quiet "$name" "docker-archive:$archive:$name"
echo "$archive"
