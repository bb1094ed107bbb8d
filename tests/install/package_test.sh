#!/usr/bin/env bash
# Usage: package_test.sh BUILD-FOLDER
# Unpacks the .deb and the tarball, and uses them as a desktop does. Needs a display.

# shellcheck source=tests/install/linux_checks.sh
source "$(dirname "$0")/linux_checks.sh"

export HOME=$scratch/home XDG_{CONFIG,DATA,CACHE}_HOME="$scratch/home" XDG_CONFIG_DIRS=$scratch/home LC_ALL=C.UTF-8
deb=$(echo "$build"/loadlens_*.deb)
dpkg-deb --extract "$deb" deb
mkdir tarball
tar -xzf "$build"/loadlens-*.tar.gz -C tarball --strip-components 1

depends_name_each_library() {
    local depends name owner
    depends=" $(dpkg-deb --field "$deb" Depends),"
    for name in $(objdump -p deb/usr/bin/* | awk '$1 == "NEEDED" { print $2 }' | sort -u); do
        compgen -G "deb/usr/lib*/loadlens/$name" && continue
        owner=$(dpkg-query --search "*/$(cc -print-multiarch)/$name") && echo "$owner" &&
            [[ $depends == *" ${owner%%:*}"[\ ,]* ]] || return
    done
    [[ $depends == *' qt6-qpa-plugins'[\ ,]* ]]
}

# opens_window PREFIX: the title names the file once the verdict is shown.
opens_window() {
    QT_QPA_PLATFORM=xcb "$1/bin/loadlens-gui" libbroken.so &
    local status=0
    window_appears libbroken.so || status=1
    kill $!
    wait $!
    return $status
}

check 'Depends names the package of each library' depends_name_each_library
check "the .deb's files are root's, and readable by all" \
    finds_nothing -vE '^(drwxr-xr-x|-rw[-x]r-[-x]r-[-x]|lrwxrwxrwx) root/root ' <(dpkg-deb --contents "$deb")
check 'the tarball holds what the .deb does' diff -r -x man deb/usr tarball
for prefix in "$scratch/deb/usr" "$scratch/tarball"; do
    check_tree "$prefix"
    check 'the window shows a verdict' opens_window "$prefix"
done
check_find_package "$scratch/deb/usr"

libraries=(libzip libarchive liblzma libzstd libbz2 libc6 libdeflate zlib nettle reproc pugixml fmt nlohmann utfcpp cli11
    libstdc++ qt6 qcustomplot)
was_built loadlens-lief && libraries+=(lief mbedtls spdlog)
for name in "${libraries[@]}"; do
    check "a notice for $name" grep -i "^======== .*$name" tarball/share/doc/loadlens/THIRD-PARTY-NOTICES.txt
done

# A desktop with only this package, the standard types, and one other program.
share=$scratch/deb/usr/share
cp /usr/share/mime/packages/freedesktop.org.xml "$share/mime/packages"
export XDG_DATA_DIRS=$share PATH=$scratch/deb/usr/bin:$PATH
update-mime-database "$share/mime"
check 'the desktop entry is valid' desktop-file-validate "$share/applications/loadlens-gui.desktop"
check 'its icon is there' test -s "$share/icons/hicolor/scalable/apps/loadlens.svg"

# opens FILE DEFAULT: Loadlens is offered for the file, and DEFAULT opens it.
opens() {
    local type
    type=$(gio info --attributes standard::content-type "$1" | sed -n 's/.*content-type: //p')
    gio mime "$type" | tee openers && head -n 1 openers | grep -F "$2" && grep -P '^\tloadlens-gui' openers
}

# other_program_opens TYPE: its name sorts after ours, so it wins no tie.
other_program_opens() {
    printf '%s\n' '[Desktop Entry]' Type=Application Name=Other 'Exec=true %f' "MimeType=$1;" \
        >"$share/applications/other.desktop"
    update-desktop-database "$share/applications"
}

zip -q app.jar libsound.so
cp app.jar app.whl
for file in app.{exe,dll,pyd,dylib}; do
    printf 'MZ\0\0' >"$file"
done
other_program_opens application/x-java-archive
check "Java's own opener keeps jars" opens app.jar other.desktop
other_program_opens application/zip
check 'an archive manager keeps jars' opens app.jar other.desktop
check 'an archive manager keeps wheels' opens app.whl other.desktop
other_program_opens application/x-ms-dos-executable
check 'Wine keeps Windows programs' opens app.exe other.desktop
for file in libsound.so app.{dll,pyd,dylib}; do
    check "Loadlens opens $file" opens "$file" loadlens-gui.desktop
done
finish package
