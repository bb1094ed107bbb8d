#include "gpu/machine.h"

#include "knowledge/gpu_tables.h"
#include "model/text.h"
#include "system/disk_watch.h"

#include <fmt/format.h>

#include <array>

// Pastes lose spacing and line ends, so the text is searched by label, with all white space made single.
namespace loadlens {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t longestText = 1U << 20U;
constexpr std::size_t mostDevices = 64;

std::string withoutColourCodes(std::string_view text) {
    std::string result;
    for (auto start = text.find("\x1b["); start != npos; start = text.find("\x1b[")) {
        const auto end = text.find_first_not_of("0123456789;", start + 2);
        const bool colour = end != npos && text[end] == 'm';
        result += text.substr(0, colour ? start : start + 2);
        text.remove_prefix(colour ? end + 1 : start + 2);
    }
    return result.append(text);
}

/// Lines stay, but without the marks of quoting and emphasis that mail and Markdown add.
std::string normalized(std::string text) {
    for (const auto* space : {"\xC2\xA0", "&nbsp;", "\t"})
        text = replaced(text, space, " ");
    for (const auto* lineEnd : {"\r", "\\n", "<br>"})
        text = replaced(text, lineEnd, "\n");
    text = replaced(replaced(replaced(text, "\\|", "|"), "**", ""), "`", "");
    std::string result;
    for (const auto line : split(text, "\n")) {
        for (const auto word : split(trim(line, "> "), " "))
            if (!word.empty())
                result.append(word).push_back(' ');
        if (result.ends_with(' '))
            result.back() = '\n';
    }
    return result;
}

/// The rest of the text after a label and its colon; empty when there is no such label.
std::string_view after(std::string_view text, std::string_view label) {
    for (auto at = text.find(label); at != npos; at = text.find(label, at + 1))
        if (const auto rest = trim(text.substr(at + label.size()), " "); rest.starts_with(':'))
            return trim(rest.substr(1));
    return {};
}

/// The dotted number that the text starts with.
std::string versionAt(std::string_view text) {
    const auto version = trim(text.substr(0, text.find_first_not_of("0123456789.")), ".");
    return matchesPattern(version, "#.#*") ? std::string(version) : "";
}

std::string versionAfter(std::string_view text, std::initializer_list<std::string_view> labels) {
    for (const auto label : labels)
        if (auto version = versionAt(after(text, label)); !version.empty())
            return version;
    return {};
}

std::uint64_t mebibytes(std::string_view text) {
    return static_cast<std::uint64_t>(std::max(leadingNumber(trim(text)), 0)) << 20U;
}

bool isBusId(std::string_view cell) {
    const auto fields = split(cell.substr(0, cell.find(' ')), ":");
    return fields.size() == 3 && fields[0].size() >= 4 && fields[1].size() == 2 && fields[2].size() == 4 &&
           fields[2][2] == '.';
}

/// nvidia-smi's table: "| 0 NVIDIA A10 Off | 00000000:3B:00.0 Off | 0 |", and its memory in the next row.
std::vector<GpuDevice> devicesInTable(std::string_view text, Os& os) {
    const std::string flat = replaced(text, "\n", " ");
    const auto cells = split(flat, "|");
    std::vector<GpuDevice> devices;
    for (std::size_t i = 1; i < cells.size(); ++i) {
        const auto cell = trim(cells[i]);
        const auto words = split(trim(cells[i - 1]), " ");
        if (isBusId(cell) && words.size() >= 3 && matchesPattern(words.front(), "#")) {
            if (isOneOf(words.back(), "WDDM TCC MCDM"))
                os = Os::Windows;
            devices.push_back({join({words.begin() + 1, words.end() - 1}, " ")});
        } else if (!devices.empty() && devices.back().memoryBytes == 0 &&
                   matchesPattern(cell, "#MiB*/*#MiB")) {
            devices.back().memoryBytes = mebibytes(cell.substr(cell.find('/') + 1));
        }
    }
    return devices;
}

/// "GPU 0: Tesla T4", as collect_env and nvidia-smi -L write it.
std::vector<GpuDevice> devicesInList(std::string_view text) {
    std::vector<GpuDevice> devices;
    const auto startsEntry = [](std::string_view rest) {
        return rest.starts_with("GPU ") && matchesPattern(rest.substr(4, rest.substr(4, 5).find(' ')), "#:");
    };
    for (auto at = text.find("GPU "); at != npos && devices.size() < mostDevices;
         at = text.find("GPU ", at + 1)) {
        if (!startsEntry(text.substr(at)))
            continue;
        constexpr std::size_t longestName = 100;
        auto name = text.substr(text.find(':', at) + 1, longestName);
        for (const auto* end : {"\n", "(UUID", " MIG ", "Nvidia driver version"})
            name = name.substr(0, name.find(end));
        for (auto next = name.find("GPU "); next != npos; next = name.find("GPU ", next + 1))
            if (startsEntry(name.substr(next)))
                name = name.substr(0, next);
        if (!trim(name).empty())
            devices.push_back({std::string(trim(name))});
    }
    return devices;
}

/// collect_env's line, when someone has trimmed it to the card's name.
std::vector<GpuDevice> deviceAfterLabel(std::string_view text) {
    auto name = after(text, "GPU models and configuration");
    name = trim(name.substr(0, std::min(name.find('\n'), name.find("Nvidia driver version"))));
    return capabilityOfCard(name) != 0 ? std::vector<GpuDevice>{{std::string(name)}}
                                       : std::vector<GpuDevice>();
}

/// nvidia-smi -q.
std::vector<GpuDevice> devicesInQuery(std::string_view text) {
    std::vector<GpuDevice> devices;
    while (devices.size() < mostDevices && !(text = after(text, "Product Name")).empty())
        devices.push_back(
            {std::string(text.substr(0, text.find('\n'))), 0,
             mebibytes(after(text.substr(std::min(text.find("FB Memory Usage"), text.size())), "Total"))});
    return devices;
}

/// nvidia-smi --query-gpu=… --format=csv, with or without its heading, also as a spreadsheet saves it.
void readCsv(std::string_view text, GpuMachine& machine) {
    std::vector<std::string_view> heading;
    for (const auto line : split(text, "\n")) {
        auto fields = split(line, ",;");
        std::ranges::transform(fields, fields.begin(),
                               [](std::string_view field) { return trim(field, " \""); });
        if (fields.size() < 2 || contains(line, "--query-gpu"))
            continue;
        if (holds(fields, "name")) {
            heading = fields;
            continue;
        }
        const auto field = [&](std::string_view name, std::initializer_list<std::string_view> shapes) {
            for (std::size_t i = 0; i < fields.size(); ++i)
                if (heading.empty()
                        ? std::ranges::any_of(shapes,
                                              [&](auto shape) { return matchesPattern(fields[i], shape); })
                        : fields.size() == heading.size() && heading[i].starts_with(name))
                    return fields[i];
            return std::string_view();
        };
        const auto name =
            field("name", {"NVIDIA *", "Tesla *", "GeForce *", "Quadro *", "GRID *", "TITAN *"});
        GpuDevice device{std::string(name), 0, mebibytes(field("memory.total", {"# MiB"}))};
        std::string driver;
        // A driver's version and a compute capability differ in size, so they need no heading.
        for (const auto number : fields)
            if (const std::string version = versionAt(number);
                version == number && leadingNumber(number) >= 300)
                driver = version;
            else if (version == number && matchesPattern(number, "#.#") && number[number.size() - 2] == '.')
                device.capability = (leadingNumber(number) * 10) + (number.back() - '0');
        if (name.empty() || (heading.empty() && driver.empty()))
            continue;
        machine.devices.push_back(std::move(device));
        if (!driver.empty())
            machine.driver.version = driver;
    }
}

struct Failure {
    std::string_view words;
    DriverState state;
};

constexpr auto failures = std::to_array<Failure>({
    {"Driver/library version mismatch", DriverState::Mismatch},
    {"communicate with the NVIDIA driver", DriverState::Failed},
    {"find libnvidia-ml.so", DriverState::Failed},
    {"Failed to initialize NVML", DriverState::Failed},
    {"No devices were found", DriverState::NoDevice},
    {"nvidia-smi: command not found", DriverState::Absent},
    {"command not found: nvidia-smi", DriverState::Absent},
    {"Command 'nvidia-smi' not found", DriverState::Absent},
    {"'nvidia-smi' is not recognized", DriverState::Absent},
});

void readState(std::string_view text, GpuMachine& machine) {
    GpuDriver& driver = machine.driver;
    if (!driver.version.empty() || !machine.devices.empty())
        driver.state = DriverState::Working;
    const std::string flat = replaced(text, "\n", " ");
    for (const auto& [words, state] : failures)
        if (machine.devices.empty() && contains(flat, words)) {
            driver.state = state;
            driver.detail = fmt::format("The text says \"{}\"", words);
            return;
        }
    // collect_env takes both from nvidia-smi, which may be absent where the driver is not.
    if (driver.state == DriverState::Unknown && machine.source == GpuMachine::Source::CollectEnv) {
        driver.state = after(text, "Is CUDA available").starts_with("False") ? DriverState::Absent
                                                                             : DriverState::Unknown;
        driver.detail = "collect_env could collect neither a GPU nor a driver";
    }
}

} // namespace

GpuMachine parseGpuMachine(std::string_view bytes) {
    if (bytes.size() > longestText)
        throw Error("it is too long for the output of nvidia-smi or collect_env");
    const std::string original = withoutColourCodes(decodeText(bytes));
    const std::string text = normalized(original);
    if (text.find('\0') != std::string::npos)
        throw Error("it is no text, or is UTF-16 without a byte-order mark; save it as UTF-8");
    const std::string flat = replaced(text, "\n", " ");
    const bool collected =
        !after(flat, "PyTorch version").empty() || !after(flat, "Nvidia driver version").empty();
    GpuMachine machine{collected ? GpuMachine::Source::CollectEnv : GpuMachine::Source::NvidiaSmi};
    machine.driver.version = versionAfter(flat, {"Driver Version", "KMD Version", "Nvidia driver version"});
    // Other tools use the same label for a toolkit.
    if (const auto banner = std::min(flat.find("Driver Version"), flat.find("KMD Version")); banner != npos)
        machine.driver.cuda =
            versionAfter(std::string_view(flat).substr(banner, 80), {"CUDA Version", "CUDA UMD Version"});
    machine.torchCuda = versionAfter(flat, {"CUDA used to build PyTorch"});
    if (contains(after(flat, "OS").substr(0, 20), "Windows") ||
        after(flat, "Python platform").starts_with("Windows"))
        machine.os = Os::Windows;
    machine.devices = devicesInTable(text, machine.os);
    for (const auto read : {devicesInList, deviceAfterLabel, devicesInQuery})
        if (machine.devices.empty())
            machine.devices = read(text);
    if (machine.devices.empty())
        readCsv(normalized(replaced(original, "\t", ",")), machine);
    machine.devices.resize(std::min(machine.devices.size(), mostDevices));
    if (std::ranges::count(machine.driver.version, '.') == 2)
        machine.os = Os::Linux;
    readState(text, machine);
    if (machine.driver.state == DriverState::Unknown && !collected)
        throw Error("it names no GPU and no driver; give the output of nvidia-smi or of python -m "
                    "torch.utils.collect_env");
    return completed(std::move(machine));
}

std::optional<GpuMachine> givenGpuMachine(const Request& request) {
    if (request.gpuFile.empty())
        return request.gpuText.empty() ? std::nullopt : std::optional(parseGpuMachine(request.gpuText));
    return parseNamedFile(request.gpuFile, "cannot take the GPU from " + request.gpuFile, parseGpuMachine);
}

} // namespace loadlens
