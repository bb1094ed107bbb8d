#include "model/paths.h"
#include "model/text.h"
#include "runtime/java/java_planning.h"

namespace loadlens {
namespace {

EntryPoint entryPointNamed(std::string_view name) {
    return name.ends_with("()")
               ? EntryPoint{EntryPoint::Kind::CallMethod, std::string(name.substr(0, name.size() - 2))}
               : EntryPoint{EntryPoint::Kind::InitialiseClass, std::string(name)};
}

} // namespace

std::vector<EntryPoint> entryPointsOf(const Process& process, const Context& context,
                                      const ClassPath& classPath) {
    std::vector<EntryPoint> points;
    std::vector<const Jar*> jars;
    const auto initialise = [&](const JavaClass& each) {
        appendUnique(points, {EntryPoint::Kind::InitialiseClass, replaced(each.name, "/", ".")});
    };
    for (const LoadStep& step : process.steps) {
        const Binary* library = context.files.open(step.path).binary;
        if (library == nullptr || (step.stake <= Stake::Optional && step.choice.empty()))
            continue;
        const std::size_t before = points.size();
        for (const Jar& jar : classPath.jars())
            for (const JavaPackage& row : jar.known)
                if (!row.wayIn.empty() && row.owns(step.path))
                    points.push_back(entryPointNamed(row.wayIn));
        if (points.size() != before)
            continue;
        // One class of each library is enough, and the one whose own start-up loads it is the best.
        const auto served = classesServedBy(*library, context.target.platform.cpu, classPath);
        const auto starter = std::ranges::max_element(served, {}, [](const auto& each) {
            return std::tuple(each.first->hasInitialiser, !each.first->loads.empty(),
                              each.first->nativeMethods.size());
        });
        if (starter != served.end()) {
            initialise(*starter->first);
            appendUnique(jars, starter->second);
        }
        if (const Jar* holder = classPath.jarHolding(step.path))
            for (const Jar& jar : classPath.jars())
                if (&jar == holder || (served.empty() && holder->classes.empty() &&
                                       jar.coordinates.isKinOf(holder->coordinates)))
                    appendUnique(jars, &jar);
    }
    for (const Jar* jar : jars)
        for (const JavaClass& each : jar->classes)
            if (each.hasInitialiser && !each.loads.empty() && jar->packageCovering(each.name) == nullptr)
                initialise(each);
    for (const Jar* jar : jars)
        for (const JavaClass& each : jar->classes)
            for (const std::string& method : each.loadingMethods)
                if (jar->packageCovering(each.name) == nullptr)
                    appendUnique(
                        points, {EntryPoint::Kind::CallMethod, replaced(each.name, "/", ".") + '.' + method});
    return points;
}

} // namespace loadlens
