#include "model/paths.h"
#include "model/text.h"
#include "system/disk.h"
#include "system/native_path.h"

#include <loadlens/error.h>

#include <fstream>
#include <random>

namespace loadlens {
namespace {

namespace fs = std::filesystem;

bool write(const fs::path& path, std::string_view bytes) {
    std::ofstream file(path, std::ios::binary);
    file << bytes;
    file.close();
    return !file.fail();
}

bool isSameFile(const std::string& inspected, const std::string& output) {
    // A saved report can name any server, and looking there would connect to it.
    const auto lastPart = [](const std::string& path) { return split(path, "/\\").back(); };
    if (inspected.find_first_not_of("/\\") >= 2 && !equalsIgnoringCase(lastPart(inspected), lastPart(output)))
        return false;
    std::error_code ignored;
    return fs::equivalent(pathOf(inspected), pathOf(output), ignored);
}

fs::path draftBeside(fs::path target) {
    return target += ".part" + std::to_string(std::random_device()());
}

} // namespace

void requireReplaceable(const std::string& file) {
    const fs::path path = pathOf(file);
    std::error_code error;
    if (fs::is_directory(path, error))
        throw Error("cannot write " + file + ": it is a folder");
    if (file.empty() || fs::is_other(path, error))
        return;
    if (path.has_parent_path() && !fs::is_directory(path.parent_path(), error))
        throw Error("cannot write " + file + ": its folder does not exist");
    const fs::path draft = draftBeside(fs::weakly_canonical(path, error));
    if (!std::ofstream(draft))
        throw Error("cannot write " + file + ": no file can be made in its folder");
    fs::remove(draft, error);
}

void replaceFile(const std::string& path, std::string_view bytes, const std::vector<std::string>& inspected) {
    std::error_code error;
    const fs::file_status old = fs::status(pathOf(path), error);
    if (fs::exists(old))
        for (const std::string& file : inspected)
            for (const std::string& holder : possibleHolders(file))
                if (isSameFile(holder, path))
                    throw Error("the output " + path + " is an inspected file");

    // A device or pipe cannot be replaced.
    if (fs::exists(old) && !fs::is_regular_file(old)) {
        if (!write(pathOf(path), bytes))
            throw Error("cannot write to " + path);
        return;
    }
    const fs::path target = fs::weakly_canonical(pathOf(path), error);
    const fs::path draft = draftBeside(target);
    const bool written = !error && write(draft, bytes);
    if (written) {
        if (fs::exists(old))
            fs::permissions(draft, old.permissions() | fs::perms::owner_write, error);
        fs::rename(draft, target, error);
    }
    if (!written || error) {
        const std::string reason =
            (error ? error : std::error_code(errno, std::generic_category())).message();
        fs::remove(draft, error);
        throw Error("cannot write " + path + ": " + reason);
    }
}

} // namespace loadlens
