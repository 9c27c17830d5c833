#include "explain/next_commands.h"

#include <algorithm>

#include "rollout/annotations.h"

namespace deployment_controller::explain {
namespace {

class Kubectl {
 public:
  explicit Kubectl(const Explanation& explanation) : explanation_(explanation) {}

  std::string Run(const std::string& arguments) const {
    return "kubectl -n " + explanation_.ns + ' ' + arguments;
  }
  std::string Rollout(const std::string& verb) const {
    return Run("rollout " + verb + " deployment/" + explanation_.name);
  }

 private:
  const Explanation& explanation_;
};

// The revision is an annotation, so only a number from it goes into a command that may be pasted.
std::optional<Command> UndoToLastGood(const Explanation& e, const std::string& purpose) {
  const auto good = std::ranges::find_if(
      e.revisions, [](const Revision& each) { return each.last_good && !each.current; });
  const auto revision =
      good != e.revisions.end() ? rollout::ParseInteger(good->revision) : std::nullopt;
  if (!revision) return std::nullopt;
  return Command{purpose,
                 Kubectl(e).Rollout("undo") + " --to-revision=" + std::to_string(*revision)};
}

Command InspectTrouble(const Explanation& e) {
  const Kubectl kubectl(e);
  if (e.pod && e.stall && e.stall->reason == diagnosis::Reason::kCrashLoopBackOff) {
    return {"See why the container ends",
            kubectl.Run("logs " + e.pod->name + " -c " + e.pod->container + " --previous")};
  }
  if (e.pod) return {"Look at the pod", kubectl.Run("describe pod " + e.pod->name)};
  return {"See what has happened", kubectl.Run("events --for deployment/" + e.name)};
}

}  // namespace

std::vector<Command> NextCommands(const Explanation& e) {
  const Kubectl kubectl(e);
  std::vector<Command> commands;
  if (e.restored) {
    commands.push_back(
        {"Release a fix, or try the same template again", kubectl.Rollout("restart")});
    if (auto undo =
            UndoToLastGood(e, "Or give it up, and put the restored revision into the spec")) {
      commands.push_back(*std::move(undo));
    }
    if (e.stall) commands.push_back(InspectTrouble(e));
  } else if (e.state == State::kFailed || e.state == State::kStalled) {
    if (auto undo = UndoToLastGood(e, "Go back to the last good revision"))
      commands.push_back(*std::move(undo));
    commands.push_back(InspectTrouble(e));
  } else if (e.state == State::kDeleting) {
    commands.push_back(
        {"See what holds the deletion up",
         kubectl.Run("get deployment/" + e.name + " -o jsonpath='{.metadata.finalizers}'")});
  } else if (e.state == State::kComplete) {
    commands.push_back({"See the earlier revisions", kubectl.Rollout("history")});
  } else if (!e.paused) {
    commands.push_back(e.pod ? InspectTrouble(e)
                             : Command{"Follow the rollout", kubectl.Rollout("status")});
  }
  if (e.paused && e.state != State::kDeleting)
    commands.push_back({"Resume the Deployment", kubectl.Rollout("resume")});
  return commands;
}

}  // namespace deployment_controller::explain
