#pragma once

#include "binary/assembly.h"
#include "binary/binary.h"
#include "binary/cuda_file.h"
#include "model/progress.h"
#include "package/archive.h"
#include "package/disk_view.h"

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

namespace loadlens {

/// Every file that one inspection reads, on disk or inside archives, each opened once.
class Files {
public:
    struct Found {
        /// Null when the file is absent or unreadable.
        const Binary* binary = nullptr;
        /// As asked for, but in the letter case that the disk has.
        std::string path = {};
        /// Why a file that exists cannot be read.
        std::string error = {};
        /// A snapshot does not tell whether it is there, or what it holds.
        bool unrecorded = false;
        int windowsError = 0;
    };

    /// What a snapshot keeps of a file that is no sound binary.
    struct Defect {
        Identity identity = {};
        std::string damage = {};
        std::optional<Impostor> impostor = {};
    };

    explicit Files(DiskView& disk = ownDisk()) : disk_(disk) {}
    DiskView& disk() const { return disk_; }

    /// Whether names ignore case from now on, as they do on Windows.
    void ignoreCase(bool ignores);
    /// Absolute links below this folder stay below it.
    void confineLinksTo(std::string root);
    /// Those of the folders whose network drive does not answer count as absent from now on.
    void avoidSilent(const std::vector<std::string>& folders);
    const std::vector<std::string>& silentFolders() const { return silent_; }
    bool isSilent(std::string_view path) const;
    /// These files count as absent, until the next call.
    void hide(std::vector<std::string> paths) { hidden_ = std::move(paths); }
    /// Where installed wheels would lie, beside the mounted ones.
    void overlayWheelsOn(std::vector<std::string> sitePackages);

    /// Makes an entry visible at its "a.jar!/dir/b.dll" path.
    void mount(const Archive& archive, const Archive::Entry& entry);
    /// Unpacks mounted entries ahead of their use, on several threads.
    void unpack(const std::vector<std::string>& paths, const Progress& progress);
    /// Counts against the limit on all that is unpacked. None when the data is corrupt.
    std::optional<Mapping> unpackEntry(const Archive& archive, const Archive::Entry& entry);
    UnpackBudget& budget() { return budget_; }

    const Found& open(const std::string& path);
    FileKind kind(const std::string& path);
    bool isFile(const std::string& path) { return kind(path) == FileKind::File; }
    bool isFolder(const std::string& path) { return kind(path) == FileKind::Folder; }
    /// As isInArchive(), without a look at the disk.
    bool isMounted(const std::string& path) const;
    /// Also for the entries that are not mounted.
    bool isInArchive(const std::string& path) const;
    /// Sorted by name. Inside archives only mounted entries show.
    const std::vector<FolderEntry>& list(const std::string& folder);
    /// Existing paths that match a pattern with '*' in any of its parts.
    std::vector<std::string> expand(const std::string& pattern);
    std::string realPath(const std::string& path);
    /// Empty when there is no such file. It may hold secrets, so no snapshot keeps it.
    std::string_view text(const std::string& path);
    /// The same for a file of the system or of a runtime, which a snapshot keeps whole.
    std::string_view settings(const std::string& path);
    /// Whether the bytes of the binary hold the text.
    bool spells(const Binary& file, const std::string& text);
    /// What follows ".so." in the name behind a link, or a PE file's version.
    std::string versionOf(const Binary& file, const std::string& path);
    /// With its contents, or null while it is not unpacked.
    void forEachMounted(const std::function<void(const Archive::Entry&, const Binary*)>& visit) const;
    /// Read on the first call.
    const CudaMarks& cudaMarks(const Binary& file);
    const Fatbin& fatbin(const Binary& file);
    /// Null for any other file than a .NET assembly.
    const Assembly* assembly(const std::string& path);

private:
    struct Mounted {
        const Archive* archive = nullptr;
        const Archive::Entry* entry = nullptr;
        const Binary* binary = nullptr;
    };

    bool isAbsentByListing(const std::string& path);
    FileKind kindOnDisk(const std::string& path);
    std::string locate(const std::string& path);
    std::string locateInArchives(const std::string& path);
    std::string matchCase(const std::string& path);
    Found openMounted(const std::string& path);
    Found openOnDisk(const std::string& path, const std::string& located);
    ReadAt sparseReader(const Binary& file);
    void adopt(const std::string& path, std::optional<Mapping> contents);

    Binary& addBinary(std::string path, Mapping contents);

    DiskView& disk_;
    bool ignoreCase_ = false;
    std::string linkRoot_;
    std::vector<std::string> hidden_;
    std::vector<std::string> silent_;
    std::vector<std::string> sitePackages_;
    UnpackBudget budget_;
    std::deque<Binary> binaries_;
    std::map<FileId, const Binary*> binaryOfId_;
    std::unordered_map<std::string, Found> opened_;
    std::unordered_map<std::string, std::vector<FolderEntry>> listings_;
    /// Those of `listings_` that are empty because they could not be listed.
    std::set<std::string> unlisted_;
    std::unordered_map<std::string, FileKind> kinds_;
    /// For each folder, how many libraries were asked of it one by one.
    std::unordered_map<std::string, int> looksInto_;
    std::map<std::string, Mounted> mounted_;
    /// By their tops.
    std::map<std::string, ArchiveKind, std::less<>> archives_;
    /// For the installed name of each mounted file of a wheel, and of each folder above it, the place in the
    /// first
    /// wheel below which it lies.
    std::unordered_map<std::string, std::string_view> wheelHolding_;
    std::set<std::string> wheelPrefixes_;
    std::unordered_map<const Binary*, CudaMarks> cudaMarks_;
    std::unordered_map<const Binary*, std::string> texts_;
    std::unordered_map<const Binary*, Fatbin> fatbins_;
    /// One or none for each file, as a snapshot keeps it.
    std::unordered_map<const Binary*, std::vector<Assembly>> assemblies_;
};

} // namespace loadlens
