#include "elf_layout.h"

#include "support/process.h"

namespace loadlens::test {
namespace {

const std::vector<std::string> names = {"libone.so.1", "libtwo.so", "libthree.so.3", "libfour.so.4"};
const std::vector<std::string> folders = {"a", "b", "c", "host/lib"};

/// Where hwcaps, $LIB and $PLATFORM lead, and some that only look as if they might.
const std::vector<std::string> subfolders = {"glibc-hwcaps/x86-64-v2",
                                             "glibc-hwcaps/x86-64-v3",
                                             "glibc-hwcaps/x86-64-v4",
                                             "glibc-hwcaps/power9",
                                             "tls",
                                             "x86_64",
                                             "tls/x86_64",
                                             "haswell",
                                             "lib/x86_64-linux-gnu",
                                             "lib64"};

const std::string filtee = "libfiltee.so";

/// Part of glibc, so on every machine, yet not loaded by the probe.
const std::string systemLibrary = "libresolv.so.2";

} // namespace

ElfLayout::ElfLayout(int seed) : random_(seed) {
    addHosts();
    for (const auto& name : names)
        for (const auto& folder : random_.some(folders, 1, 3)) {
            addCopy(name, folder);
            if (random_.percent(25))
                addCopy(name, folder + '/' + random_.pick(subfolders));
        }
    write(random_.pick(folders) + '/' + filtee, library(filtee).defines({"function", "variable"}));
    write("a/libshim.so", library("libshim.so").defines({"function", "variable"}));
    write("top/libtop.so", soundLibrary("libtop.so").needs(names[0]));
    libraries_.insert(libraries_.end(), 3, path("top/libtop.so"));
}

void ElfLayout::addHosts() {
    const auto probe = program().objects(split(LOADLENS_PROBE_OBJECTS, ':'));
    const auto withLibrary = ElfBuilder(probe).needs("libhost.so").defines({"fromHost"});
    write("host/lib/libhost.so", soundLibrary("libhost.so"));
    hosts_ = {LOADLENS_PROBE,
              write("host/bin/only-rpath", ElfBuilder(probe).rpath("$ORIGIN/../../c:$ORIGIN/../lib")),
              write("host/bin/rpath", ElfBuilder(withLibrary).rpath("$ORIGIN/../lib:$ORIGIN/../../a")),
              write("host/bin/runpath", ElfBuilder(withLibrary).runpath("$ORIGIN/../lib")),
              write("host/bin/java", ElfBuilder(probe).rpath("$ORIGIN:$ORIGIN/../lib")),
              symlink("link-to-host", "host/bin/rpath")};
}

void ElfLayout::addCopy(const std::string& name, const std::string& folder) {
    const auto relative = folder + '/' + name;
    if (random_.percent(12)) {
        write(relative, unusableFile(name));
    } else if (random_.percent(6) && !libraries_.empty()) {
        symlink(relative, random_.pick(libraries_)); // one file under two names
    } else if (random_.percent(3)) {
        symlink(relative, "dangling");
    } else if (random_.percent(15)) {
        const auto target = "store/" + std::to_string(libraries_.size()) + '/' + name + ".0";
        libraries_.push_back(symlink(relative, write(target, soundLibrary(name))));
    } else {
        libraries_.push_back(write(relative, soundLibrary(name)));
    }
}

std::string ElfLayout::unusableFile(const std::string& name) {
    switch (random_.below(9)) {
    case 0:
    case 1: return library(name).cpu(Cpu::X86).bytes();
    case 2:
    case 3: return library(name).cpu(Cpu::Arm64).bytes();
    case 4: return std::string(200, 'x');
    case 5: return library(name).bytes().substr(0, random_.below(64));
    case 6: return program().bytes();
    // The OS ABI, its version, or the padding.
    case 7: return library(name).bytes().replace(7 + random_.below(3), 1, "\x40");
    default: return program().linkerOptions({"--no-pie"}).bytes();
    }
}

ElfBuilder ElfLayout::soundLibrary(const std::string& name) {
    const bool oddSoname = random_.percent(15);
    auto binary = library(oddSoname ? random_.pick({"", "libother.so", random_.pick(names)}) : name);
    addNeeds(binary, name);
    addSymbols(binary);
    if (random_.percent(35))
        binary.rpath(searchList());
    else if (random_.percent(50))
        binary.runpath(searchList());
    if (random_.percent(8))
        binary.linkerOptions({"-z", "nodefaultlib"});
    if (random_.percent(30))
        binary.linkerOptions({"--hash-style=sysv"});
    addRareTraits(binary);
    return binary;
}

void ElfLayout::addRareTraits(ElfBuilder& binary) {
    if (random_.percent(3))
        binary.linkerOptions({"-z", "nodlopen"});
    // No CPU has level 5.
    if (random_.percent(6))
        binary.needsCpuLevel(2 + random_.below(4));
    if (random_.percent(5))
        binary.initialExecTls(random_.percent(50) ? 100'000 : 64);
    if (random_.percent(8))
        binary.linkerOptions({random_.percent(50) ? "--filter" : "--auxiliary", filtee});
}

void ElfLayout::addNeeds(ElfBuilder& binary, const std::string& ownName) {
    bool usesVersion = false;
    for (const auto& name : random_.some(names, 0, 2)) {
        if (name == ownName)
            continue;
        const bool versioned = !usesVersion && random_.percent(20);
        usesVersion |= versioned;
        if (versioned)
            binary.needs(name, {random_.pick({"versioned@V1", "versioned@V2"})});
        else
            binary.needs(random_.percent(5) ? "$ORIGIN/../a/" + name : name);
    }
    if (random_.percent(20))
        binary.needs(systemLibrary);
    // A library cannot both define the symbol and take it from another.
    if (usesVersion)
        binary.defines({"other@@V1", "another@@V2"});
    else if (random_.percent(85))
        binary.defines(random_.percent(60)
                           ? std::vector<std::string>{"versioned@V1", "versioned@@V2"}
                           : std::vector{random_.pick({"versioned", "versioned@@V1", "versioned@V2"})});
    else if (random_.percent(50))
        binary.calls("versioned");
}

void ElfLayout::addSymbols(ElfBuilder& binary) {
    if (random_.percent(50))
        binary.defines({"function", "variable"});
    else if (random_.percent(20))
        binary.calls("function");
    else if (random_.percent(20))
        binary.reads("variable");
    if (random_.percent(4))
        binary.calls("fromHost");
    if (random_.percent(20))
        binary.readsIfPresent("optional");
}

std::string ElfLayout::searchList() {
    std::string list;
    for (const auto& folder : random_.some(folders, 1, 4)) {
        list += list.empty() ? "" : ":";
        if (random_.percent(25))
            list +=
                random_.pick({"$ORIGIN", "${ORIGIN}/", "$ORIGIN/../" + folder, "$ORIGIN/../../" + folder});
        else
            list +=
                path(folder) +
                (random_.percent(20) ? random_.pick({"/$LIB", "/$PLATFORM", "/${LIB}", "/$UNKNOWN"}) : "");
    }
    return list;
}

std::string ElfLayout::nextLdPreload() {
    if (!random_.percent(20))
        return {};
    return random_.pick({path("a/libshim.so"), "libshim.so", "libabsent.so:" + path("a/libshim.so"),
                         random_.pick(libraries_)});
}

Request ElfLayout::nextRequest() {
    Request request{.inputs = {random_.pick(libraries_)}, .host = random_.pick(hosts_)};
    request.searchPath.emplace();
    for (const auto& folder : random_.some(folders, 0, 4))
        request.searchPath->push_back(path(folder));
    if (random_.percent(25))
        request.preloads = {random_.pick(libraries_)};
    return request;
}

} // namespace loadlens::test
