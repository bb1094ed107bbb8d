#include "knowledge/tables.h"

#include "knowledge/embedded.h"
#include "model/paths.h"
#include "model/text.h"

#include <unordered_map>

namespace loadlens {
namespace {

using Table = std::unordered_map<std::string_view, std::vector<std::string_view>>;

Table readTable(std::string_view text, std::string_view valueSeparators) {
    Table table;
    for (const auto line : split(text, "\n"))
        if (const auto tab = line.find('\t'); tab != std::string_view::npos && !line.starts_with('#'))
            for (const auto value : split(line.substr(tab + 1), valueSeparators))
                table[line.substr(0, tab)].push_back(value);
    return table;
}

} // namespace

const std::vector<std::string_view>& nameList(std::string_view key) {
    static const Table table = readTable(embedded::nameLists(), " ");
    return table.at(key);
}

bool isListed(std::string_view name, std::string_view key) {
    return std::ranges::any_of(nameList(key),
                               [&](std::string_view pattern) { return matchesPattern(name, pattern); });
}

std::vector<std::string_view> valuesFor(std::string_view name, std::string_view key) {
    std::vector<std::string_view> values;
    for (const auto entry : nameList(key))
        if (const auto equals = entry.find('='); matchesPattern(name, entry.substr(0, equals)))
            values.push_back(entry.substr(equals + 1));
    return values;
}

bool isInMacOs(std::string_view path, bool isFullName, std::string_view version) {
    if (const auto removed = valuesFor(path, "macos-removed"); !removed.empty())
        return !version.empty() && compareVersions(version, removed.front()) < 0;
    constexpr std::string_view suffix = ".dylib";
    if (const auto name = fileNameOf(path); folderOf(path) == "/usr/lib")
        return name.ends_with(suffix) &&
               isListed(name.substr(0, name.size() - suffix.size()), "macos-libraries");
    if (isFullName)
        return path.starts_with("/usr/lib/") || path.starts_with("/System/");
    constexpr std::string_view frameworks = "/System/Library/Frameworks/";
    return path.starts_with("/usr/lib/swift/libswift") ||
           (path.starts_with(frameworks) && contains(path, ".framework/") &&
            isListed(path.substr(frameworks.size(), path.find(".framework/") - frameworks.size()),
                     "macos-frameworks"));
}

int androidLevelOf(std::string_view symbol) {
    static const auto levels = [] {
        std::unordered_map<std::string_view, int> all;
        for (const auto& [level, names] : readTable(embedded::androidSymbols(), " "))
            for (const auto name : names)
                all.emplace(name, leadingNumber(level));
        return all;
    }();
    const auto found = levels.find(symbol);
    return found != levels.end() ? found->second : 0;
}

bool muslExports(std::string_view symbol) {
    static const Table table = readTable(embedded::muslExports(), " ");
    return std::ranges::binary_search(table.at("musl"), symbol);
}

const std::vector<std::string_view>& usualFolders(std::string_view key) {
    static const Table table = readTable(embedded::folders(), "");
    static const std::vector<std::string_view> none;
    const auto row = table.find(key);
    return row != table.end() ? row->second : none;
}

std::vector<std::string_view> workRates(std::string_view key) {
    static const Table table = readTable(embedded::workRates(), "\t");
    const auto row = table.find(key);
    return row != table.end() ? row->second : std::vector<std::string_view>();
}

} // namespace loadlens
