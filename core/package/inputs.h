#pragma once

#include "package/files.h"

namespace loadlens {

/// A binary among the inputs, or a file that is only named like one.
struct Library {
    std::string path;
    /// Several in a universal binary. An unknown CPU suits any.
    std::vector<Platform> platforms;
    /// Null for a loose file.
    const Archive* archive = nullptr;
    /// The user named this very file.
    bool named = false;
    /// The user named another part of its archive, so it counts only if that part needs it.
    bool bystander = false;
};

/// A file or entry that could hold native code, and is not judged.
struct UnjudgedFile {
    enum class Why : std::uint8_t {
        /// Nothing is known to load from where it lies, or it is closed to us.
        LeftAside,
        /// It is in a form that Loadlens cannot read, or is not there.
        Unreadable,
        /// It is damaged, and may be only a package's data.
        Damaged,
        /// It is damaged, and the user named it or Java or pip would open it.
        DamagedAndNeeded,
        /// It is an app for another device, of which its holder loads nothing.
        Carried,
    };

    std::string path;
    Why why = Why::LeftAside;
    /// Completes "The file ...".
    std::string reason;

    bool isDamaged() const { return why == Why::Damaged || why == Why::DamagedAndNeeded; }
    bool mayBeLoaded() const { return why != Why::Carried; }
    std::string describe() const;
};

/// What the user's files, folders and archives hold.
struct Inputs {
    std::vector<std::unique_ptr<Archive>> archives;
    std::vector<Library> libraries;
    std::vector<UnjudgedFile> unjudged;
    /// The libraries in jars whose entries are named with backslashes.
    std::vector<std::string> misnamed;
    /// The loose class files, by the input that holds them.
    std::map<std::string, std::vector<std::string>> classFiles;
    /// The folders into which Python packages are installed.
    std::set<std::string> sites;
    /// The folders of Node's packages, and of the projects that are named or have a node_modules folder.
    std::set<std::string> nodePackages;
};

/// Reads only headers, and mounts the archives' libraries in `files`. A path may lead into an archive.
/// Of a folder on a program's class path, only the classes and libraries count. Throws Error for a bad input.
Inputs readInputs(const std::vector<std::string>& paths, Files& files, const Progress& progress,
                  bool isClassPath = false);

} // namespace loadlens
