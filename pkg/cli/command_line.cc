#include "cli/command_line.h"

#include <strings.h>

#include <algorithm>
#include <array>

#include "cli/arguments.h"
#include "cli/flag_values.h"
#include "cli/flags.h"
#include "kube/api/object_names.h"

namespace deployment_controller::cli {
namespace {

kube::Result<Command> TakeCommand(Arguments& arguments) {
  std::vector<std::string>& words = arguments.words;
  if (!words.empty() && words.front() == "help") {
    arguments.help = true;
    words.erase(words.begin());
  }
  if (arguments.version) return Command::kVersion;
  if (words.empty()) return Command::kDaemon;

  for (const Command command : {Command::kPreflight, Command::kExplain, Command::kVersion}) {
    if (words.front() != CommandWord(command)) continue;
    words.erase(words.begin());
    return command;
  }
  return kube::Error{.message = "unexpected word \"" + words.front() +
                                "\": the subcommands are preflight, explain and version"};
}

kube::Error Misplaced(const Flag& flag, Command command) {
  if (flag.group == Group::kNode) {
    return {.message = "--" + flag.name + " applies only to preflight --node"};
  }
  if (flag.group == Group::kExplain) {
    return {.message = "--" + flag.name + " applies only to explain"};
  }
  return {.message = "--" + flag.name + " does not apply to " + std::string(CommandWord(command))};
}

kube::Result<void> AssignAll(const std::vector<Assignment>& assignments, Command command) {
  for (const Assignment& assignment : assignments) {
    if (!Accepts(command, assignment.flag.group)) return Misplaced(assignment.flag, command);
    if (kube::Result<void> assigned = Assign(assignment); !assigned) return assigned;
  }
  // Ignoring --dry-run would be worse than refusing it: the cluster checks do write.
  for (const Assignment& assignment : assignments) {
    const Flag& flag = assignment.flag;
    if (flag.group == Group::kNode && flag.name != "node" && !FLAGS_node) {
      return Misplaced(flag, command);
    }
  }
  return {};
}

// Whether kubectl would take `word` for the Deployment resource.
bool MeansDeployments(const std::string& word) {
  const size_t dot = std::min(word.find('.'), word.size());
  const std::string group = word.substr(dot);
  if (!group.empty() && group != ".apps" && group != ".v1.apps") return false;
  return std::ranges::any_of(
      std::array{"deploy", "deployment", "deployments"},
      [&](const char* name) { return strcasecmp(word.substr(0, dot).c_str(), name) == 0; });
}

// Takes "NAME", "deploy/NAME", "deployment NAME" or nothing off the front of `words`.
kube::Result<std::string> TakeDeploymentName(std::vector<std::string>& words) {
  if (!words.empty() && MeansDeployments(words.front())) words.erase(words.begin());
  if (words.empty()) return std::string();

  std::string name = words.front();
  words.erase(words.begin());
  if (const size_t slash = name.find('/'); slash != std::string::npos) {
    if (!MeansDeployments(name.substr(0, slash))) {
      return kube::Error{.message = "cannot explain \"" + name +
                                    "\": write NAME or deploy/NAME, and a namespace with -n"};
    }
    name.erase(0, slash + 1);
  }
  if (!kube::api::IsDnsSubdomain(name)) {
    return kube::Error{.message = "\"" + name + "\" cannot be the name of a Deployment"};
  }
  return name;
}

}  // namespace

kube::Result<Options> ParseCommandLine(std::span<const std::string_view> arguments) {
  kube::Result<Arguments> split = SplitArguments(arguments);
  if (!split) return split.error();
  const kube::Result<Command> command = TakeCommand(*split);
  if (!command) return command.error();
  if (split->help) return Options{.command = *command, .help = true};

  if (const kube::Result<void> assigned = AssignAll(split->assignments, *command); !assigned) {
    return assigned.error();
  }
  kube::Result<Options> options = ReadFlagValues();
  if (!options) return options;
  options->command = *command;

  if (*command == Command::kExplain) {
    const kube::Result<std::string> name = TakeDeploymentName(split->words);
    if (!name) return name.error();
    options->explain.name = *name;
  }
  if (!split->words.empty()) {
    return kube::Error{.message = "unexpected word \"" + split->words.front() + "\"; see --help"};
  }
  return options;
}

}  // namespace deployment_controller::cli
