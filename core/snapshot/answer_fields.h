#pragma once

#include "binary/assembly.h"
#include "runtime/dotnet/assets.h"
#include "runtime/java/class_path.h"
#include "runtime/java/javacpp_presets.h"
#include "runtime/node/add_on.h"
#include "runtime/node/packages.h"
#include "runtime/python/source.h"
#include "runtime/qt.h"
#include "snapshot/snapshot_fields.h"

// The keys of what a snapshot keeps in place of code and text, under the same rules as in snapshot_fields.h.
namespace loadlens {

/// The type of the answers to each Question::Topic, in their order.
using AnswerTypes =
    std::tuple<Files::Defect, bool, std::string, std::vector<std::string>, CudaMarks, Fatbin,
               std::vector<Jar>, JavaCppPresets, python::Source, GpuMachine, std::vector<AddOn>, NodeManifest,
               std::vector<Assembly>, DotNetAssets, QtBuild>;

template <>
inline constexpr std::string_view wordsOf<Format> = "other elf pe mach-o xcoff zip stream linker-script";
template <>
inline constexpr std::string_view wordsOf<Impostor> =
    "empty lfs-pointer linker-script archive static-library zeros utf-16 link-as-file link-as-text web-page "
    "server-answer base64 text data";
template <>
inline constexpr std::string_view wordsOf<Question::Topic> =
    "defect mentions text names cuda-marks gpu-code classes javacpp-presets python-source driver "
    "add-on node-package assembly dotnet-assets qt-core";
template <>
inline constexpr std::string_view wordsOf<GpuImage::Kind> = "sass ptx";
template <>
inline constexpr std::string_view wordsOf<GpuImage::Reach> = "plain exact family";
template <>
inline constexpr std::string_view wordsOf<LibraryLoad::Way> = "name path jna other";
template <>
inline constexpr std::string_view wordsOf<JavaPackage::Need> =
    "always unpacked module installed system partly optional";
template <>
inline constexpr std::string_view wordsOf<python::Reach> = "never tolerated perhaps surely";
template <>
inline constexpr std::string_view wordsOf<python::Action::Kind> = "import call load add-folder";
template <>
inline constexpr std::string_view wordsOf<DriverState> =
    "unknown working absent stub mismatch no-device failed unreachable";
template <>
inline constexpr std::string_view wordsOf<GpuMachine::Source> = "none driver nvidia-smi collect-env";

template <>
inline constexpr auto fieldsOf<Question> = std::tuple{
    Field("topic", &Question::topic),
    Field("path", &Question::path),
    Field("detail", &Question::detail),
};

template <>
inline constexpr auto fieldsOf<Identity> = std::tuple{
    Field("format", &Identity::format),
    Field("platforms", &Identity::platforms),
};

template <>
inline constexpr auto fieldsOf<Files::Defect> = std::tuple{
    Field("identity", &Files::Defect::identity),
    Field("damage", &Files::Defect::damage),
    Field("impostor", &Files::Defect::impostor),
};

template <>
inline constexpr auto fieldsOf<CudaMarks> = std::tuple{
    Field("cudnn_version", &CudaMarks::cudnnVersion),
    Field("libraries", &CudaMarks::libraries),
};

template <>
inline constexpr auto fieldsOf<GpuImage> = std::tuple{
    Field("kind", &GpuImage::kind),   Field("architecture", &GpuImage::architecture),
    Field("reach", &GpuImage::reach), Field("entries", &GpuImage::entries),
    Field("isa", &GpuImage::isa),
};

template <>
inline constexpr auto fieldsOf<Fatbin> = std::tuple{
    Field("images", &Fatbin::images),
    Field("complete", &Fatbin::complete),
};

template <>
inline constexpr auto fieldsOf<GpuDevice> = std::tuple{
    Field("name", &GpuDevice::name),
    Field("capability", &GpuDevice::capability),
    Field("memory_bytes", &GpuDevice::memoryBytes),
};

template <>
inline constexpr auto fieldsOf<GpuDriver> = std::tuple{
    Field("state", &GpuDriver::state), Field("version", &GpuDriver::version), Field("cuda", &GpuDriver::cuda),
    Field("path", &GpuDriver::path),   Field("detail", &GpuDriver::detail),
};

template <>
inline constexpr auto fieldsOf<GpuMachine> = std::tuple{
    Field("source", &GpuMachine::source),        Field("driver", &GpuMachine::driver),
    Field("devices", &GpuMachine::devices),      Field("os", &GpuMachine::os),
    Field("torch_cuda", &GpuMachine::torchCuda),
};

template <>
inline constexpr auto fieldsOf<Coordinates> = std::tuple{
    Field("group", &Coordinates::group),
    Field("artifact", &Coordinates::artifact),
    Field("version", &Coordinates::version),
};

template <>
inline constexpr auto fieldsOf<JavaPackage> = std::tuple{
    Field("name", &JavaPackage::name),
    Field("known_by", &JavaPackage::knownBy),
    Field("covers", &JavaPackage::covers),
    Field("libraries", &JavaPackage::libraries),
    Field("need", &JavaPackage::need),
    Field("artifact", &JavaPackage::artifact),
    Field("classifiers", &JavaPackage::classifiers),
    Field("way_in", &JavaPackage::wayIn),
    Field("fix", &JavaPackage::fix),
};

template <>
inline constexpr auto fieldsOf<LibraryLoad> = std::tuple{
    Field("way", &LibraryLoad::way),
    Field("name", &LibraryLoad::name),
    Field("bound_class", &LibraryLoad::boundClass),
    Field("tolerated", &LibraryLoad::tolerated),
    Field("is_certain", &LibraryLoad::isCertain),
};

template <>
inline constexpr auto fieldsOf<JavaClass::Method> = std::tuple{
    Field("name", &JavaClass::Method::name),
    Field("descriptor", &JavaClass::Method::descriptor),
};

template <>
inline constexpr auto fieldsOf<JavaClass> = std::tuple{
    Field("name", &JavaClass::name),
    Field("native_methods", &JavaClass::nativeMethods),
    Field("jna_functions", &JavaClass::jnaFunctions),
    Field("is_public", &JavaClass::isPublic),
    Field("is_interface", &JavaClass::isInterface),
    Field("loads", &JavaClass::loads),
    Field("maps_function_names", &JavaClass::mapsFunctionNames),
    Field("names_clibrary", &JavaClass::namesCLibrary),
    Field("loading_methods", &JavaClass::loadingMethods),
    Field("has_initialiser", &JavaClass::hasInitialiser),
    Field("strings", &JavaClass::strings),
    Field("reads_resources", &JavaClass::readsResources),
    Field("lists_files", &JavaClass::listsFiles),
    Field("downloads", &JavaClass::downloads),
    Field("depends_on_os", &JavaClass::dependsOnOs),
    Field("is_reached", &JavaClass::isReached),
    Field("is_named_by_program", &JavaClass::isNamedByProgram),
};

template <>
inline constexpr auto fieldsOf<Jar> = std::tuple{
    Field("path", &Jar::path),
    Field("archive", &Jar::archive),
    Field("coordinates", &Jar::coordinates),
    Field("classes", &Jar::classes),
    Field("known", &Jar::known),
    Field("packages", &Jar::packages),
    Field("used_packages", &Jar::usedPackages),
    Field("top_packages", &Jar::topPackages),
    Field("reads_archives", &Jar::readsArchives),
    Field("is_dependency", &Jar::isDependency),
    Field("declared_artifacts", &Jar::declaredArtifacts),
    Field("is_declared", &Jar::isDeclared),
    Field("application_classes", &Jar::applicationClasses),
    Field("application_uses", &Jar::applicationUses),
    Field("application_calls", &Jar::applicationCalls),
    Field("program_prefix", &Jar::programPrefix),
    Field("holds_main_class", &Jar::holdsMainClass),
};

template <>
inline constexpr auto fieldsOf<JavaCppPresets> = std::tuple{
    Field("loaded", &JavaCppPresets::loaded),
    Field("packages", &JavaCppPresets::packages),
    Field("modules", &JavaCppPresets::modules),
    Field("rewritten", &JavaCppPresets::rewritten),
};

template <>
inline constexpr auto fieldsOf<python::Import> = std::tuple{
    Field("level", &python::Import::level),
    Field("module", &python::Import::module),
    Field("names", &python::Import::names),
};

template <>
inline constexpr auto fieldsOf<python::Action> = std::tuple{
    Field("kind", &python::Action::kind),           Field("reach", &python::Action::reach),
    Field("import", &python::Action::import),       Field("function", &python::Action::function),
    Field("qualifier", &python::Action::qualifier), Field("library", &python::Action::library),
};

template <>
inline constexpr auto fieldsOf<python::Source> = std::tuple{
    Field("actions", &python::Source::actions),
    Field("words", &python::Source::words),
    Field("skipped_imports", &python::Source::skippedImports),
    Field("loads_by_hand", &python::Source::loadsByHand),
    Field("asks_the_machine", &python::Source::asksTheMachine),
    Field("shares_symbols", &python::Source::sharesSymbols),
    Field("makes_modules", &python::Source::makesModules),
};

template <>
inline constexpr auto fieldsOf<AddOn> = std::tuple{
    Field("registers", &AddOn::registers),
    Field("abi", &AddOn::abi),
    Field("api_level", &AddOn::apiLevel),
};

template <>
inline constexpr auto fieldsOf<NodeManifest> = std::tuple{
    Field("name", &NodeManifest::name),
    Field("required", &NodeManifest::required),
    Field("optional", &NodeManifest::optional),
    Field("for_development", &NodeManifest::forDevelopment),
    Field("systems", &NodeManifest::systems),
    Field("is_compiled", &NodeManifest::isCompiled),
    Field("has_fallback", &NodeManifest::hasFallback),
    Field("tests_platform", &NodeManifest::testsPlatform),
};

template <>
inline constexpr auto fieldsOf<NativeImport> = std::tuple{
    Field("library", &NativeImport::library),    Field("function", &NativeImport::function),
    Field("suffix", &NativeImport::suffix),      Field("search_flags", &NativeImport::searchFlags),
    Field("is_called", &NativeImport::isCalled), Field("visible_name", &NativeImport::visibleName),
};

template <>
inline constexpr auto fieldsOf<Assembly> = std::tuple{
    Field("imports", &Assembly::imports),
    Field("references", &Assembly::references),
    Field("has_main", &Assembly::hasMain),
    Field("is_mixed", &Assembly::isMixed),
    Field("prefers32_bit", &Assembly::prefers32Bit),
    Field("tests_platform", &Assembly::testsPlatform),
    Field("loads_by_hand", &Assembly::loadsByHand),
};

template <>
inline constexpr auto fieldsOf<DotNetAsset> = std::tuple{
    Field("package", &DotNetAsset::package),
    Field("path", &DotNetAsset::path),
    Field("rid", &DotNetAsset::rid),
    Field("is_native", &DotNetAsset::isNative),
    Field("is_of_project", &DotNetAsset::isOfProject),
    Field("is_of_runtime", &DotNetAsset::isOfRuntime),
};

template <>
inline constexpr auto fieldsOf<DotNetAssets> = std::tuple{
    Field("files", &DotNetAssets::files),
    Field("rid", &DotNetAssets::rid),
    Field("takes_versioned_rids", &DotNetAssets::takesVersionedRids),
};

template <>
inline constexpr auto fieldsOf<QtBuild> = std::tuple{
    Field("version", &QtBuild::version),     Field("prefix", &QtBuild::prefix),
    Field("libraries", &QtBuild::libraries), Field("programs", &QtBuild::programs),
    Field("plug_ins", &QtBuild::plugIns),    Field("wants_same_release", &QtBuild::wantsSameRelease),
};

} // namespace loadlens
