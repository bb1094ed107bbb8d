#include "explain/likely_causes.h"

#include "explain/cause_table.h"
#include "explain/circumstances.h"
#include "knowledge/suppliers.h"
#include "model/paths.h"
#include "model/snippets.h"
#include "model/text.h"
#include "runtime/commands.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// As one word for any shell; `placeholder` for a path that some shell would expand, and for one with
/// spaces, which may be other words of the log.
std::string wordForPath(std::string_view path, std::string_view placeholder) {
    const std::string shown = hasDriveLetter(path) ? replaced(path, "/", "\\") : std::string(path);
    const bool isPlain = isAbsolute(path) && printable(path) == path && !contains(path, "\xE2\x80") &&
                         path.find_first_of(" \"$`%!?\\") == std::string_view::npos;
    return isPlain ? '"' + shown + '"' : std::string(placeholder);
}

/// "libomp" in /opt/homebrew/opt/libomp/lib/libomp.dylib.
std::string homebrewFormulaIn(std::string_view path) {
    const auto parts = split(path, "/");
    for (std::size_t i = 2; i + 2 < parts.size(); ++i)
        if (isOneOf(parts[i], "opt Cellar") && isPlainName(replaced(parts[i + 1], "@", "_")))
            return std::string(parts[i + 1]);
    return "FORMULA";
}

class CauseWriter {
public:
    using Row = CauseTable::Row;

    CauseWriter(const Clue& clue, Dialect shell)
        : clue_(clue), circumstances_(clue, javaPackageOf(clue)), shell_(shell) {}

    /// The library's own come first.
    std::vector<const Row*> rowsThatApply() const {
        std::vector<const Row*> rows;
        const auto take = [&](const std::vector<Row>& candidates) {
            for (const Row& row : candidates)
                if (circumstances_.satisfy(row.conditions) &&
                    std::ranges::none_of(rows, [&](const Row* taken) { return taken->cause == row.cause; }))
                    rows.push_back(&row);
        };
        if (const CauseTable::Library* own = library())
            take(own->rows);
        take(causeTable().general);
        return rows;
    }

    std::string fill(std::string_view text) const {
        const std::string& subject = clue_.finding.subject;
        const Platform& platform = clue_.platform;
        const auto& package = circumstances_.package();
        std::string result(text);
        for (const auto& [field, value] :
             {std::pair<std::string_view, std::string>("{package}", package ? package->name : "the package"),
              {"{platform}", platform.os == Os::Unknown     ? "this platform"
                             : platform.cpu == Cpu::Unknown ? std::string(describe(platform.os))
                                                            : describe(platform)},
              {"{variable}", platform.os == Os::Unknown ? "the library search path"
                                                        : std::string(searchVariableOf(platform.os))},
              {"{formula}", homebrewFormulaIn(clue_.path)},
              {"{arguments}", argumentsToCheck(clue_)},
              {"{lib}", subject.empty() ? "the library" : subject}})
            result = replaced(result, field, value);
        return result.starts_with("the ") ? 'T' + result.substr(1) : result;
    }

    Fix fixFor(const CauseTable::Cause& cause) const {
        constexpr std::string_view install = "{install ";
        constexpr std::string_view dependency = "{dependency ";
        const auto inside = [](std::string_view field, std::string_view lead) {
            return trim(field.substr(lead.size()), "}");
        };
        const auto& package = circumstances_.package();
        if (cause.fix.starts_with(install)) {
            const std::string_view needed = inside(cause.fix, install);
            const auto supplier = supplierOf(needed, withLikelyCpu(clue_.platform));
            return supplier && !supplier->fixes.empty() ? supplier->fixes.front()
                                                        : Fix{fmt::format("Install {}", needed)};
        }
        if (cause.fix == "{package's fix}" && package)
            return {package->fix};
        if (cause.command == "{artifact}" && package)
            return fixWithDependency(fill(cause.fix), coordinatesOf(*package));
        if (cause.command.starts_with(dependency))
            return fixWithDependency(fill(cause.fix), inside(cause.command, dependency));
        if (cause.command == "{prepend}" || cause.command == "{prepend own}")
            return fixToPrepend(fill(cause.fix), cause.command == "{prepend own}");
        return {fill(cause.fix), fill(cause.command)};
    }

private:
    /// Stack frames tell whose failure it is only where the error does not name some other missing file.
    const CauseTable::Library* library() const {
        const auto& all = causeTable().libraries;
        auto found = std::ranges::find_if(all, [&](const CauseTable::Library& each) {
            return each.names != "-" && circumstances_.satisfy(each.names);
        });
        if (found == all.end() && !circumstances_.satisfy("named-need"))
            found = std::ranges::find_if(all, [&](const CauseTable::Library& each) {
                return !each.words.empty() && circumstances_.satisfy(each.words);
            });
        return found == all.end() ? nullptr : &*found;
    }

    std::string coordinatesOf(const JavaPackage& package) const {
        std::string classifier(package.classifierFor(withLikelyCpu(clue_.platform)));
        if (classifier.empty() && !package.classifiers.empty())
            classifier = "CLASSIFIER";
        if (contains(package.artifact, "{}"))
            return replaced(package.artifact, "{}", classifier) + ":VERSION";
        return package.artifact + ":VERSION" + (classifier.empty() ? "" : ':' + classifier);
    }

    Fix fixToPrepend(std::string text, bool isOwnFolder) const {
        const Os os = clue_.platform.os;
        const std::string& path = clue_.loadedPath;
        const bool isKnown = isOwnFolder && !wordForPath(replaced(path, " ", "_"), "").empty();
        const std::string folder = !isKnown            ? "FOLDER"
                                   : os == Os::Windows ? replaced(folderOf(path), "/", "\\")
                                                       : std::string(folderOf(path));
        return fixInShells(std::move(text), os, shell_, [&](Dialect shell) {
            return std::vector{
                os == Os::Unknown ? "" : commandToPrepend(shell, os, searchVariableOf(os), {folder})};
        });
    }

    const Clue& clue_;
    Circumstances circumstances_;
    Dialect shell_;
};

} // namespace

void addLikelyCauses(Clue& clue, Dialect shell) {
    using Kind = CauseTable::Row::Kind;
    constexpr std::size_t mostCauses = 3;
    const CauseWriter writer(clue, shell);
    const auto rows = writer.rowsThatApply();
    const auto ofKind = [&](Kind kind, std::size_t most) {
        std::vector<CauseTable::Cause> causes;
        for (const CauseTable::Row* row : rows)
            if (row->kind == kind && causes.size() < most)
                causes.push_back(row->cause);
        return causes;
    };
    Finding& finding = clue.finding;
    const auto sure = ofKind(Kind::Sure, 1);
    const auto causes = sure.empty() ? ofKind(Kind::Maybe, mostCauses) : sure;
    std::vector<Fix> fixes;
    fixes.reserve(causes.size());
    if (causes.size() > 1)
        finding.evidence.emplace_back("The text cannot tell the cause. The likeliest, in order:");
    for (const CauseTable::Cause& cause : causes) {
        Fix& fix = fixes.emplace_back(writer.fixFor(cause));
        const std::string number = std::to_string(fixes.size());
        const std::string lead = causes.size() > 1 ? number + ". " : sure.empty() ? "Most likely: " : "";
        finding.evidence.push_back(lead + writer.fill(cause.sentence) + '.');
        if (causes.size() > 1)
            fix.text = fmt::format("For {}: {}", number, fix.text);
    }
    if (sure.empty()) {
        fixes.insert(fixes.end(), finding.fixes.begin(), finding.fixes.end());
        for (const CauseTable::Cause& further : ofKind(Kind::Then, mostCauses))
            fixes.push_back(writer.fixFor(further));
    } else if (finding.code == FindingCode::LoadFailed) {
        finding.message = replaced(finding.message, ", and the text does not say why", "");
        finding.certainty = Certainty::Likely;
    }
    if (const auto steps = ofKind(Kind::Settle, 1); causes.size() > 1 && !steps.empty()) {
        Fix step = writer.fixFor(steps.front());
        step.effect = FixEffect::Settles;
        fixes.insert(fixes.begin(), std::move(step));
    }
    finding.fixes = std::move(fixes);
}

std::string argumentsToCheck(const Clue& clue) {
    if (clue.host == HostKind::Java)
        return "-- java ARGUMENTS";
    if (clue.host != HostKind::Python)
        return wordForPath(clue.loadedPath, "PROGRAM");
    // The package that failed to import is that of the library, or of the traceback's last frame.
    std::string path = clue.loadedPath;
    for (const Mention& script : filesIn(clue.excerpt.part(0, clue.excerpt.lineBegin),
                                         [](std::string_view name) { return name.ends_with(".py"); }))
        if (!contains(clue.loadedPath, "-packages/") && contains(script.path, "-packages/"))
            path = script.path;
    if (constexpr std::string_view site = "-packages/"; contains(path, site))
        path = path.substr(0, path.find('/', path.rfind(site) + site.size()));
    return "--host python " + wordForPath(path, "FOLDER_OF_THE_PACKAGE");
}

} // namespace loadlens
