#include "details/lief_child.h"

#include "model/text.h"
#include "system/child.h"
#include "system/disk.h"
#include "system/machine.h"

#include <nlohmann/json.hpp>

namespace loadlens {
namespace {

using Json = nlohmann::ordered_json;
using OnEvent = std::function<void(const std::string& kind, const Json& event)>;

constexpr const char* program = "loadlens-lief";
constexpr std::size_t mostOutput = std::size_t{4} << 20U;
constexpr std::size_t longestCell = 2000;

std::chrono::seconds timeLimitFor(const std::string& path) {
    constexpr std::size_t bytesPerSecond = std::size_t{4} << 20U;
    return std::chrono::seconds(20 + (openFile(path).mapping.size / bytesPerSecond));
}

/// Returns why it failed; empty when it did not.
std::string run(std::vector<std::string> arguments, const OnEvent& onEvent, const std::stop_token& stop) {
    ProbeJob job;
    job.program = program;
    job.timeLimit = timeLimitFor(arguments[1]);
    job.arguments = std::move(arguments);
    job.isSheltered = true;
    // The tools that sign are found there.
    if (job.arguments.front() == "sign")
        job.environment = {{"PATH", environmentValue("PATH")}};
    std::size_t heard = 0;
    std::string reason;
    job.onLine = [&](std::string_view line) {
        heard += line.size();
        if (heard > mostOutput)
            throw Error("LIEF's answer is longer than the limit of 4 MiB");
        const Json event = Json::parse(line, nullptr, false);
        if (const std::string kind = event.is_object() ? event.value("event", "") : ""; kind == "error")
            reason = event.value("text", "");
        else if (onEvent)
            onEvent(kind, event);
    };
    const ProbeEnd end = runProbe(job, stop);
    // Ctrl+C reaches the child too, which then seems to crash.
    if (stop.stop_requested())
        throw Cancelled();
    if (end.ending == Ending::Exited && end.status == 0)
        return {};
    return reason.empty() ? end.describe() : "failed: " + reason;
}

void runLief(std::vector<std::string> arguments, const OnEvent& onEvent, const std::stop_token& stop) {
    if (const std::string failure = run(std::move(arguments), onEvent, stop); !failure.empty())
        throw Error("LIEF " + failure);
}

std::vector<std::string> cellsOf(const Json& texts) {
    std::vector<std::string> cells;
    for (const Json& each : texts) {
        const auto text = each.get<std::string>();
        cells.push_back(printable(text.substr(0, longestCell)) + (text.size() > longestCell ? "..." : ""));
    }
    return cells;
}

} // namespace

bool hasLief() {
    return kindOf(pathOfOurProgram(program)) == FileKind::File;
}

void addLiefDetails(const std::string& path, FileDetails& details, const std::stop_token& stop) {
    auto worst = SignatureState::None;
    const auto hear = [&](const std::string& kind, const Json& event) {
        if (kind == "group")
            details.groups.push_back({printable(event.value("title", "")), cellsOf(event.at("columns"))});
        if (details.groups.empty())
            return;
        DetailGroup& group = details.groups.back();
        if (kind == "row") {
            group.rows.push_back(cellsOf(event.at("cells")));
            group.rows.back().resize(group.columns.empty() ? 2 : group.columns.size());
        } else if (kind == "signature") {
            const auto state = event.at("state").get<SignatureState>();
            const std::string reason = printable(event.value("reason", ""));
            group.signature = state;
            group.rows.push_back(
                {"State", std::string(toString(state)) + (reason.empty() ? "" : ": ") + reason});
            worst = std::max(worst, state);
        }
    };
    runLief({"details", path}, hear, stop);
    details.signature = worst;
}

void writeCuredCopy(const std::string& path, const std::vector<Cure>& cures, const std::string& output,
                    const std::stop_token& stop) {
    std::vector<std::string> arguments = {"edit", path, output};
    for (const Cure& cure : cures)
        arguments.insert(arguments.end(), {std::to_string(static_cast<int>(cure.kind)), cure.from, cure.to});
    runLief(std::move(arguments), {}, stop);
}

std::string signAdHoc(const std::string& path, const std::stop_token& stop) {
    std::string tool;
    const auto hear = [&](const std::string& kind, const Json& event) {
        if (kind == "signer")
            tool = event.value("name", "");
    };
    if (const std::string failure = run({"sign", path}, hear, stop); !failure.empty())
        throw Error(tool + ' ' + failure);
    return tool;
}

} // namespace loadlens
