#include "command.h"
#include "console.h"

#include <loadlens/inspect.h>

#include <CLI/CLI.hpp>

#include <csignal>

namespace loadlens::cli {
namespace {

void declare(CLI::App& parser, const Option& option) {
    std::visit(
        [&]<typename Value>(Value* value) {
            if constexpr (std::is_same_v<Value, bool>) {
                parser.add_flag(option.names, *value, option.help);
            } else {
                CLI::Option* added =
                    parser.add_option(option.names, *value, option.help)->type_name(option.valueName);
                if (option.names.starts_with('-'))
                    added->allow_extra_args(false);
            }
        },
        option.value);
}

std::string namesOf(const std::vector<Command>& commands) {
    std::string names;
    for (const Command& command : commands)
        names += (names.empty() ? "" : &command == &commands.back() ? " or " : ", ") + command.name;
    return names;
}

} // namespace

std::stop_token stopOnInterrupt() {
    static std::stop_source source;
    // Without callbacks, this only sets an atomic flag, which a signal handler may do.
    const auto requestStop = [](int) { source.request_stop(); };
    for (const int number : {SIGINT, SIGTERM})
        std::signal(number, requestStop);
#ifdef SIGHUP
    // A terminal that closes counts too, unless nohup says otherwise.
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN)
        std::signal(SIGHUP, requestStop);
#endif
    return source.get_token();
}

std::chrono::milliseconds timeLimitOf(double seconds) {
    constexpr double longest = 1e7;
    if (!(seconds > 0 && seconds <= longest))
        throw Error("--timeout takes a number of seconds above 0, and at most 10000000");
    return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

ExitStatus dispatch(const std::vector<Command>& commands, std::vector<std::string> arguments) {
    CLI::App app("Explains why a native library does not load, and what fixes it.", "loadlens");
    app.footer(
        "Exit status: 0 it loads, 1 it fails, 2 the command could not do its job, 3 the verdict is unknown.");
    app.allow_windows_style_options(false);
    app.set_version_flag("--version", "loadlens " + std::string(version()));
    app.require_subcommand(0, 1);
    const std::string first = arguments.empty() ? "-" : arguments.front();
    const auto chosen = std::ranges::find(commands, first, &Command::name);
    if (chosen == commands.end() && !first.starts_with('-'))
        throw Error(first + " is no command; use " + namesOf(commands));
    for (const Command& command : commands)
        if (CLI::App* parser = app.add_subcommand(command.name, command.summary); command.name == first)
            for (const Option& option : command.options)
                declare(*parser, option);
    if (const auto dashes = std::ranges::find(arguments, "--");
        chosen != commands.end() && chosen->rest != nullptr && dashes != arguments.end()) {
        chosen->rest->assign(dashes + 1, arguments.end());
        arguments.erase(dashes, arguments.end());
    }
    try {
        std::ranges::reverse(arguments);
        app.parse(arguments);
    } catch (const CLI::CallForHelp&) {
        return print(stdout, app.help()) ? Succeeds : CannotJudge;
    } catch (const CLI::CallForVersion& answer) {
        return print(stdout, std::string(answer.what()) + '\n') ? Succeeds : CannotJudge;
    } catch (const CLI::ParseError& error) {
        throw Error(error.what());
    }
    if (chosen == commands.end())
        throw Error("give a command, such as: loadlens check FILE (see --help)");
    return chosen->run();
}

} // namespace loadlens::cli
