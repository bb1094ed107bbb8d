#include "binary/identify.h"

#include "binary/elf_header.h"
#include "binary/macho_file.h"
#include "binary/pe_file.h"
#include "model/paths.h"
#include "model/text.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

bool isText(std::string_view head) {
    return std::ranges::none_of(head, [](char c) { return c >= 0 && c < '\t'; });
}

bool startsStream(std::string_view head) {
    using namespace std::string_view_literals;
    constexpr std::size_t tarMagicAt = 257;
    // gzip, xz, zstd, 7z, RAR, and lzma with its usual settings.
    for (const std::string_view magic : {"\x1F\x8B\x08"sv, "\3757zXZ\0"sv, "\x28\xB5\x2F\xFD"sv,
                                         "7z\xBC\xAF"sv, "Rar!\x1A\x07"sv, "\x5D\0\0\x80\0"sv})
        if (head.starts_with(magic))
            return true;
    const bool bzip2 =
        head.starts_with("BZh") && head.substr(std::min<std::size_t>(4, head.size())).starts_with("1AY&SY");
    return bzip2 || (head.substr(std::min(tarMagicAt, head.size())).starts_with("ustar") && !isText(head));
}

} // namespace

Identity identify(Bytes head) {
    head = head.slice(0, identifyBytes);
    const auto text = head.text();
    if (text.starts_with("\177ELF"))
        return {Format::Elf, {ElfHeader(head).platform}};
    if (text.starts_with("MZ") && !isText(text))
        return {Format::Pe, {{Os::Windows, peCpu(head).value_or(Cpu::Unknown)}}};
    if (auto platforms = machOPlatforms(head); !platforms.empty())
        return {Format::MachO, std::move(platforms)};
    if (text.starts_with("\x01\xDF") || text.starts_with("\x01\xF7"))
        return {Format::Xcoff, {{Os::Aix, text[1] == '\xF7' ? Cpu::Ppc64 : Cpu::Ppc}}};
    // A jmod is a zip behind four bytes of its own.
    if (text.starts_with("PK\3\4") || text.starts_with("PK\5\6") || text.starts_with("JM\1"))
        return {Format::Zip};
    if (startsStream(text))
        return {Format::Stream};
    for (const auto* command : {"GNU ld script", "GROUP(", "GROUP (", "INPUT(", "INPUT ("})
        if (contains(text, command) && isText(text))
            return {Format::LinkerScript};
    return {};
}

Impostor impostorOf(Bytes head) {
    const auto text = head.slice(0, identifyBytes).text();
    const Format format = identify(head).format;
    if (text.empty())
        return Impostor::Empty;
    if (text.starts_with("version https://git-lfs"))
        return Impostor::LfsPointer;
    if (format == Format::LinkerScript)
        return Impostor::LinkerScript;
    if (format == Format::Zip || format == Format::Stream)
        return Impostor::Archive;
    if (text.starts_with("!<arch>"))
        return Impostor::StaticLibrary;
    if (text.find_first_not_of('\0') == std::string_view::npos)
        return Impostor::Zeros;
    if (text.starts_with("\xFF\xFE"))
        return Impostor::Utf16Text;
    if (text.starts_with("!<symlink>") || text.starts_with("IntxLNK") || text.starts_with("XSym\n"))
        return Impostor::LinkAsFile;
    if (!isText(text))
        return Impostor::OtherData;
    if (contains(lowerAscii(text), "<html"))
        return Impostor::WebPage;
    if (text.starts_with("<?xml") || text.starts_with("{\""))
        return Impostor::ServerAnswer;
    if (text.starts_with("f0VMR") || text.starts_with("TVqQ"))
        return Impostor::Base64;
    if (text.size() < 256 && !contains(text, "\n") && osOfLibraryName(text))
        return Impostor::LinkAsText;
    return Impostor::OtherText;
}

std::string describeImpostor(Bytes head) {
    switch (impostorOf(head)) {
    case Impostor::Empty: return "is empty; a download or copy probably failed";
    case Impostor::LfsPointer: return "is a Git LFS pointer; the repository was cloned without Git LFS";
    case Impostor::LinkerScript: return "is a linker script, which serves only at build time";
    case Impostor::Archive: return "is a compressed archive that was never unpacked";
    case Impostor::StaticLibrary: return "is a static or import library, which serves only at build time";
    case Impostor::Zeros: return "starts with nothing but zeros; a download or copy was probably interrupted";
    case Impostor::Utf16Text: return "is UTF-16 text; PowerShell's > does that to a binary";
    case Impostor::LinkAsFile: return "is a symbolic link that was stored as a file";
    case Impostor::OtherData: return "has no library's header";
    case Impostor::WebPage: return "is a web page; a download probably saved an error page";
    case Impostor::ServerAnswer: return "is XML or JSON; a download probably saved a server's error";
    case Impostor::Base64: return "is a binary in Base64 that was never decoded";
    case Impostor::LinkAsText:
        return fmt::format("holds only the name {}; a symbolic link was stored as text", head.text());
    case Impostor::OtherText: break;
    }
    return "is plain text";
}

std::optional<Os> osOfLibraryName(std::string_view name) {
    const auto extension = extensionOf(name);
    if (isOneOf(extension, "dll pyd ocx"))
        return Os::Windows;
    if (isOneOf(extension, "dylib jnilib"))
        return Os::MacOs;
    const auto suffix = name.rfind(".so");
    if (suffix != std::string_view::npos &&
        name.find_first_not_of(".0123456789", suffix + 3) == std::string_view::npos &&
        (suffix + 3 == name.size() || name[suffix + 3] == '.'))
        return Os::Linux;
    return std::nullopt;
}

} // namespace loadlens
