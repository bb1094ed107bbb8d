#!/usr/bin/env bash
# Usage: package.sh BUILD-FOLDER LIBRARY-PREFIX...
# Makes the installer and the portable zip in BUILD-FOLDER.

# shellcheck source=installer/setup/common.sh
source "$(dirname "$0")/../setup/common.sh"

build=$(realpath "$1")
version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/CMakeCache.txt")
name=loadlens-$version
files=$build/package/$name

rm -rf "$build/package" "$build"/loadlens-*-{setup.exe,portable.zip}
mkdir -p "$files"

for program in loadlens loadlens-gui loadlens-probe; do
    x86_64-w64-mingw32-strip -o "$files/$program.exe" "$build/bin/$program.exe"
done
cp "$root/LICENSE" "$files/LICENSE.txt"
"$root/installer/windows/notices.sh" "${@:2}" >"$files/THIRD-PARTY-NOTICES.txt"

(cd "$build/package" && zip -qr "$build/$name-portable.zip" "$name")
makensis -V2 -WX -DVERSION="$version" -DFILES="$files" -DICON="$build/loadlens.ico" \
    -DOUTPUT="$build/$name-setup.exe" "$root/installer/windows/loadlens.nsi"
say "Made $build/$name-setup.exe and $name-portable.zip"
