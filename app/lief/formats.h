#pragma once

#include "model/bytes.h"

#include <loadlens/details.h>
#include <loadlens/repair.h>

// What is done with each format. All throw Error when LIEF cannot do it.
namespace loadlens::lief {

void describeElf(const std::string& path);
void describePe(const std::string& path);
void describeMachO(const std::string& path, Bytes file);

/// Checks the hashes in `signature`, which starts where the `signedBytes` of its slice end.
void describeCodeSignature(Bytes signedBytes, Bytes signature);

void editElf(const std::string& path, const std::vector<Cure>& cures, const std::string& output);
void editMachO(const std::string& path, const std::vector<Cure>& cures, const std::string& output);

} // namespace loadlens::lief
