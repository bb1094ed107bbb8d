#pragma once

#include "system/disk.h"
#include "system/machine.h"
#include "system/silent_drives.h"

#include <any>

namespace loadlens {

/// Something that a check asks of a file's code or text, which a snapshot does not hold.
struct Question {
    /// Snapshots store these as numbers, so new ones come last.
    enum class Topic : std::uint8_t {
        Defect,
        Mentions,
        Text,
        Names,
        CudaMarks,
        Fatbin,
        Classes,
        JavaCppPresets,
        PythonSource,
        Driver,
        AddOn,
        NodePackage,
        Assembly,
        DotNetAssets,
        QtCore,
    };

    Topic topic = Topic::Mentions;
    std::string path = {};
    /// Tells the questions of one topic about one file apart.
    std::string detail = {};

    auto operator<=>(const Question&) const = default;
};

/// The disk as a check sees it. This class is our own; a snapshot is recorded and replayed through others.
class DiskView {
public:
    DiskView() = default;
    DiskView(const DiskView&) = delete;
    DiskView& operator=(const DiskView&) = delete;
    virtual ~DiskView() = default;

    // As in system/.
    virtual Computer computer() const { return thisComputer(); }
    virtual bool isCaseSensitive() const { return caseSensitiveDisk; }
    virtual std::string absolute(std::string_view path) const { return absolutePath(path); }
    virtual OpenedFile open(const std::string& path) { return openFile(path); }
    virtual FileKind kind(const std::string& path) { return kindOf(path); }
    virtual std::optional<std::vector<FolderEntry>> list(const std::string& path) { return listFolder(path); }
    virtual std::string real(const std::string& path) { return realPath(path); }
    virtual std::optional<std::string> linkTarget(const std::string& path) { return readLink(path); }
    virtual std::string longName(const std::string& path) { return longNameOf(path); }
    virtual bool fitsCodePage(const std::string& path) { return loadlens::fitsCodePage(path); }
    virtual std::vector<std::string> silentAmong(const std::vector<std::string>& folders) {
        return onSilentDrives(folders);
    }

    /// The file is known from a snapshot, so it has its link tables and nothing else.
    virtual bool isReplayed(const std::string& /*path*/) const { return false; }

    /// What `read` finds in a file. A snapshot keeps the answer in place of the file's contents, so all code
    /// that reads more of a file than its link tables asks through this. Any thread may call it.
    /// `isNeeded` is false where a check can do without the answer, as it did before the question was added.
    template <typename Read>
    auto ask(const Question& question, const Read& read, bool isNeeded = true) {
        using Answer = decltype(read());
        if (isReplayed(question.path)) {
            const auto* recorded = std::any_cast<Answer>(answerTo(question, isNeeded));
            return recorded != nullptr ? *recorded : Answer{};
        }
        Answer answer = read();
        if (isRecording())
            keep(question, answer);
        return answer;
    }

    /// The files about which the snapshot was asked in vain since the last call.
    virtual std::vector<std::string> takeUnanswered() { return {}; }

    virtual bool isRecording() const { return false; }

protected:
    virtual void keep(const Question& /*question*/, const std::any& /*answer*/) {}
    /// Null when the snapshot does not hold it.
    virtual const std::any* answerTo(const Question& /*question*/, bool /*isNeeded*/) { return nullptr; }
};

inline DiskView& ownDisk() {
    static DiskView disk;
    return disk;
}

} // namespace loadlens
