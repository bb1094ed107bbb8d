// Secrets cannot be told by their looks, so a text is kept only where it names a library that is known.

#include "snapshot/privacy.h"

#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/java/absent_natives.h"
#include "runtime/python/parts.h"
#include "share/names_in_paths.h"

#include <fmt/format.h>

namespace loadlens::snapshot {
namespace {

void keepLoadingVariables(Environment& environment) {
    std::erase_if(environment.variables, [](const auto& variable) {
        return std::ranges::none_of(std::array{"loading-variables", "home-variables", "machine-variables"},
                                    [&](const char* list) { return isListed(variable.first, list); });
    });
}

void keepNamesOfLibraries(std::vector<Jar>& jars, const std::vector<InputLibrary>& libraries) {
    std::set<std::string, std::less<>> bareNames;
    std::set<std::string_view> fileNames;
    for (const InputLibrary& library : libraries) {
        bareNames.insert(bareNameOfLibrary(library.path));
        fileNames.insert(fileNameOf(library.path));
    }
    std::set<std::string_view> nativeClasses;
    for (Jar& jar : jars)
        for (JavaClass& each : jar.classes) {
            nativeClasses.insert(each.name);
            for (std::string& text : each.strings) {
                const bool isPath = fileNames.contains(fileNameOf(text)) &&
                                    isPlainName(replaced(text, "/", "")) && !contains(text, ":");
                if (!isPath && !isSystemLibrary(text))
                    text = bareNames.contains(bareNameOfLibrary(text)) ? bareNameOfLibrary(text) : "";
            }
            std::erase(each.strings, "");
            for (LibraryLoad& load : each.loads)
                nativeClasses.insert(load.boundClass);
        }
    for (Jar& jar : jars) {
        std::erase_if(jar.applicationCalls, [&](const std::string& call) {
            return !nativeClasses.contains(std::string_view(call).substr(0, call.rfind('.'))) &&
                   !call.starts_with("org/bytedeco/") && !call.ends_with(".isAvailable");
        });
        // One stays, to show that the jar is an application's.
        const std::string first = jar.applicationClasses.empty() ? "" : *jar.applicationClasses.begin();
        std::erase_if(jar.applicationClasses, [&](const std::string& name) {
            return name != first && !nativeClasses.contains(name);
        });
    }
}

/// What the strings of Python code are held against: the starts of libraries' names, and the names of
/// packages.
class KnownWords {
public:
    explicit KnownWords(const Snapshot& snapshot) {
        for (const Place& place : snapshot.places)
            add(fileNameOf(place.path));
        for (const ArchivePlace& archive : snapshot.inputs.archives)
            for (const PackedPlace& entry : archive.entries) {
                add(fileNameOf(entry.name));
                names_.emplace(python::topNameOf(installedNameOf(entry.name)));
            }
        for (const auto& [question, answer] : snapshot.answers)
            if (const auto* names = question.topic == Question::Topic::Names
                                        ? std::any_cast<std::vector<std::string>>(&answer)
                                        : nullptr)
                for (const std::string& name : *names)
                    add(fileNameOf(name));
    }

    void keepIn(python::Source& source) const {
        std::vector<std::string> kept;
        for (const std::string& word : source.words) {
            const std::string stem = python::stemOfWord(word);
            if (const auto library = stems_.lower_bound(stem);
                !stem.empty() && library != stems_.end() && library->starts_with(stem))
                kept.push_back(stem.starts_with("lib") ? "lib" + stem : stem);
            if (const auto top = split(word, "/\\").front(); names_.contains(top))
                kept.emplace_back(top);
        }
        removeRepeats(kept);
        source.words = std::move(kept);
    }

private:
    void add(std::string_view name) {
        if (osOfLibraryName(name))
            stems_.insert(python::stemOfWord(name));
        else
            names_.emplace(python::topNameOf(name));
    }

    std::set<std::string> stems_;
    std::set<std::string, std::less<>> names_;
};

/// Where the first absolute path in the text starts. A class's name has slashes too, and must stay as it is.
std::size_t startOfPathIn(std::string_view text) {
    for (std::size_t at = 0; at < text.size(); ++at)
        if ((at == 0 || contains(" =:;\"'(-+", text.substr(at - 1, 1))) &&
            (isSlash(text[at]) || hasDriveLetter(text.substr(at))))
            return at;
    return std::string_view::npos;
}

class Aliases {
public:
    void learn(std::string_view given, bool machine) {
        const std::string name = lowerAscii(given);
        if (name.size() < 2 || isCommonName(name) || matchesPattern(name, "#") || !known_.insert(name).second)
            return;
        const int count = ++counts_[machine ? 1 : 0];
        const std::string number = count == 1 ? "" : std::to_string(count);
        // Java cannot name some paths outside ASCII, so such a name must not become plain. Nor must a short
        // name, which may stand for one.
        const std::string initial = contains(name, "~") ? "~" : !isAscii(name) ? "Ü" : machine ? "M" : "U";
        std::string alias = initial + (machine ? "ACHINE" : "SER") + number;
        if (alias.size() > name.size())
            alias = initial + number;
        aliases_.emplace_back(name, alias.size() <= name.size() ? alias : initial);
        std::ranges::stable_sort(aliases_, std::greater(),
                                 [](const auto& each) { return each.first.size(); });
    }

    std::string operator()(const std::string& text) const {
        const std::size_t start = aliases_.empty() ? std::string_view::npos : startOfPathIn(text);
        if (start == std::string_view::npos)
            return text;
        std::string result = text;
        for (const auto& [name, alias] : aliases_)
            for (std::size_t at = start;
                 (at = findWord(lowerAscii(result), name, at)) < result.find(archiveSeparator); ++at)
                // Other files ask for a library by its name.
                if (const auto rest = std::string_view(result).substr(at);
                    !osOfLibraryName(rest.substr(0, rest.find_first_of("/\\ :;"))))
                    result.replace(at, name.size(), alias);
        return result;
    }

private:
    std::set<std::string> known_;
    std::array<int, 2> counts_ = {};
    std::vector<std::pair<std::string, std::string>> aliases_;
};

} // namespace

void keepLoadingFacts(Snapshot& snapshot) {
    keepLoadingVariables(snapshot.computer.environment);
    // A program's output and its own arguments may hold secrets.
    if (snapshot.launch.recorded && !trim(snapshot.launch.recorded->text).empty())
        snapshot.launch.notChecked.emplace_back("What its last run printed, which a snapshot leaves out");
    snapshot.launch.recorded.reset();
    snapshot.launch.toTrace.reset();
    if (snapshot.launch.environment)
        keepLoadingVariables(*snapshot.launch.environment);
    const KnownWords words(snapshot);
    for (auto& [question, answer] : snapshot.answers)
        if (auto* jars = std::any_cast<std::vector<Jar>>(&answer))
            keepNamesOfLibraries(*jars, snapshot.inputs.libraries);
        else if (auto* source = std::any_cast<python::Source>(&answer))
            words.keepIn(*source);
}

Renaming renamingFor(const std::vector<const std::string*>& texts, const PrivateNames& known) {
    Aliases aliases;
    for (const std::string& user : known.users)
        aliases.learn(user, false);
    for (const std::string& machine : known.machines)
        aliases.learn(machine, true);
    for (const std::string* text : texts)
        if (const std::size_t start = startOfPathIn(*text); start != std::string_view::npos) {
            const auto paths = std::string_view(*text)
                                   .substr(0, text->find(archiveSeparator))
                                   .substr(std::min(start, text->find(archiveSeparator)));
            for (const NameSpan& span : namesInPaths(paths))
                aliases.learn(paths.substr(span.start, span.length), span.machine);
        }
    return aliases;
}

} // namespace loadlens::snapshot
