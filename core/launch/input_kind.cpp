#include <loadlens/input_kind.h>

#include "binary/identify.h"
#include "launch/project/project.h"
#include "model/paths.h"
#include "model/text.h"
#include "package/archive.h"
#include "system/disk.h"

namespace loadlens {

InputKind kindOfInput(const std::string& path) {
    const std::string full = absolutePath(path);
    // Text under such a name is a failed download, which is a finding.
    if (osOfLibraryName(fileNameOf(full)) || archiveKindOfName(full) || extensionOf(full) == "llsnap")
        return InputKind::Checkable;
    const OpenedFile file = openFile(full);
    const Bytes bytes(file.mapping.span());
    if (bytes.empty() || identify(bytes).format != Format::Other || endsWithZip(bytes))
        return InputKind::Checkable;
    const std::string head = decodeText(bytes.slice(0, identifyBytes).text());
    const auto hasKey = [&](std::string_view key) {
        return contains(head, key) || contains(bytes.text(), key);
    };
    if (trim(head).starts_with('{') && hasKey(R"("schema")") && hasKey(R"("verdict")"))
        return InputKind::SavedReport;
    if (isScriptOrBuildFile(full, head) || fileNameOf(full) == "package.json")
        return InputKind::Checkable;
    // A crashed program may leave zeros in its log.
    const bool isText = head.find('\0') == std::string::npos || isOneOf(extensionOf(full), "log txt out err");
    return isText ? InputKind::Log : InputKind::Checkable;
}

} // namespace loadlens
