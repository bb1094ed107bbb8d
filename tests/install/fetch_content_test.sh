#!/usr/bin/env bash
# Usage: fetch_content_test.sh BUILD-FOLDER
# Builds the manual's example on the last commit, fetched by URL.

# shellcheck source=tests/install/linux_checks.sh
source "$(dirname "$0")/linux_checks.sh"

write_example fetched 2
sed -i -E "s|(GIT_REPOSITORY) [^ )]+|\1 \"file://$root\"|; s|(GIT_TAG) [^ )]+|\1 $(git -C "$root" rev-parse HEAD)|" \
    fetched/CMakeLists.txt
check 'without reproc, configuring says how to get it' \
    grep -F installer/setup/reproc.sh <(cmake -S fetched -B bare -G Ninja -DCMAKE_DISABLE_FIND_PACKAGE_reproc=ON 2>&1)
check 'and fetches nothing but Loadlens' finds_nothing -v '^loadlens-' <(ls bare/_deps)

prefixes="$("$root/installer/setup/reproc.sh");$("$root/installer/setup/fmt.sh")"
check 'the example builds from a git URL' build_example fetched built -DCMAKE_PREFIX_PATH="$prefixes" \
    -DLOADLENS_WARNINGS_AS_ERRORS=ON -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
check 'its build type is left alone' grep -x CMAKE_BUILD_TYPE:STRING= built/CMakeCache.txt
check_example built
check 'no program of ours is built unasked' finds_nothing . <(find built -type f -executable -name 'loadlens*')
check 'installing the example succeeds' cmake --install built --prefix installed
check 'and installs nothing of ours' test ! -e installed

check 'the probe is built and copied as the manual says' build_example fetched built -DWITH_PROBE=ON
check 'the probe lies beside the example' test -x built/loadlens-probe

check "its command line builds" build_example fetched built -DLOADLENS_BUILD_CLI=ON \
    -DWITH_CLI=ON -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=OFF
check 'it names a missing library' prints 1 liblost.so built/_deps/loadlens-build/bin/loadlens check libbroken.so
finish FetchContent
