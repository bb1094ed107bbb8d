#include "explain/clues.h"

#include "binary/identify.h"
#include "binary/symbol_names.h"
#include "explain/circumstances.h"
#include "explain/likely_causes.h"
#include "explain/quotation.h"
#include "gpu/cuda_libraries.h"
#include "knowledge/suppliers.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/commands.h"

#include <map>

namespace loadlens {
namespace {

using Rank = ErrorCase::Rank;

bool holdsAny(std::string_view text, const std::vector<std::string_view>& phrases) {
    const std::string plain = folded(text);
    return std::ranges::any_of(phrases, [&](auto phrase) { return contains(plain, folded(phrase)); });
}

/// For a library that the text names without its file: a Python module, or JNA's and .NET's short name.
std::string shortNameIn(std::string_view line) {
    for (const std::string_view lead :
         {"while importing ", "load library '", "load DLL '", "shared library '", "find module '",
          "library called '", "load native library '"})
        if (const auto at = line.find(lead); at != std::string_view::npos) {
            const auto rest = line.substr(at + lead.size());
            if (rest.substr(0, 3).find_first_of("/\\") == std::string_view::npos)
                return std::string(rest.substr(0, rest.find_first_of(":' ")));
        }
    // Mono's whole message is the name.
    if (const auto words = split(trim(line), " "); words.size() > 1 &&
                                                   words.front().ends_with("DllNotFoundException:") &&
                                                   (words.size() == 2 || words[2].starts_with("assembly")))
        return std::string(words[1]);
    return {};
}

Mention libraryOf(const Excerpt& excerpt, std::string_view place) {
    Mention before;
    Mention after;
    const auto reachOf = [&](std::string_view lines) {
        return static_cast<std::size_t>(lines.data() - excerpt.text.data());
    };
    const auto nearby = excerpt.lines(place == "above" ? 3 : 0, 1);
    for (Mention& mention : librariesIn(nearby)) {
        mention.at += reachOf(nearby);
        if (mention.at < excerpt.end && (place != "after" || mention.at >= excerpt.begin))
            before = mention;
        else if (mention.at >= excerpt.end && after.name.empty())
            after = mention;
    }
    if (place == "none")
        return {};
    if (place == "last")
        if (const auto inLine = librariesIn(excerpt.line()); !inLine.empty())
            return inLine.back();
    if (place == "after")
        return after;
    if (!before.name.empty() || place == "before")
        return before;
    if (const auto name = shortNameIn(excerpt.line()); !name.empty())
        return {name, {}, 0};
    // Node.js and dyld put the path on the next line, and others on the one before.
    if (!after.name.empty() &&
        (after.at < excerpt.lineEnd || place == "above" || contains(nearby, "\n\\\\?\\")))
        return after;
    const auto earlier = librariesIn(excerpt.lines(1, 0));
    return earlier.empty() ? Mention() : earlier.back();
}

HostKind hostIn(const Excerpt& excerpt) {
    for (const auto text : {excerpt.line(), std::string_view(excerpt.text)}) {
        if (holdsAny(text, {"UnsatisfiedLinkError", "java.lang.", "java.library.path", "Java Runtime",
                            ".java:", "-bit .dll on a", "Can't find dependent libraries", "in resource path",
                            "(Native Method)", "in thread \"", "Caused by: "}))
            return HostKind::Java;
        if (holdsAny(text, {"ImportError", "OSError", "Traceback (most", "site-packages", "DLL load failed",
                            "FileNotFoundError", "[WinError"}))
            return HostKind::Python;
        if (holdsAny(text, {"ERR_DLOPEN_FAILED", "NODE_MODULE_VERSION", "node:internal", ".node:", ".node'"}))
            return HostKind::Node;
        if (holdsAny(text,
                     {"DllNotFoundException", "BadImageFormatException", "EntryPointNotFoundException"}))
            return HostKind::DotNet;
    }
    return HostKind::Generic;
}

void addSupplier(Clue& clue, int cudaMajor) {
    Finding& finding = clue.finding;
    if (const int own = cudaMajorOf(finding.subject); own != 0)
        cudaMajor = own;
    const auto supplier =
        supplierOf(finding.subject, withLikelyCpu(clue.platform), cudaMajor, toString(clue.host));
    // Windows names the file that was asked for, so one with a path is probably there.
    if (!supplier || (clue.rank == Rank::Vague && !clue.path.empty()))
        return;
    finding.evidence.push_back(finding.subject + " is part of " + supplier->product + '.');
    if (!supplier->note.empty())
        finding.evidence.push_back(supplier->note);
    finding.fixes.insert(finding.fixes.begin(), supplier->fixes.begin(), supplier->fixes.end());
    clue.hasSupplier = true;
}

/// A JVM prints '?' for each character that the ANSI code page lacks.
void blameLostCharacters(Clue& clue) {
    clue.rank = Rank::Cause;
    clue.finding.code = FindingCode::PathOutsideCodePage;
    clue.finding.certainty = Certainty::Likely;
    clue.finding.message =
        "The path of " + clue.finding.subject + " has characters that the JVM cannot spell";
    clue.finding.evidence = {"Each ? stands for a character outside Windows' ANSI code page."};
    clue.finding.fixes = {
        {"Move the library, or the temp folder and the cache that it is unpacked to, to a "
         "path in plain ASCII",
         R"(-Djava.io.tmpdir=C:\Temp)"},
        {"If the folder is named after the user, as with LWJGL and libGDX, give a plain name",
         "-Duser.name=user"}};
}

/// JavaCPP's attempts that are meant to fail, TensorFlow's optional TensorRT, and a class that failed in
/// Java.
bool isHarmless(std::string_view log, const ErrorMatch& match, const Excerpt& excerpt) {
    // The line as it was written: the excerpt may have joined it to a real error.
    constexpr std::size_t reach = 1000;
    const auto before = log.substr(0, match.begin).substr(match.begin - std::min(match.begin, reach));
    const auto line = before.substr(before.rfind('\n') + 1);
    const auto following = excerpt.lines(0, 40);
    return contains(line, "Debug: Failed to load for") ||
           (contains(line, "dso_loader.cc") && contains(excerpt.line(), "nvinfer")) ||
           (contains(excerpt.line(), "Could not initialize class") &&
            contains(following, "ExceptionInInitializerError: Exception ") &&
            !contains(following, "UnsatisfiedLinkError"));
}

/// Equal for two tellings of one error. Frameworks unpack a library under a new random name at each attempt.
std::string keyOf(const Clue& clue) {
    constexpr std::size_t shortestRandomPart = 6;
    const std::string text = lowerAscii(clue.finding.message);
    std::string key(1, static_cast<char>(clue.rank));
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t end = std::min(text.find_first_not_of("0123456789abcdef-", at), text.size());
        const std::string run = text.substr(at, end - at);
        if (std::ranges::none_of(split(run, "-"), [](std::string_view part) {
                return part.size() >= shortestRandomPart && std::ranges::any_of(part, isDigit);
            }))
            key += run;
        key += text.substr(end, 1);
        at = end + 1;
    }
    return clue.finding.code == FindingCode::JniMismatch ? key + clue.finding.subject : key;
}

std::optional<Clue> clueAt(std::string_view log, const ErrorMatch& match, int cudaMajor) {
    const ErrorCase& known = *match.errorCase;
    Clue clue{known.finding, known.rank, known.platform, {}, {}, {}, excerptOf(log, match.begin, match.end)};
    const Excerpt& excerpt = clue.excerpt;
    Mention library = libraryOf(excerpt, known.namePlace);
    // .NET also tries each name with "lib" in front.
    if (library.name.starts_with("liblib") && !contains(excerpt.text, "java"))
        library.name.erase(0, 3);
    // cuDNN opens its parts under longer names than those that people know.
    if (const auto cudnn = parseCudnnName(library.name);
        cudnn && library.path.empty() && !cudnn->part.empty())
        library.name = cudnn->fileName(osOfLibraryName(library.name) == Os::Windows);
    const auto fill = [&](std::string_view text) {
        return replaced(
            replaced(replaced(replaced(text, "{lib}", library.name.empty() ? "the library" : library.name),
                              "{before}", excerpt.wordBefore()),
                     "{after}", excerpt.wordAfter()),
            "{method}", nativeMethodIn(excerpt.part(excerpt.end, excerpt.lineEnd)));
    };
    const auto isNear = [&](auto phrase) {
        return holdsAny(
            excerpt.lines(known.platform.os == Os::Linux ? 0 : 8, known.platform.os == Os::Linux ? 0 : 3),
            {fill(phrase)});
    };
    if ((!known.context.empty() && std::ranges::none_of(known.context, isNear)) ||
        holdsAny(excerpt.lines(0, known.platform.os == Os::MacOs ? 3 : 0), known.unless))
        return std::nullopt;
    if ((!known.onLine.empty() && !holdsAny(excerpt.line(), known.onLine)) || isHarmless(log, match, excerpt))
        return std::nullopt;
    Finding& finding = clue.finding;
    if (finding.subject == "{lib}" && librariesIn(excerpt.line()).empty())
        return std::nullopt;
    finding.subject = finding.subject.empty() ? library.name : fill(finding.subject);
    if (finding.code == FindingCode::JniMismatch && finding.subject.empty())
        return std::nullopt;
    finding.message = fill(finding.message);
    if (finding.message.starts_with("the library"))
        finding.message[0] = 'T';
    for (auto& line : finding.evidence)
        line = fill(line);
    for (Fix& fix : finding.fixes)
        if (fix.command == "{preload}")
            fix.command = library.name.empty()
                              ? ""
                              : commandToPreload(library.path.empty() ? library.name : library.path);

    clue.at = match.begin;
    clue.askedFor = shortNameIn(excerpt.line());
    clue.host = hostIn(excerpt);
    clue.path = library.path;
    const auto named = librariesIn(excerpt.lines(known.platform.os == Os::MacOs ? 2 : 0, 0));
    const auto loaded = std::ranges::find_if(named, [](const Mention& each) { return !each.path.empty(); });
    // "libc.so.6: version ... not found (required by X)" starts with the provider.
    if (loaded != named.end())
        clue.loadedPath = finding.code == FindingCode::MissingVersion && loaded->path == clue.path
                              ? named.back().path
                              : loaded->path;
    if (clue.platform.os == Os::Unknown)
        clue.platform.os = osOfLibraryName(library.name).value_or(Os::Unknown);
    readPlatform(clue);
    if (clue.host == HostKind::Java && hasDriveLetter(clue.path) && contains(clue.path, "?") &&
        clue.rank != Rank::Cause)
        blameLostCharacters(clue);
    if (finding.code == FindingCode::MissingLibrary ||
        (finding.code == FindingCode::LoadFailed && clue.path.empty()))
        addSupplier(clue, cudaMajor);
    // TensorFlow goes on without the library, so an error that was thrown matters as much.
    if (contains(excerpt.line(), "dso_loader.cc"))
        clue.rank = std::max(clue.rank, Rank::Fallback);
    if (const auto symbol = excerpt.wordAfter();
        finding.code == FindingCode::MissingSymbol && isCppSymbol(symbol))
        finding.message = replaced(finding.message, symbol, demangled(symbol));
    const ErrorMatch inLine{&known, excerpt.begin - excerpt.lineBegin, excerpt.end - excerpt.lineBegin};
    finding.evidence.insert(finding.evidence.begin(),
                            "The text says: " + loadingWordsOf(excerpt.line(), {inLine}));
    return clue;
}

} // namespace

std::optional<Clue> clueOfWindowsError(int error, std::string_view path) {
    const ErrorCase* known = caseOfWindowsError(error);
    if (known == nullptr)
        return std::nullopt;
    Clue clue;
    clue.rank = known->rank;
    clue.platform = known->platform;
    Finding& finding = clue.finding = known->finding;
    finding.subject = split(path, "/\\").back();
    finding.message = replaced(finding.message, "{lib}", finding.subject);
    for (auto& line : finding.evidence)
        line = replaced(line, "{lib}", finding.subject);
    if (finding.code == FindingCode::MissingLibrary)
        addSupplier(clue, 0);
    addLikelyCauses(clue, Dialect::Any);
    std::erase_if(finding.fixes, [](const Fix& fix) { return fix.effect == FixEffect::Settles; });
    return clue;
}

std::vector<Clue> readClues(std::string_view log, int cudaMajor, const std::stop_token& stop, Dialect shell) {
    std::vector<Clue> all;
    constexpr std::size_t mostOfOneRank = 100;
    std::map<std::string, std::size_t> placeOf;
    std::map<Rank, std::size_t> countOfRank;
    std::size_t chain = 0;
    std::size_t readTo = 0;
    for (const ErrorMatch& match : findErrorTexts(log, stop)) {
        auto clue = clueAt(log, match, cudaMajor);
        if (!clue)
            continue;
        if (match.end > readTo) {
            const std::size_t lineEnd = std::min(log.find('\n', match.end), log.size());
            chain += readTo != 0 && startsNewError(log.substr(readTo, lineEnd - readTo)) ? 1U : 0U;
            readTo = lineEnd;
        }
        clue->chain = chain;
        const std::string key = keyOf(*clue);
        if (const auto same = placeOf.find(key); same != placeOf.end()) {
            if (all[same->second].loadedPath.empty() && !clue->loadedPath.empty())
                all[same->second] = std::move(*clue);
        } else if (++countOfRank[clue->rank] <= mostOfOneRank) {
            placeOf[key] = all.size();
            all.push_back(std::move(*clue));
        }
    }
    std::vector<Clue> real = realFailuresAmong(all);
    for (Clue& clue : real)
        addLikelyCauses(clue, shell);
    if (!real.empty() &&
        std::ranges::any_of(countOfRank, [](const auto& each) { return each.second > mostOfOneRank; }))
        real.front().finding.evidence.emplace_back("The log has more different errors than are shown.");
    return real;
}

} // namespace loadlens
