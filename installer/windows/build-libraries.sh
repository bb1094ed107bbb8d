#!/usr/bin/env bash
# Cross-builds the libraries other than Qt, static, from the distribution's source packages into
# the cache, and prints their prefix.

# shellcheck source=installer/setup/common.sh
source "$(dirname "$0")/../setup/common.sh"

mingw=x86_64-w64-mingw32
qt=$("$root/installer/windows/build-qt.sh")

fetch() {
    "$root/installer/setup/apt-source.sh" "$1" "${release:-}"
    install -D "$1/debian/copyright" "$prefix/share/licenses/$1.txt"
}

# cmake_project FOLDER OPTION...
cmake_project() {
    local build=build-${1##*/}
    cmake -S "$1" -B "$build" -G Ninja --toolchain "$root/installer/windows/toolchain.cmake" \
        --install-prefix "$prefix" -DCMAKE_FIND_ROOT_PATH="$prefix" -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_C_FLAGS_RELEASE='-O2 -DNDEBUG' -DBUILD_SHARED_LIBS=OFF "${@:2}"
    cmake --build "$build" --parallel "$(nproc)" --target "${target:-install}"
}

# cmake_library SOURCE-PACKAGE OPTION...
cmake_library() {
    fetch "$1"
    cmake_project "$@"
}

# c_library NAME HEADER GCC-ARGUMENT...: for a few C files without a CMake build.
c_library() {
    $mingw-gcc-posix -O2 -c "${@:3}"
    $mingw-ar rcs "$prefix/lib/lib$1.a" ./*.o
    rm ./*.o
    cp "$2" "$prefix/include"
}

# header_library PACKAGE NAME: the distribution's headers suit any platform. They are unpacked here
# because /usr/include must stay out of a cross-build.
header_library() {
    apt-get -o "APT::Sandbox::User=$(id -un)" download "$1"
    dpkg-deb --extract "$1"_*.deb "$1"
    cp "$1/usr/share/doc/$1/copyright" "$prefix/share/licenses/$2.txt"
    rm -r "$1/usr/share/doc"
    cp -a "$1"/usr/* "$prefix"
    # CMake does not look in a Linux multiarch folder, and the files there cannot be moved.
    find "$1/usr" -path '*/lib/*/cmake/*Config*.cmake' -printf '%P\n' | while read -r file; do
        echo "include(\"$prefix/$file\")" | install -Dm644 /dev/stdin "$prefix/lib/cmake/${file#*/cmake/}"
    done
}

# pkg_config_file NAME VERSION LIBRARIES [FLAGS]: with only static libraries here, nothing is private.
pkg_config_file() {
    printf '%s\n' "Name: $1" "Description: $1" "Version: $2" "Cflags: -I\${pcfiledir}/../../include ${4:-}" \
        "Libs: -L\${pcfiledir}/.. $3" >"$prefix/lib/pkgconfig/$1.pc"
}

version_of() { dpkg-parsechangelog -l "$1/debian/changelog" -S Version | sed 's/[-+].*//'; }

build_libarchive() {
    fetch bzip2
    c_library bz2 bzip2/bzlib.h bzip2/{blocksort,bzlib,compress,crctable,decompress,huffman,randtable}.c
    cmake_library xz-utils -DBUILD_TESTING=OFF
    fetch libzstd
    cmake_project libzstd/build/cmake -DZSTD_{BUILD_PROGRAMS,BUILD_SHARED,LEGACY_SUPPORT,MULTITHREAD_SUPPORT}=OFF
    # Qt has functions of these names too.
    local name flags=-DLZMA_API_STATIC
    for name in blake2s{,_init,_init_key,_init_param,_update,_final}; do flags+=" -D$name=archive_$name"; done
    # Its install target would compile everything again, for a DLL. The test for ZLIB_WINAPI runs a program, which a
    # cross-build cannot do, so its answer is given.
    target=archive_static cmake_library libarchive -DCMAKE_C_FLAGS="$flags" \
        -DENABLE_{ACL,CAT,CNG,CPIO,EXPAT,ICONV,LIBB2,LIBXML2,LZ4,OPENSSL,PCREPOSIX,TAR,TEST,WERROR,XATTR}=OFF \
        -DZLIB_{LIBRARY,WINAPI_WITH_LIB}="$prefix/lib/libz.a" -DZLIB_WINAPI=OFF
    cp build-libarchive/libarchive/libarchive*.a "$prefix/lib/libarchive.a"
    cp libarchive/libarchive/archive{,_entry}.h "$prefix/include"
    pkg_config_file libarchive "$(version_of libarchive)" '-larchive -llzma -lzstd -lbz2' -DLIBARCHIVE_STATIC
}

build() {
    # Copied, so that the import library beside it is never chosen.
    install -Dm644 -t "$prefix/lib" /usr/$mingw/lib/libz.a
    install -Dm644 -t "$prefix/include" /usr/$mingw/include/{zlib,zconf}.h

    cmake_library libzip -DENABLE_{COMMONCRYPTO,GNUTLS,MBEDTLS,OPENSSL,WINDOWS_CRYPTO,BZIP2,LZMA,ZSTD}=OFF \
        -DBUILD_{TOOLS,REGRESS,OSSFUZZ,EXAMPLES,DOC}=OFF -DZLIB_LIBRARY="$prefix/lib/libz.a"
    pkg_config_file libzip "$(version_of libzip)" -lzip
    pkg_config_file zlib "$(sed -n 's/^#define ZLIB_VERSION "\(.*\)"/\1/p' "$prefix/include/zlib.h")" -lz
    sed -n '1,/^\*\//p' "$prefix/include/zlib.h" >"$prefix/share/licenses/zlib.txt"

    # Before 1.15 libdeflate has no CMake build.
    fetch libdeflate
    c_library deflate libdeflate/libdeflate.h -Ilibdeflate libdeflate/lib/{,x86/}*.c
    pkg_config_file libdeflate "$(version_of libdeflate)" -ldeflate

    build_libarchive
    cmake_library fmtlib -DFMT_{DOC,TEST}=OFF
    cmake_library pugixml
    release=$(reproc_release) cmake_library reproc
    fetch qcustomplot
    cmake_project "$root/installer/windows/qcustomplot" -DSOURCE="$PWD/qcustomplot" -DCMAKE_FIND_ROOT_PATH="$qt" \
        -DQT_HOST_PATH=/usr -DCMAKE_BUILD_TYPE=MinSizeRel
    header_library nlohmann-json3-dev nlohmann-json
    header_library libcli11-dev cli11
    header_library libutfcpp-dev utfcpp
}

versions=$(apt-cache show --no-all-versions libz-mingw-w64-dev libzip-dev libdeflate-dev libfmt-dev \
    libarchive-dev libbz2-dev liblzma-dev libzstd-dev \
    libpugixml-dev nlohmann-json3-dev libcli11-dev libutfcpp-dev libqcustomplot-dev | grep '^Version:')
prefix=$cache/windows/libraries-$(key "$versions" "${qt##*/}" "$(<"$0")" \
    "$(<"$root/installer/windows/qcustomplot/CMakeLists.txt")" "$($mingw-g++-posix -dumpversion)")
cached "$prefix" build
echo "$prefix"
