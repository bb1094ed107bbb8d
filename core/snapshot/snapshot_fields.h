#pragma once

#include "model/report_fields.h"
#include "snapshot/snapshot.h"

// The keys of a snapshot's index. Saved files depend on each key and each word here, so none is ever renamed,
// and a member that is added must mean the right thing when an older file lacks it.
namespace loadlens {

/// For an enum without toString(): a word for each value, in their order.
template <typename Enum>
inline constexpr std::string_view wordsOf;

template <>
inline constexpr std::string_view wordsOf<FileKind> = "absent unreadable file folder special unrecorded";
template <>
inline constexpr std::string_view wordsOf<ArchiveKind> = "jar wheel plain android";
template <>
inline constexpr std::string_view wordsOf<UnjudgedFile::Why> =
    "left-aside unreadable damaged damaged-and-needed carried";

template <>
inline constexpr auto fieldsOf<Environment> = std::tuple{
    Field("os", &Environment::os),
    Field("variables", &Environment::variables),
};

template <>
inline constexpr auto fieldsOf<CpuFeatures> = std::tuple{
    Field("levels", &CpuFeatures::levels),
    Field("platform", &CpuFeatures::platform),
    Field("legacy_names", &CpuFeatures::legacyNames),
};

template <>
inline constexpr auto fieldsOf<WindowsSettings> = std::tuple{
    Field("windows_folder", &WindowsSettings::windowsFolder),
    Field("known_dlls", &WindowsSettings::knownDlls),
    Field("safe_search_mode", &WindowsSettings::safeSearchMode),
    Field("build", &WindowsSettings::build),
    Field("edition", &WindowsSettings::edition),
    Field("code_page", &WindowsSettings::codePage),
    Field("java_homes", &WindowsSettings::javaHomes),
    Field("python_homes", &WindowsSettings::pythonHomes),
    Field("known_dlls_32", &WindowsSettings::knownDlls32),
    Field("is_server_core", &WindowsSettings::isServerCore),
    Field("has_smart_app_control", &WindowsSettings::hasSmartAppControl),
};

template <>
inline constexpr auto fieldsOf<Computer> = std::tuple{
    Field("platform", &Computer::platform), Field("environment", &Computer::environment),
    Field("cpu", &Computer::cpu),           Field("windows", &Computer::windows),
    Field("snapshot", &Computer::snapshot),
};

template <>
inline constexpr auto fieldsOf<OptionSlip> = std::tuple{
    Field("message", &OptionSlip::message),
    Field("fix", &OptionSlip::fix),
    Field("meant_folders", &OptionSlip::meantFolders),
    Field("loses_jars", &OptionSlip::losesJars),
    Field("is_common", &OptionSlip::isCommon),
};

template <>
inline constexpr auto fieldsOf<JavaProgram> = std::tuple{
    Field("main_class", &JavaProgram::mainClass),
    Field("main_jar", &JavaProgram::mainJar),
    Field("main_is_on_class_path", &JavaProgram::mainIsOnClassPath),
    Field("agent_files", &JavaProgram::agentFiles),
    Field("agent_names", &JavaProgram::agentNames),
    Field("boot_folders", &JavaProgram::bootFolders),
    Field("jna_folders", &JavaProgram::jnaFolders),
    Field("framework_folders", &JavaProgram::frameworkFolders),
    Field("absent_temp_folders", &JavaProgram::absentTempFolders),
    Field("unpack_folders", &JavaProgram::unpackFolders),
    Field("folder_options", &JavaProgram::folderOptions),
};

template <>
inline constexpr auto fieldsOf<RecordedError> = std::tuple{
    Field("text", &RecordedError::text),
    Field("run", &RecordedError::run),
    Field("stands", &RecordedError::stands),
};

template <>
inline constexpr auto fieldsOf<JvmRecord::RefusedLoad> = std::tuple{
    Field("path", &JvmRecord::RefusedLoad::path),
    Field("error", &JvmRecord::RefusedLoad::error),
    Field("text", &JvmRecord::RefusedLoad::text),
};

template <>
inline constexpr auto fieldsOf<JvmRecord> = std::tuple{
    Field("platform", &JvmRecord::platform),
    Field("build", &JvmRecord::build),
    Field("fault", &JvmRecord::fault),
    Field("frames", &JvmRecord::frames),
    Field("method", &JvmRecord::method),
    Field("modules", &JvmRecord::modules),
    Field("jvm_folder", &JvmRecord::jvmFolder),
    Field("search_path", &JvmRecord::searchPath),
    Field("refused", &JvmRecord::refused),
    Field("has_unnamed_refusal", &JvmRecord::hasUnnamedRefusal),
    Field("why_text_alone", &JvmRecord::whyTextAlone),
};

template <>
inline constexpr auto fieldsOf<Launch> = std::tuple{
    Field("program", &Launch::program),
    Field("inputs", &Launch::inputs),
    Field("preloads", &Launch::preloads),
    Field("library_names", &Launch::libraryNames),
    Field("library_path", &Launch::libraryPath),
    Field("temp_folder", &Launch::tempFolder),
    Field("title", &Launch::title),
    Field("os", &Launch::os),
    Field("current_folder", &Launch::currentFolder),
    Field("environment", &Launch::environment),
    Field("search_path", &Launch::searchPath),
    Field("java", &Launch::java),
    Field("loaded", &Launch::loaded),
    Field("replaced", &Launch::replaced),
    Field("refused", &Launch::refused),
    Field("record", &Launch::record),
    Field("absent", &Launch::absent),
    Field("slips", &Launch::slips),
    Field("findings", &Launch::findings),
    Field("assumed", &Launch::assumed),
    Field("not_checked", &Launch::notChecked),
    Field("doubts", &Launch::doubts),
    Field("to_trace", &Launch::toTrace),
    Field("may_get_library_path", &Launch::mayGetLibraryPath),
    Field("library_path_is_forced", &Launch::libraryPathIsForced),
    Field("options_file", &Launch::optionsFile),
    Field("recorded", &Launch::recorded),
};

template <>
inline constexpr auto fieldsOf<UnjudgedFile> = std::tuple{
    Field("path", &UnjudgedFile::path),
    Field("why", &UnjudgedFile::why),
    Field("reason", &UnjudgedFile::reason),
};

template <>
inline constexpr auto fieldsOf<snapshot::Skeleton> = std::tuple{
    Field("size", &snapshot::Skeleton::size),
    Field("pieces", &snapshot::Skeleton::pieces),
    Field("start", &snapshot::Skeleton::start),
};

template <>
inline constexpr auto fieldsOf<snapshot::Place> = std::tuple{
    Field("path", &snapshot::Place::path),         Field("kind", &snapshot::Place::kind),
    Field("link", &snapshot::Place::link),         Field("error", &snapshot::Place::error),
    Field("skeleton", &snapshot::Place::skeleton), Field("is_listed", &snapshot::Place::isListed),
    Field("hidden", &snapshot::Place::hidden),     Field("windows_error", &snapshot::Place::windowsError),
};

template <>
inline constexpr auto fieldsOf<snapshot::PackedPlace> = std::tuple{
    Field("name", &snapshot::PackedPlace::name),
    Field("size", &snapshot::PackedPlace::size),
    Field("is_mounted", &snapshot::PackedPlace::isMounted),
    Field("link", &snapshot::PackedPlace::link),
    Field("skeleton", &snapshot::PackedPlace::skeleton),
};

template <>
inline constexpr auto fieldsOf<snapshot::ArchivePlace> = std::tuple{
    Field("path", &snapshot::ArchivePlace::path),
    Field("kind", &snapshot::ArchivePlace::kind),
    Field("entries", &snapshot::ArchivePlace::entries),
};

template <>
inline constexpr auto fieldsOf<snapshot::InputLibrary> = std::tuple{
    Field("path", &snapshot::InputLibrary::path),
    Field("platforms", &snapshot::InputLibrary::platforms),
    Field("archive", &snapshot::InputLibrary::archive),
    Field("named", &snapshot::InputLibrary::named),
    Field("bystander", &snapshot::InputLibrary::bystander),
};

template <>
inline constexpr auto fieldsOf<snapshot::RecordedInputs> = std::tuple{
    Field("archives", &snapshot::RecordedInputs::archives),
    Field("libraries", &snapshot::RecordedInputs::libraries),
    Field("unjudged", &snapshot::RecordedInputs::unjudged),
    Field("misnamed", &snapshot::RecordedInputs::misnamed),
    Field("class_folders", &snapshot::RecordedInputs::classFolders),
    Field("sites", &snapshot::RecordedInputs::sites),
    Field("node_packages", &snapshot::RecordedInputs::nodePackages),
};

template <>
inline constexpr auto fieldsOf<snapshot::Target> = std::tuple{
    Field("platform", &snapshot::Target::platform),
    Field("root", &snapshot::Target::root),
    Field("clean", &snapshot::Target::clean),
    Field("search_path", &snapshot::Target::searchPath),
    Field("current_folder", &snapshot::Target::currentFolder),
};

} // namespace loadlens
