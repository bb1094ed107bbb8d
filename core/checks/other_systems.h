#pragma once

#include "checks/blame.h"
#include "knowledge/suppliers.h"

// What only macOS and musl need said.
namespace loadlens {

/// Homebrew's formula for a missing library.
std::optional<Supplier> packageFor(const Link& link, const Machine& target);

/// For a sound file that dyld or musl refuses.
void explainRefusalByDyld(const Blame& blame, const Refusal& refusal, Finding& finding);
void explainRefusalByMusl(const Blame& blame, const Refusal& refusal, Finding& finding);

void checkMinimumMacOs(const Analysis& analysis, Findings& findings);
/// Hashes only the page with the load commands, which is what tools edit.
void checkEditedSignatures(const Analysis& analysis, Findings& findings);
constexpr std::string_view editedAfterSigning = "Libraries were edited after they were signed";
/// Warns of files for glibc that musl does load.
void checkGlibcFilesOnMusl(const Analysis& analysis, Findings& findings);

} // namespace loadlens
