# shellcheck shell=bash
# Shared by the set-up scripts. They print their result on stdout and their progress on stderr.

set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${LOADLENS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/loadlens}
[[ $cache == /* ]] || cache=$PWD/$cache
export root cache

say() { printf '%s\n' "$*" >&2; }

die() {
    say "$*"
    exit 1
}

# A short digest of the arguments, to name a cache entry after what went into it.
key() { printf '%s\n' "$@" | sha256sum | cut -c1-10; }

# cached DIR COMMAND...: unless DIR is complete, runs COMMAND in a scratch folder to fill it.
# Prefixes record their own path and cannot be moved into place, so a stamp, written last, marks
# completion. The output is shown only on failure.
cached() {
    local dir=$1
    shift
    [[ -e $dir/.complete ]] && return
    mkdir -p "$(dirname "$dir")"
    (
        flock 9
        [[ -e $dir/.complete ]] && exit
        say "Preparing $dir"
        rm -rf "$dir" "$dir.work"
        mkdir "$dir.work"
        set +e
        (
            set -e
            cd "$dir.work"
            "$@"
        ) >"$dir.log" 2>&1 9>&-
        local status=$?
        set -e
        if ((status != 0)); then
            tail -n 30 "$dir.log" >&2
            die "Could not prepare $dir; see $dir.log"
        fi
        rm -rf "$dir.work" "$dir.log"
        touch "$dir/.complete"
    ) 9>"$dir.lock"
}

# keep_licence FILE PREFIX NAME: where installer/notices.sh looks for it.
keep_licence() { install -Dm644 "$1" "$2/share/licenses/$3.txt"; }

# static_library PREFIX SOURCE-PACKAGE DEBIAN-RELEASE OPTION...: an empty release is this machine's.
static_library() {
    "$root/installer/setup/apt-source.sh" "$2" "$3"
    cmake -S "$2" -B build -G Ninja --install-prefix "$1" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DBUILD_SHARED_LIBS=OFF "${@:4}"
    cmake --build build --parallel "$(nproc)" --target install
    keep_licence "$2/debian/copyright" "$1" "$2"
}

# Debian 12 has no reproc, so there it comes from Debian 13's archive.
reproc_release() { apt-cache show libreproc-dev >/dev/null 2>&1 || echo trixie; }

conda_tool() { type -P micromamba || type -P mamba || type -P conda; }

# conda_create PREFIX ARGUMENT...
conda_create() { "$(conda_tool)" create --yes --quiet --override-channels -c conda-forge -p "$@"; }
