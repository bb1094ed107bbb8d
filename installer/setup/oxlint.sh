#!/usr/bin/env bash
# Installs the JavaScript linter oxlint from npm into the cache and prints its path.

# shellcheck source=installer/setup/common.sh
source "$(dirname "$0")/common.sh"

version=1.14.0
prefix=$cache/oxlint-$version
cached "$prefix" npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund "oxlint@$version"
echo "$prefix/node_modules/.bin/oxlint"
