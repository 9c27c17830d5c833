#include "cli/command_line.h"

#include <gflags/gflags.h>
#include <strings.h>

#include <algorithm>
#include <array>

#include "cli/flag_reader.h"
#include "cli/flag_values.h"
#include "cli/flags.h"
#include "cli/rewrite.h"
#include "cli/version.h"
#include "kube/api/object_names.h"

namespace deployment_controller::cli {
namespace {

// Has gflags set every flag, and returns the arguments that are not flags, in their order.
kube::Result<std::vector<std::string>> ParseFlags(std::span<const std::string_view> arguments) {
  // gflags would put the words after "--" in front of the earlier words, so it does not get them.
  const auto end_of_flags = std::ranges::find(arguments, "--");
  kube::Result<std::vector<std::string>> rewritten =
      RewriteForGflags({arguments.begin(), end_of_flags});
  if (!rewritten) return rewritten;

  rewritten->insert(rewritten->begin(), kProgram);
  std::vector<char*> pointers;
  for (std::string& argument : *rewritten) pointers.push_back(argument.data());
  int argc = static_cast<int>(pointers.size());
  char** argv = pointers.data();
  gflags::ParseCommandLineNonHelpFlags(&argc, &argv, /*remove_flags=*/true);

  std::vector<std::string> words(argv + 1, argv + argc);
  if (end_of_flags != arguments.end()) words.insert(words.end(), end_of_flags + 1, arguments.end());
  return words;
}

// Takes the subcommand, if there is one, off the front of `words`.
kube::Result<Command> TakeCommand(std::vector<std::string>& words) {
  if (ValueOf("version") == "true") return Command::kVersion;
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

// Refuses the flags that `command` would ignore. For example, preflight without --node makes test
// writes to the cluster, which a user who gave --dry-run does not expect.
kube::Result<void> CheckThatFlagsApply(Command command) {
  for (const Flag& flag : AllFlags()) {
    const bool lacks_node =
        flag.group == Group::kNode && flag.name != "node" && ValueOf("node") != "true";
    if (flag.given && (!Accepts(command, flag.group) || lacks_node))
      return Misplaced(flag, command);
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
  kube::Result<std::vector<std::string>> words = ParseFlags(arguments);
  if (!words) return words.error();
  const bool help_word = !words->empty() && words->front() == "help";
  if (help_word) words->erase(words->begin());
  const kube::Result<Command> command = TakeCommand(*words);
  if (!command) return command.error();
  if (help_word || ValueOf("help") == "true") return Options{.command = *command, .help = true};

  if (const kube::Result<void> apply = CheckThatFlagsApply(*command); !apply) return apply.error();
  kube::Result<Options> options = ReadFlagValues();
  if (!options) return options;
  options->command = *command;

  if (*command == Command::kExplain) {
    const kube::Result<std::string> name = TakeDeploymentName(*words);
    if (!name) return name.error();
    options->explain.name = *name;
  }
  if (!words->empty()) {
    return kube::Error{.message = "unexpected word \"" + words->front() + "\"; see --help"};
  }
  return options;
}

}  // namespace deployment_controller::cli
