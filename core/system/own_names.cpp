#include "model/paths.h"
#include "system/machine.h"

#include <loadlens/share.h>

#include <array>

#ifdef _WIN32
#include "system/win32.h"
#else
#include <unistd.h>
#endif

namespace loadlens {
namespace {

std::string hostName() {
#ifdef _WIN32
    return readWide([](wchar_t* buffer, DWORD size) {
        GetComputerNameExW(ComputerNameDnsFullyQualified, buffer, &size);
        return size;
    });
#else
    std::array<char, 256> name = {};
    return ::gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "";
#endif
}

} // namespace

PrivateNames ownNames() {
    PrivateNames names = {{std::string(fileNameOf(lexicallyNormal(homeFolder())))}, {hostName()}};
    for (const char* variable : {"USER", "LOGNAME", "USERNAME", "SUDO_USER"})
        names.users.push_back(environmentValue(variable));
    for (const char* variable : {"HOSTNAME", "COMPUTERNAME", "USERDOMAIN"})
        names.machines.push_back(environmentValue(variable));
    return names;
}

} // namespace loadlens
