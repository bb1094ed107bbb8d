#pragma once

#include "package/selection.h"
#include "runtime/hosts.h"
#include "runtime/launch.h"
#include "runtime/process.h"

namespace loadlens {

class ClassPath;

/// The processes that stand for a launch.
struct Plan {
    /// Those of the programs first.
    std::vector<Process> processes;
    /// Executables among the inputs, as their own hosts.
    std::deque<HostProgram> programs;
    /// What a runtime can tell without a loader, such as that a jar of natives is absent.
    std::vector<Finding> findings;
    /// The archives about whose platforms a runtime has said all there is to say.
    std::set<const Archive*> accountedFor;
    /// The same for single libraries.
    std::set<const Library*> explained;
    /// For a try: the way into each package that is said to lack its natives, by the subject of that finding.
    std::map<std::string, Process> absences;
    /// Null when the inputs hold no classes.
    std::shared_ptr<const ClassPath> classPath;
    /// Null unless the launch is of a real process.
    std::shared_ptr<const LoadedFiles> loaded;
    std::vector<std::string> notChecked;
    /// The folders that were searched, and that a snapshot does not hold.
    std::vector<std::string> unrecorded;
    /// To save time, not all code was read that tells which parts matter. If all of them load, none has to
    /// be.
    bool isProvisional = false;
};

/// What planning reads.
struct Context {
    const Launch& launch;
    const Machine& target;
    const Inputs& inputs;
    const Selection& selection;
    Hosts& hosts;
    Files& files;
    const Progress& progress;
    /// That of an earlier plan for the same inputs, if any.
    std::shared_ptr<const ClassPath> classPath = {};
    /// No provisional plan will do.
    bool thorough = true;
};

Plan planLoads(const Context& context);

/// The step that settles a guess about a package's own code.
Fix fixToTry();
/// The same, for code that a try does not reach.
Fix fixToTrace();
/// Makes the finding hang on a guess, with the step that settles it as its first fix.
void leaveOpen(Finding& finding, std::string guess, Fix settling);

/// Takes the libraries that pass the test out of the list, and returns them.
std::vector<const Library*> takeLibraries(std::vector<const Library*>& libraries,
                                          const std::function<bool(const Library&)>& isWanted);
/// An executable, unless it is named as a library is.
bool isProgram(const Library& library, Files& files);
/// Takes the programs that the user did not name out of a package's libraries, and says so.
void leaveOutTools(std::vector<const Library*>& libraries, const Context& context, Plan& plan);
/// It has the entry that some framework calls in its plug-ins, so it is loaded only on demand.
bool isPlugIn(const Binary& library);

} // namespace loadlens
