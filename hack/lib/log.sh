# shellcheck shell=bash
# Progress and errors go to standard error, so that standard output holds only results.

log::status() { printf '+++ [%(%T)T] %s\n' -1 "$*" >&2; }

log::warning() { printf 'warning: %s\n' "$*" >&2; }

log::fatal() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}
