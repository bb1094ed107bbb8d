// A manifest has three forms. ResourceTypes.h in Android's source defines the binary XML, and aapt2's
// Resources.proto the protocol buffer.

#include "runtime/android/app.h"

#include "knowledge/tables.h"
#include "model/text.h"

#include <pugixml.hpp>

namespace loadlens {
namespace {

constexpr std::size_t longestManifest = 8U << 20U;
/// The elements that matter lie in <manifest> and <application>.
constexpr int deepestElement = 2;

/// Numbers and truth values come as digits, or as "true" and "false".
void noteAttribute(std::string_view element, std::string_view name, std::string_view value, AndroidApp& app) {
    const bool isTrue = value != "false" && value != "0";
    if (element == "manifest" && name == "package")
        app.name = value;
    else if (element == "manifest" && name == "split")
        app.isSplit = !value.empty();
    else if (name == "requiredSplitTypes" || name == "isSplitRequired")
        app.needsSplits = app.needsSplits || (name == "isSplitRequired" ? isTrue : contains(value, "abi"));
    else if (element == "uses-sdk" && name == "minSdkVersion")
        app.minSdk = leadingNumber(value);
    else if (element == "uses-sdk" && name == "targetSdkVersion")
        app.targetSdk = leadingNumber(value);
    else if (element == "application" && name == "extractNativeLibs")
        app.extractsLibraries = isTrue;
    else if (element == "application" && name == "debuggable")
        app.isDebuggable = isTrue;
    else if (element == "uses-native-library" && name == "name")
        app.vendorLibraries.emplace_back(value);
}

std::string pooledString(Bytes pool, std::uint32_t index) {
    constexpr std::uint32_t utf8Flag = 0x100;
    if (index >= pool.u32(8))
        return {};
    const Bytes text = pool.slice(pool.u32(20)).slice(pool.u32(pool.u16(2) + (std::uint64_t{4} * index)));
    // Names and the values that matter are short, so each length takes one unit.
    if ((pool.u32(16) & utf8Flag) != 0)
        return text.u8(0) < 0x80 && text.u8(1) < 0x80 ? std::string(text.slice(2, text.u8(1)).text()) : "";
    return text.u16(0) < 0x200 ? fromUtf16(text.slice(2, std::uint64_t{2} * text.u16(0)).utf16()) : "";
}

/// Android knows its attributes by these numbers, so shrinkers may blank their names.
std::string_view attributeOfId(std::uint32_t id) {
    switch (id) {
    case 0x01010003: return "name";
    case 0x0101000F: return "debuggable";
    case 0x0101020C: return "minSdkVersion";
    case 0x01010270: return "targetSdkVersion";
    case 0x010104EA: return "extractNativeLibs";
    default: return {};
    }
}

void readBinaryXml(Bytes file, AndroidApp& app) {
    enum Chunk : std::uint16_t { Strings = 0x1, Element = 0x102, ResourceIds = 0x180 };
    enum Value : std::uint8_t { Reference = 1, Text = 3 };
    Bytes pool;
    Bytes ids;
    for (Bytes rest = file.slice(file.u16(2)); rest.u32(4) >= 8; rest = rest.slice(rest.u32(4))) {
        const Bytes chunk = rest.slice(0, rest.u32(4));
        const Bytes body = chunk.slice(chunk.u16(2));
        if (chunk.u16(0) == Strings)
            pool = chunk;
        else if (chunk.u16(0) == ResourceIds)
            ids = body;
        if (chunk.u16(0) != Element)
            continue;
        const std::string element = pooledString(pool, body.u32(4));
        constexpr std::uint16_t attributeSize = 20;
        Bytes attribute = body.slice(body.u16(8));
        for (int left = body.u16(12); left != 0 && attribute.size() >= attributeSize;
             --left, attribute = attribute.slice(std::max(body.u16(10), attributeSize))) {
            const auto known = attributeOfId(ids.u32(std::uint64_t{4} * attribute.u32(4)));
            if (attribute.u8(15) != Reference)
                noteAttribute(element,
                              known.empty() ? pooledString(pool, attribute.u32(4)) : std::string(known),
                              attribute.u8(15) == Text ? pooledString(pool, attribute.u32(16))
                                                       : std::to_string(attribute.u32(16)),
                              app);
        }
    }
}

/// The values of one field of a protocol buffer. A number comes as its own bytes.
std::vector<Bytes> protoFields(Bytes message, std::uint64_t wanted) {
    std::vector<Bytes> values;
    while (!message.empty()) {
        const std::uint64_t key = message.takeLeb128();
        const std::uint64_t form = key & 7U;
        const Bytes number = message;
        const std::uint64_t first = form == 0 || form == 2 ? message.takeLeb128() : 0;
        const std::uint64_t size = form == 0 ? 0 : form == 2 ? first : form == 1 ? 8 : 4;
        if (key >> 3U == wanted)
            values.push_back(form == 0 ? number : message.slice(0, size));
        message = message.slice(size);
    }
    return values;
}

Bytes protoField(Bytes message, std::uint64_t wanted) {
    const auto values = protoFields(message, wanted);
    return values.empty() ? Bytes() : values.front();
}

void readProtoNode(Bytes node, int depth, AndroidApp& app) {
    const Bytes element = protoField(node, 1);
    for (const Bytes attribute : protoFields(element, 4)) {
        // Without its text, a value is a compiled item whose primitive is a number or a truth value.
        const Bytes primitive = protoField(protoField(attribute, 6), 7);
        const Bytes number =
            protoField(primitive, 6).empty() ? protoField(primitive, 8) : protoField(primitive, 6);
        const auto text = protoField(attribute, 3).text();
        noteAttribute(protoField(element, 3).text(), protoField(attribute, 2).text(),
                      text.empty() && !number.empty() ? std::to_string(number.u8(0)) : std::string(text),
                      app);
    }
    for (const Bytes child : depth < deepestElement ? protoFields(element, 5) : std::vector<Bytes>())
        readProtoNode(child, depth + 1, app);
}

void readTextElement(const pugi::xml_node& element, int depth, AndroidApp& app) {
    for (const pugi::xml_attribute& attribute : element.attributes())
        noteAttribute(element.name(), split(attribute.name(), ":").back(), attribute.value(), app);
    for (const pugi::xml_node& child : element.children())
        if (depth < deepestElement)
            readTextElement(child, depth + 1, app);
}

} // namespace

std::optional<AndroidApp> readAndroidManifest(const Archive& archive) {
    AndroidApp app;
    for (const Archive::Entry& entry : archive.entries()) {
        const bool isOfBundle = entry.name == "base/manifest/AndroidManifest.xml";
        if (!isOfBundle && entry.name != "AndroidManifest.xml")
            continue;
        const auto contents = archive.read(entry, longestManifest);
        constexpr std::uint16_t binaryXml = 3;
        if (const Bytes bytes(contents); isOfBundle) {
            readProtoNode(bytes, 0, app);
        } else if (bytes.u16(0) == binaryXml) {
            readBinaryXml(bytes, app);
        } else if (pugi::xml_document document; document.load_buffer(contents.data(), contents.size())) {
            readTextElement(document.document_element(), 0, app);
            app.isPart = true;
        }
    }
    if (app.name.empty() && !app.isPart)
        return std::nullopt;
    app.targetSdk = app.targetSdk != 0 || app.isPart ? app.targetSdk : std::max(app.minSdk, 1);
    return app;
}

std::optional<int> firstLevelWithLibrary(std::string_view name) {
    for (const auto entry : nameList("android-public"))
        if (const auto equals = entry.find('='); entry.substr(0, equals) == name)
            return leadingNumber(entry.substr(equals + 1));
    return std::nullopt;
}

bool mayHaveLargePages(const Platform& device) {
    constexpr int android15 = 35;
    return (device.cpu == Cpu::Arm64 || device.cpu == Cpu::X64) &&
           (apiLevelOf(device) == 0 || apiLevelOf(device) >= android15);
}

int apiLevelOf(const Platform& device) {
    return matchesPattern(device.version, "#") ? leadingNumber(device.version) : 0;
}

} // namespace loadlens
