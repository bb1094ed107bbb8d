#include "binary/jni_names.h"
#include "binary/symbol_names.h"
#include "checks/blame.h"
#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"

#include <fmt/format.h>

#include <unordered_set>

namespace loadlens {
namespace {

constexpr std::string_view classSuffix = ".class";

bool isClassEntry(const Archive::Entry& entry) {
    // A class for a newer Java may never be the one that runs.
    return entry.name.ends_with(classSuffix) && !entry.name.starts_with("META-INF/");
}

std::uint64_t bytesOfClasses(const Inputs& inputs) {
    std::uint64_t bytes = 0;
    for (const auto& archive : inputs.archives)
        for (const auto& entry : archive->entries())
            bytes += archive->kind() != ArchiveKind::Wheel && isClassEntry(entry) ? entry.size : 0;
    return bytes;
}

std::string_view classNameOf(const Archive::Entry& entry) {
    auto name = std::string_view(entry.name).substr(0, entry.name.size() - classSuffix.size());
    for (const std::string_view root : {"BOOT-INF/classes/", "WEB-INF/classes/", "classes/"})
        name.remove_prefix(name.starts_with(root) ? root.size() : 0);
    return name;
}

std::string dotted(std::string_view className) {
    return replaced(className, "/", ".");
}

/// "org/example" for "org/example/io/A".
std::string_view vendorOf(std::string_view className) {
    const auto package = folderOf(className);
    return package.substr(0, package.find('/', package.find('/') + 1));
}

struct Export : JniExport {
    const Binary* library = nullptr;
};

/// What an export shares with a method for which it may have been meant.
std::vector<std::string> likenessesOf(std::string_view className, std::string_view method,
                                      std::string_view shortName) {
    return {std::string(shortName), fmt::format("{} {}", fileNameOf(className), method),
            fmt::format("{}/ {}", folderOf(className), method)};
}

/// A class that has native methods without an export.
struct Unbound {
    const Archive* archive = nullptr;
    std::string name;
    std::size_t declared = 0;
    /// Each with the short name that the JVM looks for.
    std::vector<std::pair<std::string, std::string>> methods = {};
};

class JniCheck {
public:
    explicit JniCheck(const Analysis& analysis) : analysis_(analysis) {}

    void run(Findings& findings) {
        if (!readLibraries())
            return;
        readClasses();
        if (!unbound_.empty())
            indexExports();
        for (const Unbound& unbound : unbound_)
            if (auto finding = judge(unbound))
                findings.push_back(std::move(*finding));
    }

private:
    /// False when a library's exports are unknown, so that no miss would prove anything.
    bool readLibraries() {
        std::unordered_set<const Binary*> seen;
        const auto add = [&](const Binary* file) {
            if (seen.insert(file).second)
                libraries_.push_back(file);
        };
        for (const Library* library : analysis_.selection.libraries)
            add(analysis_.files.open(library->path).binary);
        for (const Link& link : analysis_.graph.links) {
            const Node& node = analysis_.graph.nodes[link.to];
            const std::string& home = link.process->host->home;
            if (link.refusal || (node.file == nullptr && (link.from == none || isLoadByName(link))))
                return false;
            if (node.file != nullptr && node.status == ModuleStatus::Found &&
                link.rule != SearchRule::AlreadyLoaded && (home.empty() || !isWithin(node.path, home)))
                add(node.file);
        }
        for (const Binary* library : libraries_) {
            const MachOFile* slice = library->sliceFor(analysis_.target.platform.cpu);
            if (!library->damage.empty() ||
                !(library->elf || library->pe || (slice != nullptr && slice->hasExportTable())))
                return false;
            for (const auto& symbol : library->exportedNames(analysis_.target.platform.cpu)) {
                if (symbol.starts_with("JNI_OnLoad") || symbol.starts_with("_JNI_OnLoad@"))
                    registrar_ = library;
                else if (auto meant = readJniExport(symbol))
                    exports_.push_back({std::move(*meant), library});
            }
        }
        return !libraries_.empty();
    }

    void readClasses() {
        std::unordered_set<std::string_view> named;
        std::unordered_set<std::string_view> simpleNames;
        for (const Export& meant : exports_) {
            named.insert(meant.className);
            simpleNames.insert(fileNameOf(meant.className));
        }
        const bool all = readsAllClasses(analysis_);
        for (const auto& archive : analysis_.inputs.archives)
            for (const auto& entry : archive->entries()) {
                if (!isClassEntry(entry))
                    continue;
                const auto name = classNameOf(entry);
                const bool isNamed = named.contains(name);
                // The first class of a name on the class path is the one that runs.
                if (isNamed && !present_.insert(name).second)
                    continue;
                if (all || (isNamed ? registrar_ == nullptr : simpleNames.contains(fileNameOf(name))))
                    readClass(*archive, entry);
            }
    }

    void readClass(const Archive& archive, const Archive::Entry& entry) {
        const auto bytes = archive.read(entry, longestClassFile);
        const auto file = readClassFile(Bytes(bytes));
        // JNA's direct mapping and GWT's JavaScript use the keyword without JNI's names.
        if (!file || file->nativeMethods.empty() || contains(Bytes(bytes).text(), "com/sun/jna/") ||
            contains(Bytes(bytes).text(), "com/google/gwt/"))
            return;
        if (symbols_.empty())
            for (const Export& meant : exports_)
                symbols_.insert(meant.symbol);
        const bool stdcall = analysis_.target.isWindows() && analysis_.target.platform.cpu == Cpu::X86;
        Unbound unbound{&archive, std::string(file->name), file->nativeMethods.size()};
        for (const NativeMethod& method : file->nativeMethods)
            if (std::ranges::none_of(jniNamesOf(file->name, method, stdcall),
                                     [&](const std::string& name) { return symbols_.contains(name); }))
                unbound.methods.emplace_back(method.name, shortJniName(file->name, method));
        if (!unbound.methods.empty())
            unbound_.push_back(std::move(unbound));
    }

    /// What the difference means; empty when the export is for something else.
    std::string differenceOf(const Export& meant, const Unbound& unbound, const std::string& method,
                             const std::string& wanted) const {
        if (meant.shortName == wanted) {
            if (isCppSymbol(meant.symbol))
                return R"(The function lacks extern "C", so it got a C++ name.)";
            if (contains(meant.symbol, "@") && !meant.symbol.starts_with('_'))
                return "The JVM does not try MinGW's __stdcall decoration; link with -Wl,--kill-at.";
            return "It is for another signature.";
        }
        if (contains(wanted, "_1") && meant.shortName == replaced(wanted, "_1", "_"))
            return "An underscore in a Java name must be written _1.";
        const bool moved = fileNameOf(meant.className) == fileNameOf(unbound.name);
        if (meant.method == method && !present_.contains(meant.className) &&
            (moved || (present_.empty() && folderOf(meant.className) == folderOf(unbound.name))))
            return fmt::format("The library was built for {}; the {} was renamed{}.", dotted(meant.className),
                               moved ? "package" : "class", moved ? " or shaded" : "");
        return {};
    }

    void indexExports() {
        for (const Export& meant : exports_) {
            firstOfClass_.emplace(meant.className, &meant);
            for (auto& likeness : likenessesOf(meant.className, meant.method, meant.shortName))
                alike_[std::move(likeness)].push_back(&meant);
        }
    }

    const Export* addNearMiss(const Unbound& unbound, Finding& finding) const {
        constexpr std::size_t mostTried = 8;
        for (std::size_t i = 0; i < std::min(unbound.methods.size(), mostTried); ++i) {
            const auto& [method, wanted] = unbound.methods[i];
            auto likenesses = likenessesOf(unbound.name, method, wanted);
            likenesses.insert(likenesses.begin() + 1, replaced(wanted, "_1", "_"));
            for (const std::string& likeness : likenesses)
                if (const auto alike = alike_.find(likeness); alike != alike_.end())
                    for (const Export* meant : alike->second)
                        if (auto meaning = differenceOf(*meant, unbound, method, wanted); !meaning.empty()) {
                            finding.evidence = {"wants  " + wanted, "has    " + meant->symbol, meaning};
                            return meant;
                        }
        }
        finding.evidence = {"wants  " + unbound.methods.front().second};
        return nullptr;
    }

    /// The library that was shipped to serve a class which no export names; null when none clearly was.
    const Binary* libraryShippedFor(const Unbound& unbound) const {
        const auto& all = analysis_.inputs.libraries;
        const bool forAnotherOs = std::ranges::any_of(all, [&](const Library& library) {
            return library.platforms.front().os != analysis_.target.platform.os;
        });
        const auto usesJna = [](const Process& process) { return process.framework == Framework::Jna; };
        if (isListed(unbound.name, "os-specific-classes") || (forAnotherOs && !present_.empty()) ||
            std::ranges::any_of(analysis_.plan.processes, usesJna))
            return nullptr;
        for (const Library* library : analysis_.selection.libraries) {
            const Binary* file = analysis_.files.open(library->path).binary;
            const auto isOfVendor = [&](const Export& meant) {
                return meant.library == file && vendorOf(meant.className) == vendorOf(unbound.name);
            };
            if ((library->archive == unbound.archive || library->named) && !file->isProgram() &&
                (present_.empty() || std::ranges::any_of(exports_, isOfVendor)))
                return file;
        }
        return nullptr;
    }

    std::optional<Finding> judge(const Unbound& unbound) const {
        const bool noneBound = unbound.methods.size() == unbound.declared;
        // Large bindings that work well carry a stray class that nobody calls.
        constexpr std::size_t manyClasses = 8;
        Finding finding{FindingCode::JniMismatch,
                        noneBound && present_.size() < manyClasses ? Severity::Error : Severity::Warning,
                        Certainty::Likely};
        const Export* nearMiss = addNearMiss(unbound, finding);
        const auto sibling = firstOfClass_.find(unbound.name);
        const Binary* library = nearMiss != nullptr              ? nearMiss->library
                                : sibling != firstOfClass_.end() ? sibling->second->library
                                                                 : libraryShippedFor(unbound);
        if (library == nullptr)
            return std::nullopt;
        finding.subject = library->name();
        finding.message =
            fmt::format("{} lacks {} of {}", finding.subject,
                        noneBound ? "the native methods"
                                  : countOf(unbound.methods.size(), "native method", "native methods"),
                        dotted(unbound.name));
        finding.cause = finding.subject + " lacks native methods of several classes";
        std::vector<std::string> methods(unbound.methods.size());
        std::ranges::transform(unbound.methods, methods.begin(),
                               [](const auto& method) { return method.first; });
        removeRepeats(methods);
        finding.evidence.insert(finding.evidence.begin(),
                                fmt::format("{} has no export for {}.{}", finding.subject,
                                            dotted(unbound.name), listOf(methods, 3)));
        if (registrar_ != nullptr) {
            finding.severity = nearMiss != nullptr && noneBound ? Severity::Warning : Severity::Note;
            finding.certainty = Certainty::Possible;
            finding.evidence.push_back(
                fmt::format("JNI_OnLoad in {} may register them.", registrar_->name()));
        } else {
            finding.evidence.emplace_back("The library loads; a call then throws UnsatisfiedLinkError.");
            constexpr std::size_t leftoverShare = 10;
            if (nearMiss == nullptr && unbound.methods.size() * leftoverShare <= unbound.declared)
                finding.severity = Severity::Note;
        }
        if (nearMiss != nullptr && holds(methods, nearMiss->method) && nearMiss->className != unbound.name &&
            nearMiss->className != replaced(unbound.name, "_", "/"))
            finding.fixes.push_back(
                {fmt::format("Keep the name {}: exclude it from relocation and obfuscation",
                             dotted(nearMiss->className))});
        if (finding.severity != Severity::Note || nearMiss != nullptr)
            finding.fixes.push_back(
                {"Use the library of the same release as the classes, or build it again from "
                 "the headers that javac -h writes"});
        const auto& nodes = analysis_.graph.nodes;
        if (const auto node = std::ranges::find(nodes, library, &Node::file); node != nodes.end())
            finding.chain = analysis_.graph.chainTo(static_cast<ModuleId>(node - nodes.begin()));
        return finding;
    }

    const Analysis& analysis_;
    std::vector<const Binary*> libraries_;
    /// A library with JNI_OnLoad, which can bind any method under any name.
    const Binary* registrar_ = nullptr;
    std::vector<Export> exports_;
    std::unordered_set<std::string_view> symbols_;
    std::unordered_map<std::string_view, const Export*> firstOfClass_;
    std::unordered_map<std::string, std::vector<const Export*>> alike_;
    /// The classes that an export names and the inputs hold.
    std::unordered_set<std::string_view> present_;
    std::vector<Unbound> unbound_;
};

} // namespace

bool readsAllClasses(const Analysis& analysis) {
    // Unpacking more would cost as much as the rest of a check.
    constexpr std::uint64_t fewClasses = 128U << 10U;
    return analysis.request.strict || bytesOfClasses(analysis.inputs) <= fewClasses;
}

void checkJni(const Analysis& analysis, Findings& findings) {
    if (bytesOfClasses(analysis.inputs) != 0)
        JniCheck(analysis).run(findings);
}

} // namespace loadlens
