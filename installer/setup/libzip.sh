#!/usr/bin/env bash
# Builds libzip, static and without cryptography, into the cache and prints its prefix. The
# distribution has no static one, and its shared one loads OpenSSL, which takes a quarter of a typical check's time.

# shellcheck source=installer/setup/common.sh
source "$(dirname "$0")/common.sh"

type -P apt-get >/dev/null || exit 0
prefix=$cache/libzip-$(key "$(dpkg-query -W libzip-dev)")
cached "$prefix" static_library "$prefix" libzip '' -DENABLE_{COMMONCRYPTO,GNUTLS,MBEDTLS,OPENSSL,BZIP2,LZMA,ZSTD}=OFF \
    -DBUILD_{TOOLS,REGRESS,OSSFUZZ,EXAMPLES,DOC}=OFF
echo "$prefix"
