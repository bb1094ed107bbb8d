#include "model/paths.h"
#include "model/text.h"
#include "runtime/python/parts.h"

namespace loadlens::python {
namespace {

std::string canonical(std::string_view name) {
    return replaced(replaced(lowerAscii(name), "-", "_"), ".", "_");
}

/// A folder without __init__.py only groups packages, which may be of many distributions.
std::vector<std::string> enterNamespaces(std::vector<std::string> open, const Package& package,
                                         Modules& modules) {
    const auto isPackage = [&](const std::string& name) {
        return modules.find(name) != nullptr && modules.find(name)->isPackage;
    };
    std::vector<std::string> names;
    for (std::size_t next = 0; next < open.size(); ++next) {
        const Modules::Module* module = modules.find(open[next]);
        if (module == nullptr || (module->file != nullptr && !holds(package, module->file->distribution)))
            continue;
        const bool isNamespace = module->file == nullptr && module->extensions.empty();
        const auto members = isNamespace ? modules.publicModulesIn(open[next]) : std::vector<std::string>();
        if (!members.empty() && std::ranges::all_of(members, isPackage))
            open.insert(open.end(), members.begin(), members.end());
        else
            names.push_back(open[next]);
    }
    return names;
}

} // namespace

std::vector<std::string> topModulesOf(const Package& package, Modules& modules) {
    std::vector<std::string> namesakes;
    std::vector<std::string> others;
    for (const Distribution* distribution : package)
        for (const std::string& top : distribution->topNames)
            if (!contains(top, ".") && modules.find(top) != nullptr &&
                !isOneOf(top, "test tests examples docs benchmarks"))
                appendUnique(canonical(top) == canonical(distribution->name) ? namesakes : others, top);
    const auto isPrivate = [](const std::string& name) { return name.starts_with('_'); };
    if (!std::ranges::all_of(others, isPrivate))
        std::erase_if(others, isPrivate);
    return enterNamespaces(namesakes.empty() ? others : namesakes, package, modules);
}

/// "sndfile" for libsndfile_x86_64.so, and for a pattern such as "libsndfile_{}.so".
std::string stemOfWord(std::string_view word) {
    std::string stem = bareNameOfLibrary(replaced(word, "\\", "/"));
    for (const std::string_view cpu : {"x86_64", "amd64", "x64", "arm64", "aarch64"})
        stem = replaced(stem, cpu, "");
    return stem.substr(0, std::min(stem.find_first_of("{%*"), stem.find_last_not_of("0123456789-._") + 1));
}

/// Code may add to the name: "libportaudio" + "64bit" + ".dll".
bool isAmong(const std::string& library, const std::set<std::string>& stems) {
    constexpr std::size_t shortestStart = 6;
    for (std::string stem = stemOfWord(library); !stem.empty(); stem.pop_back()) {
        if (stems.contains(stem))
            return true;
        if (stem.size() <= shortestStart)
            break;
    }
    return false;
}

} // namespace loadlens::python
