#!/usr/bin/env bash
# Runs every linter, and fails if any of them objects.
#
#   hack/lint.sh                 All of them
#   hack/lint.sh format shell    Only these, of: format shell python web dependencies includes tidy
#   FOLDERS=pkg/rollout hack/lint.sh includes tidy    These two, on the folders that match

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"
source "$ROOT/hack/lib/web.sh"
cd "$ROOT" || exit

# on_files PATTERN... -- COMMAND... runs the command on the files that match, if there are any.
on_files() {
  local patterns=()
  while [[ $1 != -- ]]; do patterns+=("$1") && shift; done
  git ls-files -z --cached --others --exclude-standard -- "${patterns[@]}" |
    xargs -0 --no-run-if-empty "${@:2}"
}

lint_format() { on_files '*.cc' '*.h' -- clang-format --dry-run --Werror; }

lint_shell() { on_files '*.sh' .ci/run -- shellcheck; }

lint_python() { on_files '*.py' -- mypy --strict; }

lint_web() {
  web::use
  on_files '*.js' '*.ts' '*.css' '*.html' -- prettier --log-level warn --check &&
    on_files '*.js' -- eslint --config test/browser/eslint.config.js --max-warnings 0 &&
    tsc --project pkg/dashboard/web/jsconfig.json
}

lint_dependencies() { hack/check-dependencies.py; }

# In a unity build, a source gets the headers of the sources before it, which hides an #include that
# it lacks. So this parses each source by itself, with the flags of the preset dev. It leaves the
# tests out unless FOLDERS names them: they take longest, and no user builds them file by file.
lint_includes() {
  packages::ensure "${PACKAGES_BUILD[@]}" "${PACKAGES_TEST[@]}"
  build::configure dev || return
  jq --raw-output --arg folders "${FOLDERS:-^/(pkg|cmd)/}" --arg root "$ROOT" \
    'unique_by(.file)[] | select(.file | ltrimstr($root) | test($folders)) | .command + " -fsyntax-only -fmax-errors=3"' \
    build/dev/compile_commands.json |
    xargs --delimiter '\n' --max-args 1 --max-procs "${JOBS:-2}" sh -c
}

# The unity build has one translation unit for each folder. clang-tidy reads those, so that it
# parses the system's headers once for a folder and not once for every file.
lint_tidy() {
  packages::ensure "${PACKAGES_BUILD[@]}" "${PACKAGES_TEST[@]}"
  # It has a folder of its own, so that it can run beside a build.
  cmake -S "$ROOT" --preset test -B build/tidy >/dev/null || return
  jq --raw-output '.[].file' build/tidy/compile_commands.json | sort --unique |
    grep --extended-regexp "${FOLDERS:-.}" |
    xargs --delimiter '\n' --max-args 1 --max-procs "${JOBS:-2}" \
      clang-tidy -p build/tidy --quiet --config-file .clang-tidy \
      --extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics
}

linters=("$@")
((${#linters[@]})) || linters=(format shell python web dependencies includes tidy)
for linter in "${linters[@]}"; do
  declare -F "lint_$linter" >/dev/null ||
    log::fatal "unknown linter '$linter': choose from format, shell, python, web, dependencies, includes and tidy"
done

packages::ensure "${PACKAGES_LINT[@]}"
failed=()
for linter in "${linters[@]}"; do
  log::status "Linting: $linter"
  "lint_$linter" || failed+=("$linter")
done
((${#failed[@]} == 0)) || log::fatal "these linters objected: ${failed[*]}"
