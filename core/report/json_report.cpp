#include "gpu/machine.h"

#include <nlohmann/json.hpp>

#include <set>

namespace loadlens {
namespace {

using Json = nlohmann::ordered_json;

constexpr int schemaVersion = 1;

template <typename Item, typename Convert>
Json arrayOf(const std::vector<Item>& items, Convert convert) {
    Json array = Json::array();
    for (const Item& item : items)
        array.push_back(convert(item));
    return array;
}

/// Sized at once and filled by moves: an initializer list would copy every subtree.
template <typename... Values>
Json objectOf(std::pair<const char*, Values>&&... fields) {
    Json::object_t object;
    object.reserve(sizeof...(fields));
    (object.emplace_back(fields.first, std::move(fields.second)), ...);
    return object;
}

using std::pair;

Json textOrNull(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json jsonOf(const Module& module) {
    return objectOf(pair{"name", module.name}, pair{"path", module.path ? Json(*module.path) : Json()},
                    pair{"status", toString(module.status)}, pair{"version", module.version},
                    pair{"cpu", toString(module.cpu)}, pair{"root", module.root},
                    pair{"observed", toString(module.observed)},
                    pair{"observed_path", textOrNull(module.observedPath)},
                    pair{"missing_symbols", module.missingSymbols});
}

Json jsonOf(const Attempt& attempt) {
    return objectOf(pair{"path", attempt.path}, pair{"rule", toString(attempt.rule)},
                    pair{"outcome", toString(attempt.outcome)}, pair{"reason", attempt.reason});
}

Json jsonOf(const Edge& edge) {
    return objectOf(
        pair{"from", edge.from}, pair{"to", edge.to}, pair{"kind", toString(edge.kind)},
        pair{"name", edge.name}, pair{"rule", edge.rule ? Json(toString(*edge.rule)) : Json()},
        pair{"tried", arrayOf(edge.tried, [](const Attempt& attempt) { return jsonOf(attempt); })},
        pair{"missing_symbols", edge.missingSymbols}, pair{"missing_versions", edge.missingVersions});
}

Json jsonOf(const OtherCopy& copy) {
    return objectOf(pair{"path", copy.path}, pair{"version", copy.version});
}

Json jsonOf(const Finding& finding, const Report& report) {
    std::set<std::string_view> importers;
    for (const EdgeId id : finding.edges)
        importers.insert(report.modules[report.edges[id].from].name);
    return objectOf(
        pair{"code", toString(finding.code)}, pair{"severity", toString(finding.severity)},
        pair{"certainty", toString(finding.certainty)}, pair{"subject", finding.subject},
        pair{"message", finding.message}, pair{"evidence", finding.evidence},
        pair{"fixes", arrayOf(finding.fixes, [](const Fix& fix) { return fix.text; })},
        pair{"commands", arrayOf(finding.fixes, [](const Fix& fix) { return fix.command; })},
        pair{"owner", toString(ownerOf(finding))}, pair{"cause", finding.cause}, pair{"needed_by", importers},
        pair{"chain", finding.chain}, pair{"edges", finding.edges},
        pair{"windows_error", finding.windowsError != 0 ? Json(finding.windowsError) : Json()},
        pair{"copies", arrayOf(finding.copies, [](const OtherCopy& copy) { return jsonOf(copy); })},
        pair{"observed", finding.observed});
}

Json jsonOf(const Host& host) {
    return objectOf(pair{"kind", toString(host.kind)},
                    pair{"path", host.path.empty() ? Json() : Json(host.path)}, pair{"version", host.version},
                    pair{"cpu", toString(host.cpu)}, pair{"description", host.description});
}

Json jsonOf(const PlatformCount& count) {
    return objectOf(pair{"platform", toString(count.platform)}, pair{"libraries", count.libraries},
                    pair{"verdict", count.verdict ? Json(toString(*count.verdict)) : Json()},
                    pair{"oldest", count.oldest}, pair{"prerequisites", count.prerequisites},
                    pair{"problem", count.problem});
}

Json jsonOf(const FailedLoad& load) {
    return objectOf(pair{"name", load.name}, pair{"requester", textOrNull(load.requester)},
                    pair{"text", load.text});
}

Json jsonOf(const RealRun& run) {
    return objectOf(pair{"kind", toString(run.kind)}, pair{"command", run.command},
                    pair{"ending", toString(run.ending)}, pair{"summary", run.summary},
                    pair{"exit_status", run.exitStatus},
                    pair{"error", run.error != 0 ? Json(run.error) : Json()},
                    pair{"error_text", run.errorText}, pair{"loaded", run.loaded},
                    pair{"failed", arrayOf(run.failed, [](const FailedLoad& load) { return jsonOf(load); })});
}

Json numberOrNull(std::uint64_t number) {
    return number == 0 ? Json() : Json(number);
}

Json jsonOf(const GpuNeed& need) {
    return objectOf(pair{"what", need.what}, pair{"needed", need.needed}, pair{"found", need.found},
                    pair{"severity", need.severity ? Json(toString(*need.severity)) : Json()});
}

Json jsonOf(const GpuDevice& device) {
    return objectOf(
        pair{"name", device.name},
        pair{"compute_capability", device.capability != 0 ? Json(capabilityText(device.capability)) : Json()},
        pair{"memory_bytes", numberOrNull(device.memoryBytes)});
}

Json jsonOf(const GpuDriver& driver) {
    return objectOf(pair{"state", toString(driver.state)}, pair{"version", textOrNull(driver.version)},
                    pair{"cuda", textOrNull(driver.cuda)}, pair{"path", textOrNull(driver.path)},
                    pair{"detail", driver.detail});
}

Json jsonOf(const CudnnPart& part) {
    return objectOf(pair{"name", part.name}, pair{"path", textOrNull(part.path)},
                    pair{"version", textOrNull(part.version)});
}

Json jsonOf(const GpuLibrary& library) {
    return objectOf(
        pair{"name", library.name}, pair{"version", library.version}, pair{"path", library.path},
        pair{"origin", library.origin}, pair{"cuda_major", numberOrNull(library.cudaMajor)},
        pair{"complete", library.fault.empty()}, pair{"fault", library.fault}, pair{"chosen", library.chosen},
        pair{"parts", arrayOf(library.parts, [](const CudnnPart& part) { return jsonOf(part); })});
}

std::string textOf(const Json& document) {
    return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace

std::string renderJson(const GpuInventory& inventory) {
    const auto convert = [](const auto& item) { return jsonOf(item); };
    const CudnnAnswer& cudnn = inventory.cudnn;
    return textOf(
        objectOf(pair{"schema", schemaVersion}, pair{"headline", inventory.headline},
                 pair{"platform", toString(inventory.platform)}, pair{"host", jsonOf(inventory.host)},
                 pair{"source", toString(inventory.machine.source)},
                 pair{"devices", arrayOf(inventory.machine.devices, convert)},
                 pair{"driver", jsonOf(inventory.machine.driver)},
                 pair{"torch_cuda", textOrNull(inventory.machine.torchCuda)},
                 pair{"libraries", arrayOf(inventory.libraries, convert)},
                 pair{"cudnn", objectOf(pair{"usable", cudnn.usable}, pair{"summary", cudnn.summary},
                                        pair{"version", textOrNull(cudnn.version)},
                                        pair{"path", textOrNull(cudnn.path)})},
                 pair{"findings",
                      arrayOf(cudnn.findings, [](const Finding& finding) { return jsonOf(finding, {}); })}));
}

std::string renderJson(const Report& report) {
    const auto convert = [](const auto& item) { return jsonOf(item); };
    return textOf(objectOf(
        pair{"schema", schemaVersion}, pair{"verdict", toString(report.verdict)},
        pair{"headline", report.headline}, pair{"inputs", report.inputs},
        pair{"platform", toString(report.platform)}, pair{"host", jsonOf(report.host)},
        pair{"machine", report.machine ? Json(toString(*report.machine)) : Json()},
        pair{"system", report.system}, pair{"gpu_description", report.gpu},
        pair{"search_path", report.searchPath}, pair{"platforms", arrayOf(report.platforms, convert)},
        pair{"findings",
             arrayOf(report.findings, [&](const Finding& finding) { return jsonOf(finding, report); })},
        pair{"modules", arrayOf(report.modules, convert)}, pair{"edges", arrayOf(report.edges, convert)},
        pair{"gpu", arrayOf(report.gpuNeeds, convert)}, pair{"assumed", report.assumed},
        pair{"not_checked", report.notChecked}, pair{"run", report.run ? jsonOf(*report.run) : Json()}));
}

} // namespace loadlens
