#!/usr/bin/env bash
# Fuzzes our parsers with libFuzzer under ASan and UBSan, one after another.
#
#   hack/fuzz.sh                           Every target, ten minutes each
#   FUZZ_SECONDS=30 hack/fuzz.sh framing   Only these, of: objects framing quantity duration kubeconfig
#                                          plan plan-record route route-record limits check-results
#                                          parameters checks-file prometheus-reply notifications-file chat-text
#                                          manifests
#
# Corpora, logs and findings stay in build/fuzz/runs/TARGET. To replay a finding:
#
#   FUZZ_TARGET=framing build/fuzz/bin/fuzzer build/fuzz/runs/framing/crash-...

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"

seconds=${FUZZ_SECONDS:-600}
[[ $seconds =~ ^[1-9][0-9]*$ ]] || log::fatal "FUZZ_SECONDS must be a positive number, not '$seconds'"

packages::ensure "${PACKAGES_BUILD[@]}" "${PACKAGES_TEST[@]}" "${PACKAGES_FUZZ[@]}"
build::targets fuzz fuzzer
fuzzer=$ROOT/build/fuzz/bin/fuzzer

known=$(env -u FUZZ_TARGET "$fuzzer")
targets=("$@")
((${#targets[@]})) || mapfile -t targets <<<"$known"
for target in "${targets[@]}"; do
  grep --quiet --line-regexp --fixed-strings -- "$target" <<<"$known" ||
    log::fatal "unknown target '$target': choose from ${known//$'\n'/ }"
done

failed=()
for target in "${targets[@]}"; do
  run=$ROOT/build/fuzz/runs/$target
  mkdir -p "$run/corpus"
  log::status "Fuzzing $target for $seconds s"
  if FUZZ_TARGET=$target "$fuzzer" -max_total_time="$seconds" -timeout=20 \
    -artifact_prefix="$run/" "$run/corpus" 2>"$run/log"; then
    echo "$target: $(tail -n 1 "$run/log")"
  else
    tail -n 40 "$run/log" >&2
    failed+=("$target")
  fi
done
((${#failed[@]} == 0)) || log::fatal "the fuzzer found faults in: ${failed[*]}"
