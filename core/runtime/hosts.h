#pragma once

#include "runtime/host_program.h"

#include <functional>

namespace loadlens {

/// Finds the target's JVMs and Pythons, and picks the one that loads a library.
class Hosts {
public:
    Hosts(const Request& request, const Machine& target, Files& files);

    /// The user's choice, else the kind that `preferred` or the library itself calls for.
    /// `library` may be null.
    const HostProgram& hostOf(const Binary* library, std::optional<HostKind> preferred);

    /// Every one of the kind for the target's OS and any CPU, the default first.
    std::vector<const HostProgram*> all(HostKind kind);

private:
    using Visit = std::function<bool(const HostProgram&)>;

    const HostProgram* read(const std::string& path);
    const HostProgram* inHome(const std::string& home, HostKind kind);
    /// Outside Windows.
    const HostProgram* pythonThatImports(const Binary& library, const std::string& home);
    const HostProgram* enclosing(const Binary& library, HostKind kind);
    const HostProgram* discover(HostKind kind, const Visit& wanted);
    std::vector<std::string> homesInEnvironment(HostKind kind) const;
    std::vector<std::string> programsOnPath(HostKind kind);
    const HostProgram& assumed(HostKind kind);

    const Request& request_;
    const Machine& target_;
    Files& files_;
    std::map<std::string, std::optional<HostProgram>> programs_;
    std::map<std::pair<std::string, HostKind>, const HostProgram*> homes_;
    std::map<std::pair<HostKind, std::string>, const HostProgram*> defaults_;
    std::map<HostKind, HostProgram> assumed_;
};

/// The program that the request names as its host; none for "java", "python" and "generic".
/// Throws Error when it is no program.
std::optional<HostProgram> namedHost(const Request& request, Files& files);

} // namespace loadlens
