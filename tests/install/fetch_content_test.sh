#!/usr/bin/env bash
# Usage: fetch_content_test.sh BUILD-FOLDER
# Builds the manual's example on the last commit, fetched by URL.

# shellcheck source=tests/install/linux_checks.sh
source "$(dirname "$0")/linux_checks.sh"

write_example fetched 2
sed -i -E "s|(GIT_REPOSITORY) [^ )]+|\1 \"file://$root\"|; s|(GIT_TAG) [^ )]+|\1 $(git -C "$root" rev-parse HEAD)|" \
    fetched/CMakeLists.txt
check 'the example is configured from a git URL, with nothing from the cache' cmake -S fetched -B first -G Ninja
check 'its build type is left alone' grep -x CMAKE_BUILD_TYPE:STRING= first/CMakeCache.txt

# Built in the same place inside the clone, and with the same options, the core's objects are those in ccache.
clone=$scratch/first/_deps/loadlens-src
export CCACHE_BASEDIR=$clone
check 'the example builds' build_example fetched "$clone/build" -DFETCHCONTENT_SOURCE_DIR_LOADLENS="$clone" \
    -DCMAKE_PREFIX_PATH="$scratch/first/_deps/loadlens-build/reproc;$("$root/installer/setup/fmt.sh")" \
    -DCMAKE_BUILD_TYPE=Release -DLOADLENS_WARNINGS_AS_ERRORS=ON -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
check_example "$clone/build"
check 'no program of ours is built unasked' finds_nothing . <(find "$clone/build" -type f -executable -name 'loadlens*')
check 'installing the example succeeds' cmake --install "$clone/build" --prefix installed
check 'and installs nothing of ours' test ! -e installed

check 'the probe is built and copied as the manual says' build_example fetched "$clone/build" -DWITH_PROBE=ON
check 'the probe lies beside the example' test -x "$clone/build/loadlens-probe"

check "the clone's command line builds" build_example fetched "$clone/build" -DLOADLENS_BUILD_CLI=ON \
    -DWITH_CLI=ON -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=OFF
check 'it names a missing library' prints 1 liblost.so "$clone"/build/_deps/loadlens-build/bin/loadlens check libbroken.so
finish FetchContent
