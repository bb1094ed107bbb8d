#include "share/sketch.h"

#include "model/text.h"
#include "report/rows.h"

#include <loadlens/folding.h>

#include <map>

namespace loadlens {
namespace {

constexpr std::size_t longestName = 48;

/// The worst problem with the module or with an import of it.
std::pair<Tone, std::optional<std::size_t>> worstProblemOf(const Diagnosis& diagnosis, ModuleId module) {
    const ModuleFacts& facts = diagnosis.modules[module];
    std::pair worst = {facts.fault, facts.problem};
    for (const EdgeId edge : facts.neededBy)
        if (diagnosis.edges[edge].blame > worst.first)
            worst = {diagnosis.edges[edge].blame, diagnosis.edges[edge].problem};
    return worst;
}

Sketch::Node nodeOf(const Diagnosis& diagnosis, ModuleId id, std::size_t bundled, std::size_t foldedImports) {
    const Module& module = diagnosis.report.modules[id];
    const auto [tone, problem] = worstProblemOf(diagnosis, id);
    std::vector<std::string> notes;
    if (problem && diagnosis.problems[*problem].code != FindingCode::MissingLibrary)
        notes.push_back(replaced(toString(diagnosis.problems[*problem].code), "-", " "));
    else if (!isUsable(module))
        notes.emplace_back(toString(module.status));
    if (module.observed != Observed::Unknown && (isUsable(module) || module.observed != Observed::NotLoaded))
        notes.emplace_back(describe(module.observed));
    std::string note = join(notes, ", ");
    if (foldedImports > 0)
        note += (note.empty() ? "+" : " +") + std::to_string(foldedImports);

    const bool system = diagnosis.isHealthySystem(id);
    const bool alarming = tone >= Tone::Warning;
    const Picture::Colour calmFill = system || !isUsable(module) ? 0xffffff : 0xf1f3f5;
    return {.name = elided(printable(module.name), longestName) +
                    (bundled > 0 ? " and " + std::to_string(bundled) + " more" : ""),
            .note = note,
            .ink = system ? mutedInk : textInk,
            .noteInk = inkOf(tone),
            .rim = alarming ? strokeOf(tone)
                   : system ? 0xb8bfc7U
                            : 0x818b98U,
            .fill = tone == Tone::Error ? 0xfdeceb
                    : alarming          ? 0xfff6e0
                                        : calmFill,
            .root = module.root,
            .usable = isUsable(module)};
}

} // namespace

Sketch sketchOf(const Diagnosis& diagnosis, bool unfolded) {
    const std::size_t count = diagnosis.modules.size();
    Folding folding = initialFolding(diagnosis);
    for (ModuleId module = 0; unfolded && module < count; ++module)
        folding.opened.insert(module);
    folding.showHealthy = folding.showHealthy || unfolded;
    folding.showSystem = unfolded;
    const std::vector<bool> visible = visibleModules(diagnosis, folding);
    const std::vector<ModuleId> standIn = standIns(diagnosis, folding);

    std::vector<std::size_t> bundled(count);
    for (ModuleId module = 0; module < count; ++module)
        bundled[standIn[module]] += standIn[module] != module ? 1 : 0;
    Sketch sketch = {.folded = static_cast<std::size_t>(std::ranges::count(visible, false))};
    std::vector<std::size_t> nodeIndex(count);
    for (ModuleId module = 0; module < count; ++module)
        if (visible[module] && standIn[module] == module) {
            std::set<ModuleId> hidden;
            for (const EdgeId edge : diagnosis.modules[module].needs)
                if (const ModuleId to = diagnosis.report.edges[edge].to; !visible[to])
                    hidden.insert(to);
            nodeIndex[module] = sketch.nodes.size();
            sketch.nodes.push_back(nodeOf(diagnosis, module, bundled[module], hidden.size()));
        }

    // One link for each pair of nodes, as bad and as hard as any of their edges.
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> linkOfPair;
    for (EdgeId id = 0; id < diagnosis.edges.size(); ++id)
        if (const Edge& edge = diagnosis.report.edges[id]; visible[edge.from] && visible[edge.to]) {
            const std::pair ends = {nodeIndex[standIn[edge.from]], nodeIndex[standIn[edge.to]]};
            const auto [entry, added] = linkOfPair.try_emplace(ends, sketch.links.size());
            if (added)
                sketch.links.push_back({.from = ends.first, .to = ends.second, .hard = false});
            Sketch::Link& link = sketch.links[entry->second];
            link.tone = std::max(link.tone, diagnosis.edges[id].path);
            link.hard = link.hard || isHard(edge.kind);
        }
    return sketch;
}

Picture::Colour inkOf(Tone tone) {
    return tone == Tone::Error     ? 0xc0221a
           : tone == Tone::Unknown ? 0x6f42c1
           : tone == Tone::Warning ? 0x946200
                                   : mutedInk;
}

Picture::Colour strokeOf(Tone tone) {
    return tone == Tone::Error ? 0xd1453d : tone == Tone::Warning ? 0xe09a10 : 0xa3abb5;
}

std::string hexOf(Picture::Colour colour) {
    std::string hex = "#";
    for (int shift = 20; shift >= 0; shift -= 4)
        hex += "0123456789abcdef"[(colour >> shift) & 0xFU];
    return hex;
}

} // namespace loadlens
