#pragma once

#include "explain/clues.h"
#include "package/files.h"

#include <loadlens/request.h>

namespace loadlens {

/// Follows a text's paths to the files of this machine, or of the request's root.
class LocalFiles {
public:
    explicit LocalFiles(const Request& request);

    /// Why the text must be from another machine; empty when it may be from this one.
    std::string foreignSign(const Clue& clue);
    /// The library that failed; or else the Python module, or the jars that it was unpacked from.
    std::vector<std::string> inputsFor(const Clue& clue);
    /// The folders that Java's "no X in java.library.path" lists, as far as they are here.
    std::vector<std::string> libraryPathFor(const Clue& clue);
    /// The JVM or Python that the text reveals, as Request::host takes it.
    std::string hostFor(const Clue& clue);
    /// Names a missing library's copies and other versions: those on the request's own search path, and this
    /// machine's if the text names a file that is here.
    void addCopies(Clue& clue, bool foreign);

private:
    /// Empty when nothing is there.
    std::string locate(std::string_view path);
    std::vector<std::string> libraryFolders(bool ofMachine);
    std::vector<std::string> pythonModulesFor(const Clue& clue);
    std::vector<std::string> jarsFor(const Clue& clue);
    std::string findJar(const Mention& jar);

    const Request& request_;
    std::string root_;
    Files files_;
    Platform machine_;
};

} // namespace loadlens
