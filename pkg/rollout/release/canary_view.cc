#include "rollout/release/canary_view.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>
#include "apps/copy_name.h"
#include "kube/util/text.h"
#include "rollout/identity/new_replica_set.h"
#include "rollout/records/annotations.h"
#include "rollout/records/canary_command.h"
#include "rollout/records/canary_condition.h"
#include "rollout/records/conditions.h"
#include "rollout/records/stored_sentences.h"
#include "rollout/release/canary_tests.h"
#include "rollout/release/take_over.h"
#include "rollout/revisions/completion.h"
#include "rollout/revisions/good_revisions.h"
#include "rollout/revisions/stored_progress.h"
#include "rollout/sizing/availability.h"
#include "rollout/traffic/route_needs.h"

namespace deployment_controller::rollout {
namespace {

// A release may outlast its plan. Where none does, a Deployment without a plan costs nothing here.
bool HasBearing(const Rollout& rollout) {
  const auto is_live = [](const apps::ReplicaSet* each) {
    const std::optional<CanaryRecord> record = LatestRecordOf(*each);
    return (record && record->stage != Stage::kDone) || HasPendingCommand(*each);
  };
  return rollout.policy.plan || StoredCanaryState(rollout.deployment) == CanaryState::kAborted ||
         std::ranges::any_of(rollout.all, is_live);
}

// The record for the revision that the present template has, or is about to get.
CanaryRecord PresentRecord(const Rollout& rollout, const KnownReleases& known) {
  const auto own = std::ranges::find(known.all, rollout.current, &KnownRelease::replica_set);
  if (own == known.all.end()) {
    return {.place = {rollout.NextRevision()}, .before_plan = known.before_plan};
  }
  const std::optional<int64_t> number = RevisionOf(*rollout.current);
  const int64_t revision = number ? std::max(*number, rollout.NextRevision()) : 0;
  const CanaryRecord& record = own->record;
  if (record.place.revision == revision) return record;
  CanaryRecord pending = record.Afresh(Stage::kPending);
  pending.place = {revision};
  return pending;
}

// The version that the release began with or, if that has gone, the best of those that have served.
const apps::ReplicaSet* StableOf(const std::vector<KnownRelease>& releases,
                                 const std::string& began_with) {
  const auto rank = [&](const KnownRelease& each) {
    const apps::ReplicaSet& replica_set = *each.replica_set;
    return std::tuple(replica_set.id.name == began_with, each.record.standing == Standing::kGood,
                      each.record.standing != Standing::kUntried, LastingPods(replica_set) > 0,
                      replica_set.size > 0, RevisionOf(replica_set));
  };
  const KnownRelease* best = nullptr;
  for (const KnownRelease& each : releases) {
    const bool has_served = each.record.standing != Standing::kUntried ||
                            each.replica_set->id.name == began_with ||
                            LastingPods(*each.replica_set) > 0;
    if (!has_served || each.record.HoldsBack() || each.replica_set->deleting) continue;
    if (best == nullptr || rank(each) > rank(*best)) best = &each;
  }
  return best != nullptr ? best->replica_set : nullptr;
}

// Whether somebody has deleted the ReplicaSet of a template whose rollout had completed.
bool ReplicaSetIsLost(const Rollout& rollout) {
  const apps::Deployment& deployment = rollout.deployment;
  const auto names_a_lost_one = [&](const apps::Condition& each) {
    return (each.type == kLastGoodRevision || each.reason == kNewReplicaSetAvailable) &&
           rollout.Claimed(NamedReplicaSet(each)) == nullptr;
  };
  return rollout.current == nullptr && !deployment.paused && !StoredCanaryState(deployment) &&
         ParseInteger(deployment.annotations.Get(kRevision)) >= rollout.NextRevision() &&
         std::ranges::any_of(deployment.status.conditions, names_a_lost_one) &&
         !TemplateChanged(rollout);
}

// Whether the template would read a ConfigMap itself, where stable has a copy. It may have been
// released before, but with other content.
bool LeavesCopies(const Rollout& rollout, const apps::ReplicaSet* stable) {
  const Config& config = rollout.snapshot.config;
  if (stable == nullptr || stable == rollout.current || !config.applied) return false;
  const auto has_copy_of = [](const std::vector<std::string>& copies, const std::string& name) {
    return std::ranges::count(copies, apps::StemOf(name), apps::StemOf) > 0;
  };
  return !stable->copies.empty() &&
         std::ranges::any_of(config.applied->config_use.References(),
                             [&](const apps::ConfigReference& each) {
                               return has_copy_of(stable->copies, each.name) &&
                                      !has_copy_of(config.copies, each.name);
                             });
}

std::optional<Exemption> ExemptionOf(const Rollout& rollout, const Canary& canary,
                                     const CanaryRecord& record) {
  const apps::ReplicaSet* current = rollout.current;
  const std::optional<Setting>& plan = rollout.policy.plan;
  if (!plan && !canary.plan_is_hidden && record.stage != Stage::kAborted) return Exemption::kNoPlan;
  // That is so after a rollback, and after the built-in controller has finished the rollout.
  if (current != nullptr && current == StoredGoodRevisions(rollout).last)
    return Exemption::kReleased;
  if (record.stage != Stage::kPending) return std::nullopt;

  if ((record.standing >= Standing::kReleased && !LeavesCopies(rollout, canary.stable)) ||
      ReplicaSetIsLost(rollout) || (current != nullptr && current == canary.stable)) {
    return Exemption::kReleased;
  }
  // A canary that has lost both its record and its stable version is still a canary. So is the next
  // template after one, which may be the same image.
  const bool follows_canary = std::ranges::any_of(
      canary.others, [](const KnownRelease& each) { return each.record.HoldsBack(); });
  const bool was_held = StoredCanaryState(rollout.deployment) &&
                        (current != nullptr ? current->size > 0 : !TemplateChanged(rollout));
  if (canary.stable == nullptr && !was_held && !follows_canary) return Exemption::kNoStable;
  if (plan && plan->inherited && !StrategyProblem(rollout).empty()) return Exemption::kStrategy;
  return std::nullopt;
}

// Whether the status tells of an abort of the ReplicaSet that the template has, or would get again.
bool StatusHasThisAbort(const Rollout& rollout) {
  const apps::Deployment& deployment = rollout.deployment;
  const apps::Condition* failure = FindCondition(deployment.status.conditions, kLastFailure);
  if (failure == nullptr || StoredCanaryState(deployment) != CanaryState::kAborted) return false;
  // The abort may be a later template's, whose cause has not been recorded yet.
  if (const apps::Condition* progressing = StoredProgressing(deployment);
      progressing != nullptr && progressing->reason == kTimedOut && rollout.current != nullptr &&
      NamedReplicaSet(*progressing) != rollout.current->id.name && TemplateChanged(rollout) &&
      LatestRecordOf(*rollout.current)) {
    return false;
  }
  const std::string hash = TemplateHash(deployment.digest, deployment.status.collision_count);
  return NamedReplicaSet(*failure) == (rollout.current != nullptr
                                           ? rollout.current->id.name
                                           : ReplicaSetName(deployment.id.name, hash));
}

// A failure that the status shows holds, although no record has it. The record may have been lost,
// or the deadline may have passed before the plan was added, or before a create was allowed.
void KeepShownFailure(const Rollout& rollout, Canary& canary, CanaryRecord& record) {
  if (record.stage != Stage::kPending || canary.exemption == Exemption::kReleased) return;
  const bool was_retried = rollout.current != nullptr && CanaryRecordOf(*rollout.current) == record;
  const bool lost_abort = !was_retried && StatusHasThisAbort(rollout);
  if (!lost_abort && (canary.exemption || !StoredTimeoutIsCurrent(rollout))) return;
  record.Abort(AbortCause::kDeadline, {});
  record.abort_is_older = lost_abort;
  record.steps = std::max(static_cast<int32_t>(canary.steps.size()), 1);
  canary.exemption.reset();
}

// Only the cached pods change the record's answer. If listed pods did too, a cache that is behind
// would make each pass change it twice.
bool StableIsDown(const Rollout& rollout, const apps::ReplicaSet* stable,
                  const CanaryRecord& record) {
  if (rollout.desired == 0 || stable == nullptr) return rollout.desired > 0;
  if (rollout.snapshot.facts.pods_are_live && record.stable == stable->id.name)
    return record.stable_is_down;
  return InTrouble(rollout, *stable);
}

std::optional<CanaryStep> PresentStepOf(const Canary& canary, const CanaryRecord& record) {
  if (!canary.steps.empty()) {
    return canary.steps[std::min(static_cast<size_t>(record.place.step), canary.steps.size()) - 1];
  }
  const kube::Result<CanaryPlan> stored =
      ParseCanaryPlan(record.size + ' ' + (record.hold.empty() ? "manual" : record.hold));
  return stored ? std::optional(stored->front()) : std::nullopt;
}

std::string GroupProblem(const Rollout& rollout, const Canary& canary) {
  const GroupView& group = rollout.snapshot.group;
  if (rollout.policy.group && GroupOf(rollout.deployment).empty()) {
    return "its group is \"" + kube::Printable(rollout.policy.group->value, 100) +
           "\", but the name of a group is 1 to 63 letters, digits, dots, dashes and underscores";
  }
  if (group.unlike.empty() || group.unlike_steps == std::ssize(canary.steps)) return "";
  return "its number of steps is " + std::to_string(canary.steps.size()) + ", and that of " +
         group.unlike + " is " + std::to_string(group.unlike_steps) +
         ", but the members of group " + group.name + " need equally many";
}

std::string ProblemOf(const Rollout& rollout, const Canary& canary, const CanaryRecord& record) {
  const Snapshot& snapshot = rollout.snapshot;
  std::string problem;
  if (canary.plan_is_hidden && !snapshot.onlooker_time) {
    problem = "the Namespace that has it cannot be read";
  } else if (rollout.policy.plan) {
    const bool only_warns = snapshot.checks_problem.is_new && record.lenient;
    if (rollout.policy.checks && !only_warns) problem = snapshot.checks_problem.text;
    if (problem.empty()) problem = StrategyProblem(rollout);
    if (problem.empty()) problem = GroupProblem(rollout, canary);
    if (problem.empty()) problem = TestProblem(snapshot, canary.steps);
    if (problem.empty()) problem = RouteProblem(rollout, canary);
  }
  // Only the daemon knows the checks, and may read every route. But an edit that it has not seen
  // yet may have mended the plan. A daemon that has just started does not know the tests either.
  const bool daemon_knows_better = snapshot.onlooker_time && IsObserved(rollout.deployment);
  const bool goes_by_record = daemon_knows_better || AwaitsListOfTests(snapshot);
  return problem.empty() && goes_by_record ? kube::Printable(record.problem) : problem;
}

}  // namespace

std::string StrategyProblem(const Rollout& rollout) {
  if (rollout.deployment.recreate) return "the strategy Recreate never runs two versions at once";
  if (rollout.desired == 1 && rollout.max_surge == 0) {
    return "with one replica, a canary needs a maxSurge of at least 1";
  }
  return "";
}

Canary CanaryOf(const Rollout& rollout) {
  if (!rollout.policy.follows_plans || !HasBearing(rollout)) return {};
  KnownReleases known = ReleasesOf(rollout);
  CanaryRecord record = PresentRecord(rollout, known);

  Canary canary;
  canary.others = std::move(known.all);
  std::erase_if(canary.others,
                [&](const auto& each) { return each.replica_set == rollout.current; });
  std::vector<KnownRelease> candidates = canary.others;
  // Until its release begins, the present template may itself be the stable version.
  if (record.stage == Stage::kPending && record.standing != Standing::kUntried) {
    candidates.push_back({rollout.current, record});
  }
  canary.stable = StableOf(candidates, record.stable);

  const std::optional<Setting>& setting = rollout.policy.plan;
  const kube::Result<CanaryPlan> plan = setting ? ParseCanaryPlan(setting->value) : CanaryPlan();
  if (plan) canary.steps = *plan;
  if (!canary.steps.empty() && canary.steps.front().hold && !rollout.snapshot.group.name.empty())
    canary.steps.front().hold =
        std::max<kube::Duration>(*canary.steps.front().hold, kShortestFirstHoldInGroup);
  canary.plan_is_hidden =
      record.inherited && !rollout.snapshot.ns && !rollout.deployment.annotations.Find(kCanaryPlan);
  canary.exemption = ExemptionOf(rollout, canary, record);
  KeepShownFailure(rollout, canary, record);
  canary.record = record;

  canary.present_step = PresentStepOf(canary, record);
  if (canary.present_step) canary.present_step->hold = record.HoldOf(*canary.present_step);
  canary.stable_is_down = canary.Applies() && StableIsDown(rollout, canary.stable, record);
  canary.problem = plan ? ProblemOf(rollout, canary, record) : plan.error().message;
  return canary;
}

}  // namespace deployment_controller::rollout
