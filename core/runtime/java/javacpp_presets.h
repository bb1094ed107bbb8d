#pragma once

#include "package/inputs.h"

namespace loadlens {

/// What the @Platform annotations of JavaCPP's preset classes say about one platform.
struct JavaCppPresets {
    /// Files that are preloaded or linked, each with the name that it is unpacked under.
    std::vector<std::pair<std::string, std::string>> loaded;
    /// Packages, such as "org/bytedeco/opencv", whose presets were read.
    std::vector<std::string> packages;
    /// Each module, such as "opencv_imgproc", with those of its own package that it loads first.
    std::map<std::string, std::vector<std::string>> modules;
    /// A preset rewrites the lists in code, so they may be incomplete.
    bool rewritten = false;
};

/// `platformName` is JavaCPP's own, such as "windows-x86_64".
JavaCppPresets readJavaCppPresets(const Inputs& inputs, std::string_view platformName);

} // namespace loadlens
