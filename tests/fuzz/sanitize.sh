#!/usr/bin/env bash
# Usage: sanitize.sh [CTEST-OPTION...]
# Builds the core tests into build/sanitize with the address and undefined-behaviour sanitizers, and runs them.
# They include the seeded mutation test of every parser.

# shellcheck source=installer/setup/common.sh
source "$(dirname "$0")/../../installer/setup/common.sh"

build=$root/build/sanitize
reproc=$("$root/installer/setup/reproc.sh")

# Unoptimised, because compiling takes far longer than these tests run.
cmake -S "$root" -B "$build" -G Ninja --log-level WARNING -DCMAKE_BUILD_TYPE=None -DLOADLENS_BUILD_GUI=OFF \
    -DCMAKE_PREFIX_PATH="$reproc" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
    -DCMAKE_CXX_FLAGS="-O0 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS" >/dev/null
cmake --build "$build" --target core-tests
ctest --test-dir "$build/tests/core" --parallel 2 --output-on-failure --no-tests=error "$@"
