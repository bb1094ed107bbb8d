#include "runtime/python/own_files.h"

#include "model/paths.h"
#include "model/text.h"
#include "runtime/python/import_walk.h"
#include "runtime/python/python_planning.h"

namespace loadlens::python {

OwnFiles::OwnFiles(const std::vector<std::string>& names, Site& site, Files& files)
    : site_(site), files_(files) {
    for (const std::string& name : names) {
        (isExtension(name) ? extensions : libraries).push_back(name);
        isIncomplete = isIncomplete || fileOf(name) == nullptr;
    }
}

const Binary* OwnFiles::fileOf(const std::string& name) {
    const Site::File& file = *site_.find(name);
    return site_.isLost(file) ? nullptr : files_.open(file.path).binary;
}

bool OwnFiles::needs(const std::string& user, const std::string& library) {
    const auto [known, fresh] = usersOf_.try_emplace(library, std::vector{library});
    std::vector<std::string>& users = known->second;
    for (std::size_t next = 0; fresh && next < users.size(); ++next)
        for (const auto* names : {&libraries, &extensions})
            for (const std::string& name : *names)
                if (const Binary* file = fileOf(name);
                    file != nullptr && holds(file->neededNames(), fileNameOf(users[next])))
                    appendUnique(users, name);
    return holds(users, user);
}

bool OwnFiles::isExtension(const std::string& name) {
    if (!isNamedAsExtension(name))
        return false;
    const Binary* file = fileOf(name);
    if (file != nullptr && (file->exportsPrefix("PyInit_") || file->exportsPrefix("PyModExport_")))
        return true;
    // A plain "a.so" may as well be a library.
    const auto fileName = fileNameOf(name);
    return fileName.substr(topNameOf(fileName).size()) != ".so" ||
           (file == nullptr && !fileName.starts_with("lib"));
}

} // namespace loadlens::python
