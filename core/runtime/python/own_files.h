#pragma once

#include "runtime/python/site.h"

namespace loadlens::python {

/// The native files of one package, by their names below the site. Some may be lost: only its RECORD has
/// them.
class OwnFiles {
public:
    OwnFiles(const std::vector<std::string>& names, Site& site, Files& files);

    /// Null for one that is lost.
    const Binary* fileOf(const std::string& name);
    /// Directly, or through the package's other files.
    bool needs(const std::string& user, const std::string& library);
    std::size_t count() const { return extensions.size() + libraries.size(); }

    std::vector<std::string> extensions;
    std::vector<std::string> libraries;
    /// Some file is lost.
    bool isIncomplete = false;

private:
    bool isExtension(const std::string& name);

    Site& site_;
    Files& files_;
    std::map<std::string, std::vector<std::string>> usersOf_;
};

} // namespace loadlens::python
