#pragma once

#include "package/files.h"

// An add-on is a library named *.node. One that uses Node-API loads in any release of Node or Electron. One
// that calls V8 or Node's C++ directly carries an "ABI number", and loads only in the releases with the same
// one.
namespace loadlens {

struct AddOn {
    /// It tells Node of itself as it loads.
    bool registers = false;
    /// 0 for Node-API, and where the file does not tell.
    int abi = 0;
    /// The level of Node-API that it asks for; 0 when it does not.
    int apiLevel = 0;
};

bool isNamedAsAddOn(std::string_view path);
bool hasAddOnEntry(const Binary& file);
AddOn readAddOn(const Binary& file, Files& files);

/// 0 for a release that the table lacks.
int abiOfRelease(bool isElectron, std::string_view version);
/// "Node 20 (ABI 115)".
std::string describeAbi(int abi);

} // namespace loadlens
