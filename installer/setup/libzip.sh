#!/usr/bin/env bash
# Builds libzip, static and without cryptography, into the cache and prints its prefix. Loading
# OpenSSL, as the distribution's build does, takes a quarter of a typical check's time.

# shellcheck source=installer/setup/common.sh
source "$(dirname "$0")/common.sh"

type -P apt-get >/dev/null || exit 0
prefix=$cache/libzip-$(key "$(dpkg-query -W libzip-dev) timegm")

build() {
    # Entries' times are never used, and mktime looks at /etc/localtime for each one.
    CFLAGS=-Dmktime=timegm static_library "$prefix" libzip '' -DENABLE_{COMMONCRYPTO,GNUTLS,MBEDTLS,OPENSSL,BZIP2,LZMA,ZSTD}=OFF \
        -DBUILD_{TOOLS,REGRESS,OSSFUZZ,EXAMPLES,DOC}=OFF
    sed -i 's/^Libs:.*/& -lz/' "$prefix/lib/pkgconfig/libzip.pc"
}

cached "$prefix" build
echo "$prefix"
