#pragma once

#include "support/random.h"
#include "support/temp_folder.h"

#include <loadlens/request.h>

namespace loadlens::test {

/// A few library names, each with different copies in a few folders, and host programs that are real probes.
class ElfLayout : public TempFolder {
public:
    explicit ElfLayout(int seed);

    /// A new choice of library, host, LD_LIBRARY_PATH and preload.
    Request nextRequest();
    /// Mostly empty.
    std::string nextLdPreload();

private:
    void addHosts();
    void addCopy(const std::string& name, const std::string& folder);
    std::string unusableFile(const std::string& name);
    ElfBuilder soundLibrary(const std::string& name);
    void addRareTraits(ElfBuilder& binary);
    void addNeeds(ElfBuilder& binary, const std::string& ownName);
    void addSymbols(ElfBuilder& binary);
    std::string searchList();

    Random random_;
    std::vector<std::string> hosts_;
    std::vector<std::string> libraries_;
};

} // namespace loadlens::test
