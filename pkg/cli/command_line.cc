#include "cli/command_line.h"

#include <gflags/gflags.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "cli/flag_reader.h"
#include "cli/flag_values.h"
#include "cli/flags.h"
#include "cli/rewrite.h"
#include "cli/version.h"
#include "kube/api/object_names.h"
#include "rollout/records/policy.h"

namespace deployment_controller::cli {
namespace {

struct Arguments {
  std::vector<std::string> words;  // Those that are not flags, in their order.
  // gflags keeps only the last value of a flag, and these two may be given several times.
  std::vector<std::string> as_groups;
  std::vector<std::string> files;
};

// Has gflags set every flag.
kube::Result<Arguments> ParseFlags(std::span<const std::string_view> arguments) {
  // gflags would put the words after "--" in front of the earlier words, so it does not get them.
  const auto end_of_flags = std::ranges::find(arguments, "--");
  kube::Result<std::vector<std::string>> rewritten =
      RewriteForGflags({arguments.begin(), end_of_flags});
  if (!rewritten) return rewritten.error();

  Arguments parsed{.as_groups = ValuesIn(*rewritten, "as-group"),
                   .files = ValuesIn(*rewritten, "filename")};
  rewritten->insert(rewritten->begin(), kProgram);
  std::vector<char*> pointers;
  for (std::string& argument : *rewritten) pointers.push_back(argument.data());
  int argc = static_cast<int>(pointers.size());
  char** argv = pointers.data();
  gflags::ParseCommandLineNonHelpFlags(&argc, &argv, /*remove_flags=*/true);

  parsed.words.assign(argv + 1, argv + argc);
  if (end_of_flags != arguments.end()) {
    parsed.words.insert(parsed.words.end(), end_of_flags + 1, arguments.end());
  }
  return parsed;
}

// Takes the subcommand, if there is one, off the front of `words`.
kube::Result<Command> TakeCommand(Program program, std::vector<std::string>& words) {
  if (ValueOf("version") == "true") return Command::kVersion;
  if (words.empty()) return program == Program::kDaemon ? Command::kDaemon : Command::kOverview;

  std::string known;
  for (const Command command : SubcommandsOf(program)) {
    if (words.front() == CommandWord(command)) {
      words.erase(words.begin());
      return command;
    }
    known.append(known.empty() ? "" : ", ").append(CommandWord(command));
  }
  return kube::Error{.message =
                         "unexpected word \"" + words.front() + "\": the subcommands are " + known};
}

kube::Error Misplaced(const Flag& flag, Command command) {
  const auto only = [&](const char* where) {
    return kube::Error{.message = "--" + flag.name + " applies only to " + where};
  };
  if (flag.group == Group::kLeave) return only("preflight");
  if (flag.group == Group::kNode) return only("preflight --node");
  if (flag.group == Group::kList) return only("explain and dashboard");
  if (flag.group == Group::kWatch) return only("explain");
  if (flag.group == Group::kDashboard) return only("dashboard");
  if (flag.group == Group::kConvert) return only("convert");
  if (flag.group == Group::kPromote) return only("promote");
  if (flag.group == Group::kRevision) return only("promote, abort, retry and explain --watch");
  if (flag.group == Group::kCredentials)
    return only("explain, promote, abort, retry, history and dashboard");
  if (flag.group == Group::kOutput) return only("explain and history");
  return {.message = "--" + flag.name + " does not apply to " + std::string(CommandWord(command))};
}

// Refuses the flags that `command` would ignore. For example, preflight without --node makes test
// writes to the cluster, which a user who gave --dry-run does not expect.
kube::Result<void> CheckThatFlagsApply(Program program, Command command) {
  for (const Flag& flag : AllFlags()) {
    if (!flag.given) continue;
    if (!Knows(program, flag)) {
      return kube::Error{.message = "unknown flag --" + flag.name + "; see --help"};
    }
    const bool lacks_node =
        flag.group == Group::kNode && flag.name != "node" && ValueOf("node") != "true";
    if (!Accepts(command, flag.group) || lacks_node) return Misplaced(flag, command);
  }
  return {};
}

// Takes "NAME", "deploy/NAME", "deployment NAME" or nothing off the front of `words`.
kube::Result<std::string> TakeDeploymentName(Command command, std::vector<std::string>& words) {
  if (!words.empty() && MeansDeployments(words.front())) words.erase(words.begin());
  if (words.empty()) return std::string();

  std::string name = words.front();
  words.erase(words.begin());
  if (const size_t slash = name.find('/'); slash != std::string::npos) {
    if (!MeansDeployments(name.substr(0, slash))) {
      return kube::Error{.message =
                             "cannot " + std::string(CommandWord(command)) + " \"" + name +
                             "\": write NAME, deploy/NAME or group/NAME, and a namespace with -n"};
    }
    name.erase(0, slash + 1);
  }
  if (!kube::api::IsDnsSubdomain(name)) {
    return kube::Error{.message = "\"" + name + "\" cannot be the name of a Deployment"};
  }
  return name;
}

// Takes "group/NAME" or nothing off the front of `words`.
kube::Result<std::string> TakeGroupName(std::vector<std::string>& words) {
  constexpr std::string_view kPrefix = "group/";
  if (words.empty() || !words.front().starts_with(kPrefix)) return std::string();
  std::string name = words.front().substr(kPrefix.size());
  words.erase(words.begin());
  if (!rollout::IsGroupName(name))
    return kube::Error{.message = "\"" + name + "\" cannot be the name of a group"};
  return name;
}

// Some requests are about one Deployment, and others about a list.
kube::Result<void> CheckNameAgainstFlags(const Options& options) {
  const ExplainOptions& explain = options.explain;
  const bool is_named = !options.name.empty() || !options.group.empty();
  const bool is_list = explain.all_namespaces || !explain.label_selector.empty();
  if (!is_named && options.command != Command::kExplain) {
    return kube::Error{.message = std::string(CommandWord(options.command)) +
                                  " needs the name of a Deployment"};
  }
  // A pipeline whose variable for the name is empty must not wait for ever.
  if (!is_named && !is_list && explain.watch) {
    return kube::Error{.message = "--watch needs the name of a Deployment, or -A or -l for a list"};
  }
  if (!is_named && options.revision) {
    return kube::Error{.message = "--revision needs the name of a Deployment"};
  }
  if (options.revision && options.command == Command::kExplain && !explain.watch) {
    return kube::Error{.message = "explain takes --revision only with --watch"};
  }
  if (options.command == Command::kHistory && !options.group.empty())
    return kube::Error{
        .message =
            "each member of a group has its own history, so history needs the name of one of them"};
  if (options.revision && !options.group.empty()) {
    return kube::Error{.message =
                           "each member of a group has its own revisions, so --revision needs the "
                           "name of one of them"};
  }
  if (is_named && is_list) {
    return kube::Error{.message = "--all-namespaces and --selector make a list, and take no name"};
  }
  return {};
}

kube::Result<void> TakeArguments(std::vector<std::string>& words, Options& options) {
  if (IsAboutDeployments(options.command)) {
    const kube::Result<std::string> group = TakeGroupName(words);
    if (!group) return group.error();
    options.group = *group;
    const kube::Result<std::string> name =
        group->empty() ? TakeDeploymentName(options.command, words) : std::string();
    if (!name) return name.error();
    options.name = *name;
    return CheckNameAgainstFlags(options);
  }
  if (options.command == Command::kConvert && options.convert.files.empty()) {
    return kube::Error{.message = "convert needs -f FILE, or -f - for standard input"};
  }
  if (options.command == Command::kConvert) {
    // A shell makes several words of `-f *.yaml`.
    options.convert.files.insert(options.convert.files.end(), words.begin(), words.end());
    words.clear();
  }
  if (options.command == Command::kCompletion) {
    if (words.empty() || (words.front() != "bash" && words.front() != "zsh")) {
      return kube::Error{.message = "completion needs the name of a shell: bash or zsh"};
    }
    options.shell = words.front() == "bash" ? Shell::kBash : Shell::kZsh;
    words.erase(words.begin());
  }
  return {};
}

}  // namespace

bool MeansDeployments(const std::string& word) {
  const size_t dot = std::min(word.find('.'), word.size());
  const std::string group = word.substr(dot);
  if (!group.empty() && group != ".apps" && group != ".v1.apps") return false;
  return std::ranges::any_of(
      std::array{"deploy", "deployment", "deployments"},
      [&](const char* name) { return strcasecmp(word.substr(0, dot).c_str(), name) == 0; });
}

kube::Result<Options> ParseCommandLine(Program program,
                                       std::span<const std::string_view> arguments) {
  kube::Result<Arguments> parsed = ParseFlags(arguments);
  if (!parsed) return parsed.error();
  std::vector<std::string>& words = parsed->words;
  const bool help_word = !words.empty() && words.front() == "help";
  if (help_word) words.erase(words.begin());
  const kube::Result<Command> command = TakeCommand(program, words);
  if (!command) return command.error();
  if (help_word || ValueOf("help") == "true" || *command == Command::kOverview) {
    return Options{.program = program, .command = *command, .help = true};
  }

  if (const auto apply = CheckThatFlagsApply(program, *command); !apply) return apply.error();
  kube::Result<Options> options = ReadFlagValues();
  if (!options) return options;
  options->program = program;
  options->command = *command;
  options->credentials.as_groups = std::move(parsed->as_groups);
  options->convert.files = std::move(parsed->files);
  // A person runs preflight too, but it must find the cluster that the daemon would find.
  options->connection.home_before_pod = Accepts(*command, Group::kCredentials);
  options->connection.attended = *command != Command::kDaemon;
  options->connection.has_terminal = isatty(STDIN_FILENO) == 1;

  if (const auto taken = TakeArguments(words, *options); !taken) return taken.error();
  if (!words.empty()) {
    return kube::Error{.message = "unexpected word \"" + words.front() + "\"; see --help"};
  }
  return options;
}

}  // namespace deployment_controller::cli
