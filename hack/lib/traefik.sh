# shellcheck shell=bash
# Finds Traefik, the gateway of the tests, and grpcurl: on PATH, else from conda-forge.

TRAEFIK_VERSION=3.7.1

# traefik::use_program PROGRAM FOLDER PACKAGE
traefik::use_program() {
  kubernetes::use_from_conda "$@" || log::fatal "put $3 on PATH, or micromamba or conda so that it can be installed"
}

# These put the program on this shell's PATH.
traefik::use() { traefik::use_program traefik "traefik-$TRAEFIK_VERSION" "traefik=$TRAEFIK_VERSION"; }
traefik::use_grpcurl() { traefik::use_program grpcurl grpcurl grpcurl; }
