// JNA binds Java methods to a library's functions by their names: those of a class when it is registered, and
// those of an interface each at its first call.

#include "checks/blame.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/java/class_path.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// On Windows JNA may add A or W, or the decoration of __stdcall. Elsewhere it also asks the dependencies.
std::vector<std::string> functionsLacking(const Analysis& analysis, ModuleId library,
                                          const JavaClass& bound) {
    std::unordered_set<std::string> exported;
    std::vector<ModuleId> scope = {library};
    for (std::size_t next = 0; next < scope.size(); ++next) {
        const Binary* file = analysis.graph.nodes[scope[next]].file;
        if (file == nullptr && analysis.graph.nodes[scope[next]].status != ModuleStatus::System)
            return {};
        for (const std::string& name : file != nullptr ? file->exportedNames(analysis.target.platform.cpu)
                                                       : std::vector<std::string>()) {
            exported.insert(name);
            if (const auto at = name.find('@'); at != std::string::npos)
                exported.emplace(trim(name.substr(0, at), "_"));
        }
        for (const Link& link : analysis.graph.links)
            if (link.from == scope[next] && link.kind == EdgeKind::Required && !analysis.target.isWindows())
                appendUnique(scope, link.to);
    }
    std::vector<std::string> lacking;
    for (const std::string& name : bound.jnaFunctions)
        if (!exported.contains(name) && !exported.contains(name + 'W') && !exported.contains(name + 'A'))
            appendUnique(lacking, name);
    return lacking;
}

void checkBinding(const Analysis& analysis, const JavaClass& caller, const LibraryLoad& load,
                  Findings& findings) {
    const ClassPath& classPath = *analysis.plan.classPath;
    const auto [bound, jar] = classPath.find(load.boundClass);
    const auto& nodes = analysis.graph.nodes;
    const auto node = std::ranges::find_if(nodes, [&](const Node& each) {
        return each.root && each.file != nullptr && each.status != ModuleStatus::Rejected &&
               bareNameOfLibrary(each.name) == bareNameOfLibrary(load.name);
    });
    if (bound == nullptr || node == nodes.end() ||
        std::ranges::any_of(jar->classes, &JavaClass::mapsFunctionNames) || caller.mapsFunctionNames)
        return;
    const auto id = static_cast<ModuleId>(node - nodes.begin());
    std::vector<std::string> lacking = functionsLacking(analysis, id, *bound);
    if (lacking.empty())
        return;
    const auto uncalled = std::ranges::stable_partition(lacking, [&](const std::string& name) {
        return classPath.isCalledByApplication(load.boundClass + '.' + name);
    });
    const bool isFatal = !bound->isInterface || uncalled.begin() != lacking.begin();
    const std::string className = replaced(bound->name, "/", ".");
    findings.push_back(
        {.code = FindingCode::MissingSymbol,
         .severity = isFatal && !load.tolerated ? Severity::Error : Severity::Warning,
         .certainty = Certainty::Likely,
         .subject = node->name,
         .message = fmt::format("{} lacks {}, which {} declares", node->name, listOf(lacking, 3), className),
         .evidence = {bound->isInterface
                          ? R"(The library loads; a call then fails with "Error looking up function".)"
                          : R"(Native.register fails with "Error looking up function".)"},
         .fixes = {{fmt::format("Use the release of {} that {} was written for, or correct the method's name",
                                node->name, className)}},
         .chain = analysis.graph.chainTo(id)});
}

} // namespace

void checkJnaFunctions(const Analysis& analysis, Findings& findings) {
    if (!analysis.plan.classPath)
        return;
    std::set<std::string_view> seen;
    for (const Jar& jar : analysis.plan.classPath->jars())
        for (const JavaClass& caller : jar.classes)
            for (const LibraryLoad& load : caller.loads)
                if (load.way == LibraryLoad::Way::ThroughJna && !load.name.empty() &&
                    seen.insert(load.boundClass).second)
                    checkBinding(analysis, caller, load, findings);
}

} // namespace loadlens
