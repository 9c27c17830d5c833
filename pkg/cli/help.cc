#include "cli/help.h"

#include <absl/strings/str_replace.h>

#include <sstream>
#include <utility>

#include "cli/flags.h"
#include "cli/version.h"

namespace deployment_controller::cli {
namespace {

// Neighbours with the same heading make one section.
constexpr std::pair<Group, const char*> kHeadings[] = {
    {Group::kDashboard, "Options"},
    {Group::kConvert, "Options"},
    {Group::kList, "Options"},
    {Group::kWatch, "Options"},
    {Group::kOutput, "Options"},
    {Group::kPromote, "Options"},
    {Group::kRevision, "Options"},
    {Group::kConnection, "Connection"},
    {Group::kCredentials, "In place of the kubeconfig's settings"},
    {Group::kController, "Controller"},
    {Group::kLeaderElection, "Leader election"},
    {Group::kLeave, "Leaving"},
    {Group::kNode, "Node checks"},
    {Group::kLogging, "Logging"},
};

// In these texts, $PROGRAM stands for the program's invocation, and $SUBCOMMANDS for their list.
const char* Usage(Command command) {
  switch (command) {
    case Command::kDaemon:
      return R"(Runs Kubernetes Deployments, in place of the built-in controller or beside it.

Usage:
  $PROGRAM [flags]              Run the controller
  $PROGRAM SUBCOMMAND [flags]

Subcommands:
$SUBCOMMANDS
Each subcommand has its own --help. A duration is written 15s, 1m30s or 12h.
Turn a switch off with an equals sign: --leader-elect=false. Without
--namespace, the controller works in all namespaces.
)";
    case Command::kOverview:
      return R"(Explains, follows and steers the rollouts of Kubernetes Deployments.

Usage:
  $PROGRAM SUBCOMMAND [flags]

Subcommands:
$SUBCOMMANDS
Examples:
  # See what is stuck or held, in all namespaces
  $PROGRAM explain -A

  # Follow the rollout of web until it is complete or has failed
  $PROGRAM explain web --watch

  # Let the canary of web go on to its next step
  $PROGRAM promote web

Each subcommand has its own --help.
)";
    case Command::kPreflight:
      return R"(Checks that the controller can run with these flags, or with --node that this
host can run a real node. Exits with 1 if a check finds an error.

Usage:
  $PROGRAM preflight [flags]
  $PROGRAM preflight --leave [flags]
  $PROGRAM preflight --node [flags]
)";
    case Command::kExplain:
      return R"(Says where a rollout stands, and what it is waiting for. Without a name, lists
the namespace's unfinished and stalled Deployments. Only reads.

Usage:
  $PROGRAM explain [NAME | deploy/NAME | group/NAME] [flags]

Examples:
  # Say why web is stuck, or which step of its plan it has reached
  $PROGRAM explain web

  # List what needs attention among one team's Deployments, in all namespaces
  $PROGRAM explain -A -l team=shop

  # Keep that list on the screen
  $PROGRAM explain -A -l team=shop --watch

  # In a pipeline, wait for revision 7, and fail with the cause if it fails
  $PROGRAM explain web --watch --revision=7 --timeout=30m
)";
    case Command::kPromote:
      return R"(Passes the present step of a canary's plan, whatever its hold. Returns once the
controller has acted. Exits with 1 if there is no step to pass, or if no
controller answers within 10 seconds; the command then has no effect later.
A command on a member of a group acts on the whole group.

Usage:
  $PROGRAM promote (NAME | deploy/NAME | group/NAME) [flags]

Examples:
  # Let the canary of web go on to its next step
  $PROGRAM promote web

  # Approve step 2 of revision 7, and nothing that has come since
  $PROGRAM promote web --revision=7 --step=2

  # Skip the rest of the plan, as for an urgent fix
  $PROGRAM promote web --full

  # Pass the earliest step that a member of the group shop is at
  $PROGRAM promote group/shop
)";
    case Command::kAbort:
      return R"(Takes a canary back: the stable revision gets every replica again, and the spec
stays as it is. Returns once the controller has acted. Exits with 1 if no plan
is under way, or if no controller answers within 10 seconds; the command then
has no effect later.
A command on a member of a group acts on the whole group.

Usage:
  $PROGRAM abort (NAME | deploy/NAME | group/NAME) [flags]

Examples:
  # Take back the canary of web, in the namespace shop
  $PROGRAM abort web -n shop
)";
    case Command::kRetry:
      return R"(Starts an aborted plan again at step 1, with the same template. Returns once the
controller has acted. Exits with 1 if no plan is aborted, or if no controller
answers within 10 seconds; the command then has no effect later.
A command on a member of a group acts on the whole group.

Usage:
  $PROGRAM retry (NAME | deploy/NAME | group/NAME) [flags]

Examples:
  # Try the canary of web again, now that its database is back
  $PROGRAM retry web
)";
    case Command::kHistory:
      return R"(Lists each revision that still has a ReplicaSet: its images, its start and end,
its outcome and the cause of that, and who gave which command.

Usage:
  $PROGRAM history (NAME | deploy/NAME) [flags]

Examples:
  # See who has promoted the releases of web
  $PROGRAM history web

  # The same for a script
  $PROGRAM history web -o json
)";
    case Command::kDashboard:
      return R"(Serves a live page of the releases that you may see, and prints its address.
Only this machine can reach it, and only with the token in that address. It acts
with your credentials, until Ctrl-C. Without --namespace it shows all
namespaces, or the context's if you may not list the others.

Usage:
  $PROGRAM dashboard [flags]

Examples:
  # Watch one team's releases on a screen where nobody should steer them
  $PROGRAM dashboard -l team=shop --read-only
)";
    case Command::kConvert:
      return R"(Turns manifests for Argo Rollouts or Flagger into plain ones, and needs no
cluster. Give it each Rollout or Canary with its templates, Deployment,
Services, routes and autoscalers. Other objects pass through.

The manifests go to standard output, and notes on what has changed to standard
error. An analysis or a hook that cannot be converted becomes a manual gate.
For a workload that is running, follow docs/moving.md before you apply them.

Usage:
  $PROGRAM convert -f FILE... [flags]

Examples:
  # Convert a Rollout
  $PROGRAM convert -f rollout.yaml

  # Convert a folder, and keep the Prometheus queries for the checks file
  $PROGRAM convert -f shop/*.yaml --checks-output=checks.yaml >plain.yaml

  # Convert what a chart renders
  helm template shop ./chart | $PROGRAM convert -f -
)";
    case Command::kCompletion:
      return R"(Prints the script with which a shell completes the command kubectl-deploy.
"kubectl deploy" needs no script but kubectl's own, as long as the program
kubectl_complete-deploy is on your PATH.

Usage:
  $PROGRAM completion (bash | zsh)

Examples:
  # Complete kubectl-deploy in the present shell
  source <($PROGRAM completion bash)
)";
    case Command::kVersion:
      return "Prints the version.\n\nUsage:\n  $PROGRAM version\n";
  }
  return "";
}

std::string SubcommandList(Program program) {
  constexpr size_t kWordColumns = 12;
  std::string list;
  for (const Command command : SubcommandsOf(program)) {
    std::string word(CommandWord(command));
    word.resize(kWordColumns, ' ');
    list.append("  ").append(word).append(Summary(command)).append("\n");
  }
  return list;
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

std::string Help(Program program, Command command) {
  std::string help = absl::StrReplaceAll(
      Usage(command),
      {{"$PROGRAM", std::string(Invocation(program))}, {"$SUBCOMMANDS", SubcommandList(program)}});

  const std::vector<Flag> flags = OfferedFlags(program, command);
  std::string rare_flags;
  std::string last_heading;
  for (const auto& [group, heading] : kHeadings) {
    std::string section;
    for (const Flag& flag : flags) {
      if (flag.group != group) continue;
      if (flag.help.empty()) {
        rare_flags += " --" + flag.name;
      } else {
        section += DescribeFlag(flag);
      }
    }
    if (section.empty()) continue;
    if (std::exchange(last_heading, heading) != heading) help += '\n' + last_heading + ":\n";
    help += section;
  }
  if (rare_flags.empty()) return help;
  return help + "  glog's other flags work too:\n" + IndentedParagraph(rare_flags);
}

std::string_view Invocation(Program program) {
  return program == Program::kDaemon ? kProgram : "kubectl deploy";
}

std::string_view Summary(Command command) {
  switch (command) {
    case Command::kDaemon:
    case Command::kOverview:
      return "";
    case Command::kPreflight:
      return "Check that the controller can run";
    case Command::kExplain:
      return "Say where a rollout stands, or why it is stuck";
    case Command::kPromote:
      return "Pass the present step of a canary's plan";
    case Command::kAbort:
      return "Take a canary back";
    case Command::kRetry:
      return "Start an aborted plan again";
    case Command::kHistory:
      return "List the revisions, and who did what";
    case Command::kDashboard:
      return "Serve a live page of all releases";
    case Command::kConvert:
      return "Convert manifests of Argo Rollouts or Flagger";
    case Command::kCompletion:
      return "Print the completion script for bash or zsh";
    case Command::kVersion:
      return "Print the version";
  }
  return "";
}

}  // namespace deployment_controller::cli
