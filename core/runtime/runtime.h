#pragma once

#include "runtime/plan.h"

#include <span>

namespace loadlens {

/// A kind of host: the JVM, CPython. It recognises its files, finds its installations, plans what it loads,
/// and advises. The defaults are those of a program about which nothing is known.
class Runtime {
public:
    /// How surely a library is meant for a runtime.
    enum class Claim : std::uint8_t { None, LinksToIt, HasItsEntry, HasItsEntryByName };

    explicit Runtime(const HostRules& hostRules) : rules(hostRules) {}
    Runtime(const Runtime&) = delete;
    Runtime& operator=(const Runtime&) = delete;
    virtual ~Runtime() = default;

    std::string_view name() const { return rules.name; }

    // Recognising.
    virtual bool isLauncher(std::string_view /*fileName*/) const { return false; }
    /// A program under any name that starts the runtime in its own process.
    virtual bool isEmbeddedIn(const std::string& /*program*/, Files& /*files*/) const { return false; }
    /// Fills in the host's home, version and libraries. Returns the product's name for people.
    virtual std::string readInstallation(HostProgram& /*host*/, const std::string& /*launcher*/,
                                         Files& /*files*/, const Machine* /*target*/) const {
        return {};
    }
    /// False for a library of the runtime that only another release than the host's has.
    virtual bool isOfRelease(std::string_view /*library*/, const HostProgram& /*host*/) const { return true; }
    virtual Claim claimOn(const Binary& /*library*/) const { return Claim::None; }
    /// The one release that can load the library; empty when any can.
    virtual std::string releaseFor(const Binary& /*library*/, bool /*isLoose*/) const { return {}; }

    /// The platforms that the inputs call for when the user names none; each must hold. Empty leaves the
    /// choice to the libraries' headers.
    virtual std::vector<Platform> platformsFor(const Inputs& /*inputs*/, const Platform& /*here*/,
                                               Files& /*files*/) const {
        return {};
    }
    /// Everything on this platform is loaded by this runtime.
    virtual bool owns(const Platform& /*platform*/) const { return false; }

    // Discovering.
    /// Below an installation's home, the best first.
    virtual std::vector<std::string_view> launchers(const Machine& /*target*/) const { return {}; }
    /// The homes that the environment selects, the programs on PATH, and the homes in the registry.
    struct Places {
        std::vector<std::string> selectedHomes = {};
        std::vector<std::string> programs = {};
        std::vector<std::string> registeredHomes = {};
    };
    virtual Places placesOn(const Machine& /*target*/, Files& /*files*/) const { return {}; }
    /// The installation in `home`, if the library belongs to it.
    virtual const HostProgram* ownerIn(const std::string& /*home*/, const Binary& /*library*/,
                                       Hosts& /*hosts*/) const {
        return nullptr;
    }

    // Planning.
    /// Plans the packages of this runtime, and takes their libraries out of the list.
    virtual void planPackages(const Context& /*context*/, std::vector<const Library*>& /*libraries*/,
                              Plan& /*plan*/) const {}
    /// A process that loads one file which belongs to no package among the inputs.
    virtual Process planFile(const Context& context, const Library& library, const HostProgram& host) const;

    /// For a real try, where planning has not left any.
    virtual void addEntryPoints(const Context& /*context*/, const Plan& /*plan*/,
                                Process& /*process*/) const {}

    // Advising.
    /// Adds what the host knows about a missing library.
    virtual void adviseOnMissing(const HostProgram& /*host*/, Finding& /*finding*/) const {}

    const HostRules rules;
};

/// Those that a library can call for, or that `--host` can name. Packages are offered to them in this order.
std::span<const Runtime* const> runtimes();
/// Null when no runtime has the name.
const Runtime* runtimeNamed(std::string_view name);
/// The answer of the first runtime that has one to Runtime::platformsFor().
std::vector<Platform> platformsCalledForBy(const Inputs& inputs, const Platform& here, Files& files);

const Runtime& jvm();
const Runtime& cpython();
const Runtime& node();
const Runtime& dotNet();
const Runtime& android();
/// Stands for whatever program loads a library that calls for no runtime.
const Runtime& unknownProgram();
/// A program that is the input, or is named as the host, and is no runtime's launcher.
const Runtime& usersProgram();

} // namespace loadlens
