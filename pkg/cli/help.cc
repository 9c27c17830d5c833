#include "cli/help.h"

#include <sstream>
#include <utility>

#include "cli/flags.h"

namespace deployment_controller::cli {
namespace {

constexpr std::pair<Group, const char*> kHeadings[] = {
    {Group::kConnection, "Connection"},
    {Group::kController, "Controller"},
    {Group::kLeaderElection, "Leader election"},
    {Group::kNode, "Node checks"},
    {Group::kExplain, "Output"},
    {Group::kLogging, "Logging"},
};

const char* Usage(Command command) {
  switch (command) {
    case Command::kDaemon:
      return R"(Runs Kubernetes Deployments, in place of the built-in controller or beside it.

Usage:
  deployment-controller [flags]                  Run the controller
  deployment-controller preflight [flags]        Check that it can run
  deployment-controller explain [NAME] [flags]   Say why a rollout is stuck
  deployment-controller version                  Print the version

Each subcommand has its own --help. A duration is written 15s, 1m30s or 12h.
Turn a switch off with an equals sign: --leader-elect=false.
)";
    case Command::kPreflight:
      return R"(Checks that the controller can run with these flags, or with --node that this
host can run a real node. Exits with 1 if a check finds an error.

Usage:
  deployment-controller preflight [flags]
  deployment-controller preflight --node [flags]
)";
    case Command::kExplain:
      return R"(Says where a rollout stands, and what it is waiting for. Without a name, lists
the namespace's unfinished and stalled Deployments. Only reads.

Usage:
  deployment-controller explain [NAME | deploy/NAME | deployment NAME] [flags]
)";
    case Command::kVersion:
      return "Prints the version.\n\nUsage:\n  deployment-controller version\n";
  }
  return "";
}

std::string IndentedParagraph(const std::string& text) {
  constexpr size_t kColumns = 80;
  const std::string indent(7, ' ');
  std::string done;
  std::string line = indent;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (line != indent && line.size() + 1 + word.size() > kColumns) {
      done += std::exchange(line, indent) + '\n';
    }
    line += ' ' + word;
  }
  return done + line + '\n';
}

std::string DescribeFlag(const Flag& flag) {
  std::string text = "  ";
  if (flag.letter != 0) text += std::string{'-', flag.letter, ',', ' '};
  text += "--" + flag.name;
  if (!flag.IsSwitch()) text += '=' + flag.placeholder;

  const bool has_default = !flag.default_value.empty() && flag.default_value != "false";
  return text + '\n' +
         IndentedParagraph(flag.help + (has_default ? " Default: " + flag.default_value : ""));
}

}  // namespace

std::string Help(Command command) {
  std::string help = Usage(command);
  if (command == Command::kVersion) return help;

  const std::vector<Flag> flags = AllFlags();
  std::string rare_flags;
  for (const auto& [group, heading] : kHeadings) {
    if (!Accepts(command, group)) continue;
    help += '\n' + std::string(heading) + ":\n";
    for (const Flag& flag : flags) {
      if (flag.group != group) continue;
      if (flag.help.empty()) {
        rare_flags += " --" + flag.name;
      } else {
        help += DescribeFlag(flag);
      }
    }
  }
  return help + "  glog's other flags work too:\n" + IndentedParagraph(rare_flags);
}

}  // namespace deployment_controller::cli
