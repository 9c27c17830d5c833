#!/usr/bin/env bash
# Plays steps against a model of Prometheus, and prints how often the checks' verdicts are wrong.
# docs/maintainers/verdicts.md has these tables.

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"

packages::ensure "${PACKAGES_BUILD[@]}" "${PACKAGES_TEST[@]}"
build::targets benchmark analysis_test
FULL_TABLES=1 exec "$ROOT/build/benchmark/bin/analysis_test" --gtest_filter='ErrorRates.*' --gtest_brief=1
