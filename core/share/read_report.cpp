#include "model/text.h"
#include "system/disk_watch.h"

#include <loadlens/error.h>
#include <loadlens/share.h>

#include <nlohmann/json.hpp>

#include <limits>

namespace loadlens {
namespace {

using Json = nlohmann::json;

constexpr int knownSchema = 1;
constexpr std::size_t largestMebibytes = 256;
constexpr int deepestNesting = 32;

/// Asks toString() for each value until it knows no more, so that no list here can fall behind the enum.
template <typename Enum>
std::vector<std::string_view> spellingsOf() {
    std::vector<std::string_view> spellings;
    try {
        for (;;)
            spellings.push_back(toString(static_cast<Enum>(spellings.size())));
    } catch (const std::out_of_range&) {
        return spellings;
    }
}

/// A JSON value that knows its place, so that an error can name it. An absent or null one reads as empty.
class Value {
public:
    Value(const Json* json, std::string place)
        : json_(json && !json->is_null() ? json : nullptr), place_(std::move(place)) {}

    explicit operator bool() const { return json_ != nullptr; }

    Value operator[](const char* key) const {
        expect(&Json::is_object, "an object");
        const bool there = json_ && json_->contains(key);
        return {there ? &json_->at(key) : nullptr, place_.empty() ? key : place_ + '.' + key};
    }

    Value required(const char* key) const {
        Value value = (*this)[key];
        if (!value)
            value.refuse("is missing");
        return value;
    }

    /// Made printable, since anyone may have written the file.
    std::string text() const {
        expect(&Json::is_string, "a text");
        return json_ ? printable(json_->get_ref<const std::string&>()) : "";
    }

    bool flag() const {
        expect(&Json::is_boolean, "true or false");
        return json_ && json_->get<bool>();
    }

    int number() const {
        expect(&Json::is_number_integer, "a whole number");
        const double value = json_ ? json_->get<double>() : 0;
        if (value < std::numeric_limits<int>::min() || value > std::numeric_limits<int>::max())
            refuse("is out of range");
        return static_cast<int>(value);
    }

    std::size_t below(std::size_t count) const {
        if (!json_ || number() < 0 || static_cast<std::size_t>(number()) >= count)
            refuse("is out of range");
        return static_cast<std::size_t>(number());
    }

    template <typename Enum>
    Enum spelled(std::string_view spelling) const {
        static const auto spellings = spellingsOf<Enum>();
        const auto found = std::ranges::find(spellings, spelling);
        if (found == spellings.end())
            refuse("has the unknown value \"" + text().substr(0, 60) + "\", perhaps from a newer Loadlens");
        return static_cast<Enum>(found - spellings.begin());
    }

    template <typename Enum>
    std::optional<Enum> optional() const {
        return json_ ? std::optional(spelled<Enum>(text())) : std::nullopt;
    }

    template <typename Enum>
    Enum as() const {
        return optional<Enum>().value_or(Enum());
    }

    template <typename Read>
    auto list(Read read) const {
        expect(&Json::is_array, "a list");
        std::vector<std::invoke_result_t<Read, const Value&>> items;
        for (std::size_t index = 0; json_ && index < json_->size(); ++index)
            items.push_back(
                std::invoke(read, Value(&(*json_)[index], place_ + '[' + std::to_string(index) + ']')));
        return items;
    }

    std::vector<std::string> texts() const { return list(&Value::text); }

    std::vector<std::size_t> indexes(std::size_t count) const {
        return list([count](const Value& item) { return item.below(count); });
    }

    [[noreturn]] void refuse(const std::string& fault) const { throw Error(place_ + ' ' + fault); }

private:
    template <typename Test>
    void expect(Test test, const char* kind) const {
        if (json_ && !std::invoke(test, *json_))
            refuse(std::string("should be ") + kind);
    }

    const Json* json_;
    std::string place_;
};

/// Unlike parsePlatform(), this takes an unknown OS or CPU, as a report from an error text has.
Platform platformFrom(const Value& value) {
    if (!value)
        return {};
    const std::string text = value.text();
    const std::string name = text.substr(0, text.find('@'));
    const auto parts = split(name, "-");
    const bool musl = parts.size() == 3 && parts[1] == "musl";
    if (parts.size() != 2 && !musl)
        value.refuse("should be OS-CPU");
    return {value.spelled<Os>(parts.front()), value.spelled<Cpu>(parts.back()), musl,
            text.substr(std::min(name.size() + 1, text.size()))};
}

Host hostFrom(const Value& host) {
    return {host["kind"].as<HostKind>(), host["path"].text(), host["version"].text(), host["cpu"].as<Cpu>(),
            host["description"].text()};
}

PlatformCount platformCountFrom(const Value& row) {
    return {.platform = platformFrom(row.required("platform")),
            .libraries = row["libraries"].below(std::numeric_limits<std::size_t>::max()),
            .verdict = row["verdict"].optional<Verdict>(),
            .oldest = row["oldest"].text(),
            .prerequisites = row["prerequisites"].texts(),
            .problem = row["problem"].text()};
}

Module moduleFrom(const Value& module) {
    return {.name = module.required("name").text(),
            .path = module["path"] ? std::optional(module["path"].text()) : std::nullopt,
            .status = module.required("status").as<ModuleStatus>(),
            .version = module["version"].text(),
            .cpu = module["cpu"].as<Cpu>(),
            .root = module["root"].flag(),
            .observed = module["observed"].as<Observed>(),
            .observedPath = module["observed_path"].text(),
            .missingSymbols = module["missing_symbols"].texts()};
}

Attempt attemptFrom(const Value& attempt) {
    return {attempt["path"].text(), attempt.required("rule").as<SearchRule>(),
            attempt.required("outcome").as<Outcome>(), attempt["reason"].text()};
}

Edge edgeFrom(const Value& edge, const Report& report) {
    return {.from = edge.required("from").below(report.modules.size()),
            .to = edge.required("to").below(report.modules.size()),
            .kind = edge.required("kind").as<EdgeKind>(),
            .name = edge["name"].text(),
            .rule = edge["rule"].optional<SearchRule>(),
            .tried = edge["tried"].list(attemptFrom),
            .missingSymbols = edge["missing_symbols"].texts(),
            .missingVersions = edge["missing_versions"].texts()};
}

std::vector<Fix> fixesFrom(const Value& finding) {
    std::vector<Fix> fixes = finding["fixes"].list([](const Value& fix) { return Fix{fix.text()}; });
    std::vector<std::string> commands = finding["commands"].texts();
    if (commands.size() > fixes.size())
        finding["commands"].refuse("has more entries than there are fixes");
    for (std::size_t index = 0; index < commands.size(); ++index)
        fixes[index].command = std::move(commands[index]);
    return fixes;
}

Finding findingFrom(const Value& finding, const Report& report) {
    const auto copyFrom = [](const Value& copy) {
        return OtherCopy{copy["path"].text(), copy["version"].text()};
    };
    return {.code = finding.required("code").as<FindingCode>(),
            .severity = finding.required("severity").as<Severity>(),
            .certainty = finding.required("certainty").as<Certainty>(),
            .subject = finding["subject"].text(),
            .message = finding.required("message").text(),
            .evidence = finding["evidence"].texts(),
            .fixes = fixesFrom(finding),
            .cause = finding["cause"].text(),
            .chain = finding["chain"].indexes(report.modules.size()),
            .edges = finding["edges"].indexes(report.edges.size()),
            .windowsError = finding["windows_error"].number(),
            .owner = finding["owner"].optional<Owner>(),
            .copies = finding["copies"].list(copyFrom),
            .observed = finding["observed"].flag()};
}

GpuNeed gpuNeedFrom(const Value& need) {
    return {need["what"].text(), need["needed"].text(), need["found"].text(),
            need["severity"].optional<Severity>()};
}

RealRun runFrom(const Value& run) {
    const auto failedFrom = [](const Value& load) {
        return FailedLoad{load["name"].text(), load["requester"].text(), load["text"].text()};
    };
    return {.kind = run.required("kind").as<RunKind>(),
            .command = run["command"].texts(),
            .ending = run.required("ending").as<RunEnding>(),
            .summary = run["summary"].text(),
            .exitStatus = run["exit_status"].number(),
            .error = run["error"].number(),
            .errorText = run["error_text"].text(),
            .loaded = run["loaded"].texts(),
            .failed = run["failed"].list(failedFrom)};
}

Report reportFrom(const Value& saved) {
    Report report = {.inputs = saved["inputs"].texts(),
                     .verdict = saved.required("verdict").as<Verdict>(),
                     .headline = saved["headline"].text(),
                     .platform = platformFrom(saved["platform"]),
                     .host = hostFrom(saved["host"]),
                     .system = saved["system"].text(),
                     .gpu = saved["gpu_description"].text(),
                     .searchPath = saved["search_path"].texts(),
                     .platforms = saved["platforms"].list(platformCountFrom),
                     .modules = saved.required("modules").list(moduleFrom),
                     .gpuNeeds = saved["gpu"].list(gpuNeedFrom),
                     .assumed = saved["assumed"].texts(),
                     .notChecked = saved["not_checked"].texts(),
                     .machine = saved["machine"].optional<MachineKind>()};
    report.edges = saved.required("edges").list([&](const Value& edge) { return edgeFrom(edge, report); });
    report.findings =
        saved.required("findings").list([&](const Value& each) { return findingFrom(each, report); });
    if (saved["run"])
        report.run = runFrom(saved["run"]);
    return report;
}

/// Each level costs the parser a hundred times its one byte.
bool nestsTooDeep(std::string_view text) {
    int depth = 0;
    bool quoted = false;
    for (std::size_t at = 0; at < text.size() && depth <= deepestNesting; ++at)
        if (const char c = text[at]; c == '\\')
            ++at;
        else if (c == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (c == '[' || c == '{') - (c == ']' || c == '}');
    return depth > deepestNesting;
}

Json documentFrom(std::string_view bytes) {
    if (bytes.size() > largestMebibytes << 20U)
        throw Error("it is larger than " + std::to_string(largestMebibytes) + " MiB");
    const std::string text = decodeText(bytes);
    if (trim(text).empty())
        throw Error("it is empty");
    if (text.find('\0') < 2)
        throw Error("it is binary, or UTF-16 without a byte-order mark");
    if (!isUtf8(text))
        throw Error("it is not UTF-8; save it as UTF-8, or ask for the file as Loadlens wrote it");
    if (!trim(text).starts_with('{'))
        throw Error("it is no JSON object; save a report with --json");
    if (nestsTooDeep(text))
        throw Error("it nests more than " + std::to_string(deepestNesting) + " deep");
    try {
        return Json::parse(text);
    } catch (const Json::exception& error) {
        // Without the library's error number, and without what it read, which can be very long.
        const std::string_view what = error.what();
        throw Error("its JSON is damaged: " +
                    std::string(what.substr(0, what.find("; last read")).substr(what.find("] ") + 2, 200)));
    }
}

Report parse(std::string_view bytes) {
    const Json document = documentFrom(bytes);
    const Value saved(&document, "");
    if (const int schema = saved["schema"].number(); schema > knownSchema)
        throw Error("it has schema " + std::to_string(schema) + ", which needs a newer Loadlens");
    else if (schema != knownSchema || !saved["verdict"])
        throw Error("it is JSON, but no report of a check");
    return reportFrom(saved);
}

} // namespace

Report parseReport(std::string_view bytes) {
    try {
        return parse(bytes);
    } catch (const Error& error) {
        throw Error(std::string("cannot read the report: ") + error.what());
    }
}

Report readReport(const std::string& path) {
    return parseNamedFile(path, "cannot read " + path, parse);
}

} // namespace loadlens
