#include "diagnosis/diagnosis.h"

#include <algorithm>

#include "apps/copy_name.h"
#include "diagnosis/revision_check.h"
#include "kube/util/text.h"

namespace deployment_controller::diagnosis {
namespace {

// A gateway normally reports on a change within a second or two.
constexpr std::chrono::seconds kGatewayTime(30);
// The default of progressDeadlineSeconds. A Deployment that has no deadline still gets its stall.
constexpr std::chrono::seconds kDefaultDeadline(600);

// The present template comes first, and then the others from the newest.
rollout::ReplicaSets CurrentThenNewest(const rollout::Rollout& rollout) {
  rollout::ReplicaSets ordered = rollout.Except(rollout.current);
  if (rollout.current != nullptr) ordered.push_back(rollout.current);
  std::reverse(ordered.begin(), ordered.end());
  return ordered;
}

// It stays so after the deadline has aborted the plan, since a retry would meet the same problem.
bool HeldByInvalidPlan(const rollout::Canary& canary) {
  return !canary.problem.empty() && canary.record && canary.HoldsBack() &&
         (!canary.IsAborted() || canary.record->cause == rollout::AbortCause::kDeadline);
}

// If `due` is still ahead, the diagnosis asks to be made again by then.
bool HasCome(apps::Timestamp due, const DiagnosisInput& input, Diagnosis& diagnosis) {
  if (input.now < due) diagnosis.recheck_at = std::min(diagnosis.recheck_at.value_or(due), due);
  return input.now >= due;
}

void CheckRoute(const DiagnosisInput& input, Diagnosis& diagnosis) {
  const rollout::Router* router = input.rollout.snapshot.facts.router.get();
  if (router == nullptr) return;
  const rollout::Traffic& traffic = router->traffic();
  const rollout::Canary& canary = input.rollout.canary;
  const bool holds_up =
      !traffic.drained || (canary.IsUnderWay() && (!traffic.settled || !canary.HasReachedStep()));
  if (traffic.objection.empty() || !holds_up) return;
  const std::chrono::seconds patience =
      std::min(kGatewayTime, input.rollout.deployment.deadline.value_or(kGatewayTime));
  const apps::Timestamp due = std::chrono::ceil<std::chrono::seconds>(traffic.changed) + patience;
  if (!HasCome(due, input, diagnosis)) return;
  diagnosis.stall = {Reason::kRouteNotAccepted, traffic.objection};
}

// An outage is not the canary's fault, so the deadline aborts nothing. But somebody must hear of
// it.
void CheckOutage(const DiagnosisInput& input, Diagnosis& diagnosis) {
  const rollout::Canary& canary = input.rollout.canary;
  if (!canary.record || !canary.HasReachedStep()) return;
  const std::optional<kube::WallTime> end = canary.record->outage_time.Reaches(
      input.rollout.deployment.deadline.value_or(kDefaultDeadline));
  if (!end) return;
  const apps::Timestamp due = std::chrono::ceil<std::chrono::seconds>(*end);
  if (!HasCome(due, input, diagnosis)) return;
  diagnosis.stall = {Reason::kStableBeyondLimit,
                     "Revision " + std::to_string(canary.record->place.revision) + " waits at " +
                         canary.record->StepText() +
                         ", because the stable version is beyond a limit of the checks too. End "
                         "the outage, change the limit, or give the command promote or abort."};
}

std::optional<Stall> UnreadableConfig(const DiagnosisInput& input) {
  const rollout::Blindness& blindness = input.rollout.snapshot.config.sources.blindness;
  if (blindness.is_unknown) {
    const bool was_about_config = input.previous &&
                                  input.previous->reason >= Reason::kConfigMissing &&
                                  input.previous->reason <= Reason::kConfigChanging;
    return was_about_config ? input.previous : std::nullopt;
  }
  const std::string& problem = blindness.problem;
  return Stall{
      Reason::kConfigUnreadable,
      "No revision can start, and no edit of a ConfigMap is noticed, because the ConfigMaps "
      "cannot be read: " +
          (problem.empty() ? "one of them cannot be decoded" : kube::Printable(problem))};
}

std::optional<Stall> AwaitedConfig(const DiagnosisInput& input) {
  const rollout::Rollout& rollout = input.rollout;
  using Until = rollout::wait_for::ConfigMaps::Until;
  const rollout::Config& config = rollout.snapshot.config;
  if (!config.wait || config.wait->until == Until::kSettled || rollout.deployment.paused)
    return std::nullopt;
  if (config.wait->until == Until::kReadable) return UnreadableConfig(input);
  if (config.wait->until == Until::kCreated) {
    return Stall{Reason::kConfigMissing, "No revision can start, because ConfigMap \"" +
                                             kube::Printable(config.wait->name, 300) +
                                             "\" does not exist." +
                                             (apps::CopyName::Parse(config.wait->name)
                                                  ? " That is a copy, which an undo has put into "
                                                    "the template. Apply the manifest again."
                                                  : "")};
  }
  return Stall{
      Reason::kConfigChanging,
      "No revision can start, because the template or one of its ConfigMaps changes all the time. "
      "If a program keeps writing a ConfigMap, give that the annotation "
      "deployment-controller.io/config: none."};
}

std::optional<Stall> BlockedGroup(const rollout::Rollout& rollout) {
  const rollout::GroupView& group = rollout.snapshot.group;
  const std::optional<rollout::CanaryRecord>& record = rollout.canary.record;
  if (!rollout.canary.AwaitsGroup() || !record || !group.blocker ||
      group.blocker->cleared >= record->place.step)
    return std::nullopt;
  return Stall{Reason::kGroupBlocked,
               "Revision " + std::to_string(record->place.revision) + " waits at " +
                   record->StepText() + " for " + group.blocker->name + " in group " + group.name +
                   (group.blocker_is_paused ? ", which is paused. Resume that Deployment."
                                            : ", which is aborted. Release a fix of it, roll it "
                                              "back, or give the command retry.")};
}

Diagnosis Examine(const DiagnosisInput& input) {
  Diagnosis diagnosis;
  const rollout::Rollout& rollout = input.rollout;
  if (rollout.deployment.deleting) return diagnosis;
  if (const auto& failed = rollout.snapshot.hints.failed_write) {
    return {Stall{Reason::kWriteRefused, kube::Printable(failed->message)}};
  }
  if (std::optional<Stall> config = AwaitedConfig(input)) return {std::move(config)};
  if (HeldByInvalidPlan(rollout.canary)) {
    const bool inherited =
        rollout.policy.plan ? rollout.policy.plan->inherited : rollout.canary.plan_is_hidden;
    return {Stall{Reason::kInvalidPlan,
                  std::string("The ") + (inherited ? "Namespace's " : "") +
                      "canary plan cannot be followed: " + rollout.canary.problem}};
  }
  for (const apps::ReplicaSet* revision : CurrentThenNewest(rollout)) {
    CheckRevision(input, *revision, diagnosis);
    if (diagnosis.stall) return diagnosis;
  }
  CheckRoute(input, diagnosis);
  if (!diagnosis.stall) CheckOutage(input, diagnosis);
  if (!diagnosis.stall) diagnosis.stall = BlockedGroup(rollout);
  if (!diagnosis.stall && rollout.snapshot.config.is_blind)
    diagnosis.stall = UnreadableConfig(input);
  return diagnosis;
}

}  // namespace

Diagnosis Diagnose(const rollout::Rollout& rollout, const std::optional<Stall>& previous,
                   apps::Timestamp now) {
  return Examine({rollout, previous, now});
}

Diagnosis DiagnoseAtOnce(const rollout::Rollout& rollout, const std::optional<Stall>& previous,
                         apps::Timestamp now) {
  return Examine({rollout, previous, now, /*at_once=*/true});
}

}  // namespace deployment_controller::diagnosis
