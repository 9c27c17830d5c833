#!/usr/bin/env bash
# Rewrites the transcripts in test/simulation/transcripts/rollouts with what the controller does
# now. Review the result with `git diff`.

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"

packages::ensure "${PACKAGES_BUILD[@]}" "${PACKAGES_TEST[@]}"
build::targets "${PRESET:-dev}" transcripts_test
REWRITE_TRANSCRIPTS=1 exec "$ROOT/build/${PRESET:-dev}/bin/transcripts_test"
