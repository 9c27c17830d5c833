#include "explain/next_commands.h"

#include <algorithm>
#include <cctype>

#include "explain/template_revision.h"
#include "rollout/records/annotations.h"

namespace deployment_controller::explain {
namespace {

std::string ShellWord(const std::string& text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("@%+=:,./_-").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, plain)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + '\'';
}

// Writes command lines that reach the user's Deployment.
class Kubectl {
 public:
  Kubectl(const Explanation& explanation, const Addressing& addressing)
      : addressing_(addressing),
        name_(explanation.name),
        scope_(Scope(explanation.ns, "--context")) {}

  std::string Run(const std::string& arguments) const {
    return "kubectl " + scope_ + ' ' + arguments;
  }
  std::string Rollout(const std::string& verb) const {
    return Run("rollout " + verb + " deployment/" + name_);
  }

  // One of our own subcommands, in the program that the user has run. It names its revision,
  // because it may be pasted after a newer template has arrived. With a step, it passes no later
  // one if it is pasted twice.
  std::string Ours(const std::string& subcommand, int64_t revision, const std::string& flags = "",
                   std::optional<int32_t> step = {}) const {
    return addressing_.program + ' ' + subcommand + ' ' + name_ + flags +
           " --revision=" + std::to_string(revision) +
           (step ? " --step=" + std::to_string(*step) : "") + ' ' + scope_;
  }

  std::string ExplainGroup(const std::string& group) const {
    return addressing_.program + " explain group/" + group + ' ' + scope_;
  }
  std::string Helm(const std::string& subcommand, const Applier& applier) const {
    return "helm " + subcommand + ' ' + applier.release + ' ' +
           Scope(applier.release_ns, "--kube-context");
  }

 private:
  std::string Scope(const std::string& ns, const std::string& context_flag) const {
    std::string scope = "-n " + ns;
    if (!addressing_.context.empty())
      scope += ' ' + context_flag + '=' + ShellWord(addressing_.context);
    if (!addressing_.kubeconfig.empty())
      scope += " --kubeconfig=" + ShellWord(addressing_.kubeconfig);
    return scope;
  }

  Addressing addressing_;
  std::string name_;
  std::string scope_;
};

// Adds the way back to `revision`, through the tool that has applied the template. After an undo
// behind its back, that tool would apply the bad template again, or conflict with kubectl's fields.
void AddWayBack(const std::string& revision, const std::string& purpose_of_undo,
                const Kubectl& kubectl, const Applier& applier, std::vector<Command>& commands) {
  // The revision is an annotation, so only a number from it goes into a command that may be pasted.
  const std::optional<int64_t> parsed = rollout::ParseInteger(revision);
  if (!parsed) return;
  const std::string number = std::to_string(*parsed);
  const std::string opening = commands.empty() ? "To go back, " : "Or, to give it up, ";
  switch (applier.kind) {
    case Applier::Kind::kHelm:
      // Helm numbers its revisions by itself, and its previous one may have been aborted too.
      commands.push_back({opening + "find the Helm release's last good revision",
                          kubectl.Helm("history", applier)});
      commands.push_back({"Roll back, and add that number unless it is the previous one",
                          kubectl.Helm("rollback", applier)});
      return;
    case Applier::Kind::kManifest:
      commands.push_back({opening + "revert the manifest to this template",
                          kubectl.Rollout("history") + " --revision=" + number});
      return;
    case Applier::Kind::kNone:
      commands.push_back({purpose_of_undo, kubectl.Rollout("undo") + " --to-revision=" + number});
      return;
  }
}

// It is empty if there is none, or if the spec has its template already.
std::string LastGoodRevision(const Explanation& e) {
  const auto good = std::ranges::find_if(
      e.revisions, [](const Revision& each) { return each.last_good && !each.current; });
  return good != e.revisions.end() ? good->revision : "";
}

Command Abort(const Explanation& e, const Kubectl& kubectl, const std::string& purpose) {
  return {purpose, kubectl.Ours("abort", e.earlier_canary.value_or(TemplateRevisionOf(e).number))};
}

Command InspectTrouble(const Explanation& e, const Kubectl& kubectl) {
  if (e.pod && e.stall && e.stall->reason == diagnosis::Reason::kCrashLoopBackOff) {
    return {"See why the container ends",
            kubectl.Run("logs " + e.pod->name + " -c " + e.pod->container + " --previous")};
  }
  if (e.pod) return {"Look at the pod", kubectl.Run("describe pod " + e.pod->name)};
  return {"See what has happened", kubectl.Run("events --for deployment/" + e.name)};
}

Command Follow(const Explanation& e, const Kubectl& kubectl) {
  return {"Follow the rollout", kubectl.Ours("explain", TemplateRevisionOf(e).number, " --watch"),
          /*only_waits=*/true};
}

std::vector<Command> CommandsUnderPlan(const Explanation& e, const PlanProgress& progress,
                                       const Kubectl& kubectl, const Applier& applier) {
  const int64_t revision = TemplateRevisionOf(e).number;
  std::vector<Command> commands;
  // A Job that an abort has cut short is deleted.
  const bool has_failed_test = e.last_failure && e.last_failure->reason == "TestFailed";
  if (!progress.job.empty() &&
      (progress.state != rollout::CanaryState::kAborted || has_failed_test))
    commands.push_back({"See the test's log", kubectl.Run("logs job/" + ShellWord(progress.job) +
                                                          " --all-containers --tail=-1")});
  if (progress.can_retry) {
    commands.push_back({"Release a fix, or start the plan again", kubectl.Ours("retry", revision)});
    if (applier.kind != Applier::Kind::kHelm && !e.config_changes.empty() &&
        !e.config_changes.front().earlier_copy.empty()) {
      commands.push_back(
          {"Or give it up: put the earlier data back, which this copy has",
           kubectl.Run("get configmap " + ShellWord(e.config_changes.front().earlier_copy) +
                       " -o yaml")});
    }
    AddWayBack(progress.stable_revision, "Or give it up, and put the stable revision into the spec",
               kubectl, applier, commands);
  }
  if (progress.can_abort) commands.push_back(Abort(e, kubectl, "Take the canary back"));
  if (progress.can_promote_fully && progress.stable_is_down) {
    commands.push_back({"Stable is down. To release this revision at once",
                        kubectl.Ours("promote", revision, " --full")});
  }

  const std::string pass_step = kubectl.Ours("promote", revision, "", progress.step);
  const Command overrule{"Pass this step, whatever its checks say", pass_step};
  if (progress.can_promote && e.stall && e.stall->reason == diagnosis::Reason::kStableBeyondLimit) {
    commands.push_back(overrule);
  } else if (progress.state == rollout::CanaryState::kAwaitingGroup && e.membership && !e.pod) {
    commands.push_back({"See the whole group", kubectl.ExplainGroup(e.membership->group)});
  } else if (e.stall || e.pod) {
    commands.push_back(InspectTrouble(e, kubectl));
  } else if (progress.can_promote && e.desired == 0) {
    commands.push_back({"No step passes at 0 replicas. To release this revision untried",
                        kubectl.Ours("promote", revision, " --full")});
  } else if (progress.can_promote && progress.state == rollout::CanaryState::kAwaitingPromotion) {
    commands.push_back({"Pass this step", pass_step});
  } else if (e.state == State::kProgressing) {
    if (progress.can_promote && progress.state == rollout::CanaryState::kBaking) {
      commands.push_back({"Pass this step early", pass_step});
    }
    if (progress.can_promote && progress.state == rollout::CanaryState::kAwaitingEvidence)
      commands.push_back(overrule);
    commands.push_back(Follow(e, kubectl));
  }
  return commands;
}

}  // namespace

std::vector<Command> NextCommands(const Explanation& e, const Addressing& addressing,
                                  const Applier& applier) {
  const Kubectl kubectl(e, addressing);
  std::vector<Command> commands;
  if (e.progress && e.state != State::kDeleting) {
    commands = CommandsUnderPlan(e, *e.progress, kubectl, applier);
  } else if (e.restored) {
    commands.push_back(
        {"Release a fix, or try the same template again", kubectl.Rollout("restart")});
    AddWayBack(LastGoodRevision(e), "Or give it up, and put the restored revision into the spec",
               kubectl, applier, commands);
    if (e.stall) commands.push_back(InspectTrouble(e, kubectl));
  } else if (e.state == State::kFailed || e.state == State::kStalled) {
    AddWayBack(LastGoodRevision(e), "Go back to the last good revision", kubectl, applier,
               commands);
    commands.push_back(InspectTrouble(e, kubectl));
  } else if (e.state == State::kDeleting) {
    commands.push_back(
        {"See what holds the deletion up",
         kubectl.Run("get deployment/" + e.name + " -o jsonpath='{.metadata.finalizers}'")});
  } else if (e.state == State::kComplete) {
    commands.push_back({"See the earlier revisions", kubectl.Rollout("history")});
  } else if (!e.paused) {
    commands.push_back(e.pod ? InspectTrouble(e, kubectl) : Follow(e, kubectl));
  }
  if (e.earlier_canary && !e.progress)
    commands.push_back(Abort(e, kubectl, "Take the earlier canary back"));
  if (e.paused && e.state != State::kDeleting)
    commands.push_back({"Resume the Deployment", kubectl.Rollout("resume")});
  return commands;
}

}  // namespace deployment_controller::explain
