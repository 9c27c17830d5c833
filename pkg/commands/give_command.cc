#include "commands/give_command.h"

#include <iostream>

#include "cli/flags.h"
#include "commands/command_exchange.h"
#include "commands/command_targets.h"
#include "commands/timeout.h"
#include "kube/runtime/shutdown_signal.h"
#include "kube/util/duration.h"
#include "kube/util/text.h"
#include "kube/util/wait.h"
#include "rollout/records/conditions.h"
#include "rollout/status/canary_status.h"
#include "snapshot/list_objects.h"

namespace deployment_controller::commands {
namespace {

using rollout::CanaryRecord;
using Verb = rollout::CanaryCommand::Verb;

Verb VerbOf(const cli::Options& options) {
  if (options.command == cli::Command::kAbort) return Verb::kAbort;
  if (options.command == cli::Command::kRetry) return Verb::kRetry;
  return options.promote_fully ? Verb::kPromoteFully : Verb::kPromote;
}

// The daemon's answer has no reason in it, so we look at the Deployment again.
std::string WhyNot(const Connection& connection, Verb verb, const Target& before, Answer answer) {
  if (answer == Answer::kExpired) {
    return "the controller found the command expired; its clock may be ahead of the apiserver's";
  }
  const Timeout timeout(std::chrono::seconds(2));
  const kube::Result<Target> now = FindOwnTarget(connection, before.name, verb, timeout.token());
  if (now && now->record.place != before.record.place) {
    return "the plan has moved on meanwhile, to " + now->record.StepText() + " of revision " +
           std::to_string(now->record.place.revision);
  }
  if (!now && now.error().code == kube::ErrorCode::kInvalid) return now.error().message;
  if (answer == Answer::kRefused)
    return "the controller has refused the command; explain may tell why";
  return "no controller has answered within " + kube::FormatDuration(kAnswerPatience) +
         ", so the command is withdrawn. Is deployment-controller running, and does it manage this "
         "namespace?";
}

bool StatusShows(const kube::client::Client& client, const apps::Deployment& deployment, Verb verb,
                 const Target& target) {
  // Clients ignore a status that is older than the latest edit, and `on-failure: undo` makes one.
  if (deployment.generation > std::max(target.generation, deployment.status.observed_generation))
    return true;
  const apps::Condition* canary = FindCondition(deployment.status.conditions, rollout::kCanary);
  const bool aborted = rollout::StoredCanaryState(deployment) == rollout::CanaryState::kAborted;
  if (verb == Verb::kAbort) {
    return aborted ||
           (canary == nullptr && (target.is_earlier || deployment.generation > target.generation));
  }
  if (verb != Verb::kRetry) {
    return canary == nullptr || aborted || canary->message != target.shown;
  }
  if (!aborted) return true;
  // A canary whose pods still crash is aborted again at once.
  const auto replica_set = snapshot::GetObject<apps::ReplicaSet>(
      client, {apps::ReplicaSet::kResource, deployment.id.ns, target.canary.id.name},
      {.timeout = kAnswerPatience});
  const std::optional<CanaryRecord> record =
      replica_set ? rollout::CanaryRecordOf(*replica_set) : std::nullopt;
  return record && record->stage == rollout::Stage::kAborted;
}

// The daemon writes the status after the record, and `kubectl rollout status` reads only the
// status.
bool AwaitStatus(const Connection& connection, Verb verb, const Target& target,
                 kube::SteadyTime give_up, const std::stop_token& stop) {
  kube::wait::Backoff pause(
      {.initial = std::chrono::milliseconds(20), .cap = std::chrono::milliseconds(400)});
  do {
    const auto deployment = snapshot::GetObject<apps::Deployment>(
        connection.client, {apps::Deployment::kResource, connection.ns, target.name},
        {.stop = stop, .timeout = kAnswerPatience});
    if (deployment && StatusShows(connection.client, *deployment, verb, target)) return true;
  } while (kube::SystemClock().Steady() < give_up && kube::wait::Sleep(pause.Next(), stop));
  return false;
}

std::string Confirmation(Verb verb, const Target& target) {
  const CanaryRecord& before = target.record;
  if (verb == Verb::kAbort) return "aborted at " + before.StepText();
  if (verb == Verb::kRetry)
    return target.has_plan ? "started again at step 1"
                           : "started again, without steps, since it has no plan";
  if (verb == Verb::kPromoteFully || before.place.step >= before.steps)
    return "promoted past its last step";
  CanaryRecord next = before;
  ++next.place.step;
  return "promoted to " + next.StepText();
}

// A member may follow the others of its group before the command reaches it.
bool HasFollowedGroup(const Connection& connection, const Target& target,
                      const rollout::CanaryCommand& command) {
  const auto now = snapshot::GetObject<apps::ReplicaSet>(
      connection.client, {apps::ReplicaSet::kResource, connection.ns, target.canary.id.name},
      {.timeout = kAnswerPatience});
  const std::optional<CanaryRecord> record = now ? rollout::CanaryRecordOf(*now) : std::nullopt;
  return record && ShowsEffect(*record, command);
}

kube::Result<void> Send(const Connection& connection, const Target& target,
                        const rollout::CanaryCommand& command, const std::stop_token& stop) {
  const kube::Result<Answer> answer = Exchange(connection.client, target.canary, command, stop);
  if (!answer) return answer.error();
  if (*answer == Answer::kUnanswered && stop.stop_requested())
    return kube::Error{kube::ErrorCode::kCancelled, "interrupted, so the command is withdrawn"};
  if (*answer == Answer::kDone ||
      (!target.record.group.empty() && HasFollowedGroup(connection, target, command)))
    return {};
  return kube::Error{.message = WhyNot(connection, command.verb, target, *answer)};
}

// One abort is enough for a whole group, since the daemon spreads it. The other commands go to each
// member, so that each is bound to the revision and the step that the sender saw.
kube::Result<void> SendToAll(const Connection& connection, const std::vector<Target>& targets,
                             Verb verb, const std::string& named, const std::stop_token& stop) {
  const std::string user = OwnUserName(connection.client, stop);
  for (const Target& each : targets) {
    const kube::Result<void> sent = Send(
        connection, each,
        {.verb = verb, .place = each.record.place, .to_group = each.name != named, .user = user},
        stop);
    if (!sent && targets.size() == 1) return sent.error();
    if (!sent)
      return sent.error().Wrap(
          "member " + each.name +
          (&each == &targets.front() ? "" : " (the members before it have taken the command)"));
    if (verb == Verb::kAbort) break;
  }
  return {};
}

// The command that is sent names its step, so the daemon refuses it if the plan moves on after
// this.
kube::Result<void> CheckStep(int64_t wanted, const std::vector<Target>& targets,
                             const std::string& named) {
  for (const Target& each : targets) {
    if (each.record.place.step == wanted) continue;
    return kube::Error{.message = (each.name == named ? "the plan" : "member " + each.name) +
                                  " is at " + each.record.StepText() + ", and not at step " +
                                  std::to_string(wanted)};
  }
  // Another member may have come back to that step, with a revision that the sender has not seen.
  if (!named.empty() && targets.front().name != named)
    return kube::Error{.message =
                           "only other members of its group are at step " + std::to_string(wanted)};
  return {};
}

}  // namespace

kube::Result<Receipt> Deliver(const Connection& connection, const std::vector<Target>& targets,
                              Verb verb, const std::string& named, const std::stop_token& stop) {
  if (auto sent = SendToAll(connection, targets, verb, named, stop); !sent) return sent.error();

  // The daemon has a few writes to make for each member.
  const kube::SteadyTime give_up = kube::SystemClock().Steady() + kAnswerPatience +
                                   (std::ssize(targets) - 1) * std::chrono::milliseconds(500);
  Receipt receipt;
  for (const Target& each : targets) {
    if (!AwaitStatus(connection, verb, each, give_up, stop))
      receipt.warnings.push_back("the controller has acted, but the status of " + each.name +
                                 " does not show it yet");
    if (const std::string test = each.record.AwaitedTest();
        !test.empty() && (verb == Verb::kPromote || verb == Verb::kPromoteFully))
      receipt.warnings.push_back("the test " + kube::Printable(test) + " of " + each.name +
                                 " had not passed, and is skipped");
    receipt.effects.push_back(each.name + ' ' + Confirmation(verb, each));
  }
  return receipt;
}

kube::Result<void> GiveCommand(const Connection& connection, const cli::Options& options) {
  const Verb verb = VerbOf(options);
  const std::string action = "cannot " + std::string(cli::CommandWord(options.command)) + ' ' +
                             SubjectOf(connection, options);
  const kube::Result<std::vector<Target>> targets =
      FindTargets(connection, {options.name, options.group, options.revision}, verb);
  if (!targets) return targets.error().Wrap(action);
  if (options.step) {
    if (const kube::Result<void> same = CheckStep(*options.step, *targets, options.name); !same)
      return same.error().Wrap(action);
  }

  const kube::runtime::ShutdownSignal interruption(kWithdrawalGrace);
  const kube::Result<Receipt> receipt =
      Deliver(connection, *targets, verb, options.name, interruption.token());
  if (!receipt) return receipt.error().Wrap(action);
  for (const std::string& each : receipt->warnings) std::cerr << "Warning: " << each << '\n';
  for (const std::string& each : receipt->effects) std::cout << "deployment.apps/" << each << '\n';
  return {};
}

}  // namespace deployment_controller::commands
