# shellcheck shell=bash
# The tools for the dashboard's page, which come from npm.

# Installs the versions that test/browser/package-lock.json names, and puts their programs on PATH.
web::use() {
  local folder=$ROOT/test/browser
  packages::ensure "${PACKAGES_WEB[@]}"
  if ! cmp --silent "$folder/package-lock.json" "$folder/node_modules/installed-lock.json"; then
    log::status "Installing the tools for the dashboard's page"
    npm ci --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel=error >&2 ||
      log::fatal "npm could not install the packages of $folder"
    cp "$folder/package-lock.json" "$folder/node_modules/installed-lock.json"
  fi
  PATH=$folder/node_modules/.bin:$PATH
}
