#pragma once

#include "runtime/dotnet/application.h"

namespace loadlens {

/// The native libraries that come with an application, for whichever platform. `library` is as in
/// [DllImport].
class ShippedNatives {
public:
    ShippedNatives(const Context& context, const DotNetApplication& application);

    /// It is shipped for the target's system, or for several.
    bool isMeantForAll(const std::string& library) const;
    /// Wherever it lies; empty when no build suits the target.
    std::string fittingFile(const std::string& library) const;
    /// None when no build of it is shipped.
    std::optional<Advice> adviceOnAbsent(const NativeImport& import, const std::string& assembly,
                                         const std::vector<const DotNetAsset*>& chosen) const;

private:
    struct Build {
        std::string path;
        Platform platform;
        /// Null for a file that no deps.json lists.
        const DotNetAsset* asset = nullptr;
    };

    void add(const std::string& path, const DotNetAsset* asset);
    const std::vector<Build>& buildsOf(const std::string& library) const;
    /// One that is there comes before one that is only listed. Null when none suits the target.
    const Build* fittingBuild(const std::string& library) const;
    Advice adviceOnOtherPlatforms(const std::vector<Build>& builds, const std::string& assembly) const;

    const Context& context_;
    std::set<std::string> seen_;
    std::map<std::string, std::vector<Build>> byStem_;
};

} // namespace loadlens
