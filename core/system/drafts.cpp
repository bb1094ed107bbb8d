#include "system/drafts.h"

#include "model/paths.h"
#include "system/disk.h"
#include "system/native_path.h"

#include <loadlens/error.h>

namespace loadlens {
namespace {

namespace fs = std::filesystem;

void require(const std::error_code& error, const std::string& path) {
    if (error)
        throw Error("cannot write " + displayPath(path) + ": " + error.message());
}

} // namespace

std::string placeLike(const std::string& file, const std::string& scratch) {
    std::error_code error;
    fs::create_directories(pathOf(scratch + std::string(folderOf(file))), error);
    require(error, scratch);
    for (std::string_view kept = file; !folderOf(kept).empty(); kept = folderOf(kept)) {
        const std::string folder(folderOf(kept));
        for (const FolderEntry& entry : listFolder(folder).value_or(std::vector<FolderEntry>()))
            if (const std::string other = joinPath(folder, entry.name); other != kept) {
                fs::create_symlink(pathOf(other), pathOf(scratch + other), error);
                require(error, scratch);
            }
    }
    return scratch + file;
}

void requireFreeName(const std::string& path) {
    if (std::error_code ignored; fs::exists(fs::symlink_status(pathOf(path), ignored)))
        throw Error(displayPath(path) + " exists, and is never overwritten; choose a new name");
    if (kindOf(std::string(folderOf(path))) != FileKind::Folder)
        throw Error("cannot write " + displayPath(path) + ": its folder does not exist");
}

void saveAsNewFile(const std::string& draft, const std::string& path, const std::string& model) {
    std::error_code error;
    const fs::perms rights = fs::status(pathOf(model), error).permissions() & fs::perms::all;
    if (!error)
        fs::permissions(pathOf(draft), rights | fs::perms::owner_read, error);
    require(error, path);
    requireFreeName(path);
    fs::copy_file(pathOf(draft), pathOf(path), error);
    if (std::error_code ignored; error && error != std::errc::file_exists)
        fs::remove(pathOf(path), ignored);
    require(error, path);
}

std::string relativePath(const std::string& folder, const std::string& base) {
    const std::u8string relative = pathOf(folder).lexically_relative(pathOf(base)).generic_u8string();
    return {relative.begin(), relative.end()};
}

} // namespace loadlens
