#include "commands/command_targets.h"

#include <algorithm>
#include "explain/management.h"
#include "explain/template_revision.h"
#include "kube/util/wait.h"
#include "rollout/config/rolled_out.h"
#include "rollout/planner/view.h"
#include "rollout/records/conditions.h"
#include "rollout/release/command_rules.h"
#include "snapshot/survey.h"

namespace deployment_controller::commands {
namespace {

using Verb = rollout::CanaryCommand::Verb;

// One Deployment, as a command finds it.
struct Candidate {
  std::string name;
  std::string group;
  bool has_replicas = false;
  bool is_settling = false;  // Its revision will start in a moment.
  int32_t step = 0;          // The step that its group waits for it to pass, or 0.
  kube::Result<Target> target = kube::Error();
  std::optional<std::string> other_revision;
};

// Why the command would act on another revision than `wanted`. The command that is sent names its
// revision, so the daemon refuses it if a template arrives after this check.
std::optional<std::string> OtherRevision(int64_t wanted, const rollout::Rollout& rollout,
                                         const kube::Result<rollout::KnownRelease>& release) {
  if (!release || release->replica_set == rollout.current)
    return Mismatch(wanted, explain::TemplateRevisionOf(rollout));
  const int64_t canary = release->record.place.revision;
  if (canary == wanted) return std::nullopt;
  return "the canary is revision " + std::to_string(canary) + ", and not " + std::to_string(wanted);
}

kube::Result<Target> TargetIn(const rollout::Rollout& rollout,
                              const kube::Result<rollout::KnownRelease>& release) {
  if (release) {
    const auto* shown = FindCondition(rollout.deployment.status.conditions, rollout::kCanary);
    return Target{rollout.deployment.id.name,
                  *release->replica_set,
                  release->record,
                  rollout.deployment.generation,
                  rollout.policy.plan || rollout.canary.plan_is_hidden,
                  release->replica_set != rollout.current,
                  shown != nullptr ? shown->message : ""};
  }
  std::string why = release.error().message;
  if (const explain::Management management = explain::ManagementOf(rollout);
      management.by == explain::Management::By::kAnother) {
    why += "; the latest edit was answered by " + management.name + ", which follows no plans";
  }
  return kube::Error{.message = std::move(why)};
}

Candidate CandidateIn(rollout::Snapshot snapshot, Verb verb, std::optional<int64_t> revision) {
  snapshot.onlooker_time = kube::SystemClock().Wall();
  const rollout::Rollout rollout = rollout::ViewOf(snapshot);
  const kube::Result<rollout::KnownRelease> release = TargetOf(verb, rollout);
  Candidate candidate{
      .name = rollout.deployment.id.name,
      .group = snapshot.group.name,
      .has_replicas = rollout.desired > 0,
      .is_settling =
          snapshot.config.wait && !rollout.deployment.paused &&
          FindCondition(rollout.deployment.status.conditions, rollout::kStalled) == nullptr,
      .target = TargetIn(rollout, release),
      .other_revision = revision ? OtherRevision(*revision, rollout, release) : std::nullopt};
  const std::optional<rollout::CanaryRecord>& record = rollout.canary.record;
  if (record && rollout.canary.HoldsBack() && candidate.has_replicas)
    candidate.step = record->IsAtStep() ? record->place.step : 1;
  return candidate;
}

kube::Result<std::vector<Candidate>> FindCandidates(const Connection& connection,
                                                    const Addressee& addressee, Verb verb,
                                                    const std::stop_token& stop = {}) {
  std::vector<Candidate> found;
  const kube::Result<void> read = snapshot::Survey(
      connection.client,
      {.ns = connection.ns,
       .name = addressee.name,
       .group = addressee.group,
       .with_pods = false,
       .stop = stop},
      [&](rollout::Snapshot snapshot, const snapshot::PodDetails&) {
        found.push_back(CandidateIn(std::move(snapshot), verb, addressee.revision));
      });
  if (!read) return read.error();
  return found;
}

// A step is promoted for all members that are at it, or for none.
kube::Result<std::vector<Target>> TargetsOfPromotion(const std::vector<Candidate>& members,
                                                     Verb verb) {
  int32_t earliest = rollout::kAllSteps;
  for (const Candidate& each : members) {
    if (each.step > 0) earliest = std::min(earliest, each.step);
  }
  std::vector<Target> targets;
  for (const Candidate& each : members) {
    if (each.step == 0 || (verb == Verb::kPromote && each.step > earliest)) continue;
    if (!each.target)
      return each.target.error().Wrap("member " + each.name + " of group " + each.group);
    targets.push_back(*each.target);
  }
  return targets;
}

kube::Result<std::vector<Target>> TargetsAmong(const std::vector<Candidate>& members, Verb verb) {
  if (verb == Verb::kPromote || verb == Verb::kPromoteFully)
    return TargetsOfPromotion(members, verb);
  std::vector<Target> targets;
  for (const Candidate& each : members) {
    if (each.target) targets.push_back(*each.target);
  }
  return targets;
}

kube::Result<std::vector<Target>> Alone(const Candidate& candidate) {
  if (!candidate.target) return candidate.target.error();
  return std::vector{*candidate.target};
}

}  // namespace

kube::Result<Target> FindOwnTarget(const Connection& connection, const std::string& name, Verb verb,
                                   const std::stop_token& stop) {
  const auto found = FindCandidates(connection, {name}, verb, stop);
  return found ? found->front().target : found.error();
}

kube::Result<std::vector<Target>> FindTargets(const Connection& connection,
                                              const Addressee& addressee, Verb verb) {
  auto found = FindCandidates(connection, addressee, verb);
  // An abort just after an edit is meant for the revision which that edit is about to start.
  const kube::SteadyTime give_up = kube::SystemClock().Steady() + 2 * rollout::kConfigSettlingTime;
  while (verb == Verb::kAbort && found &&
         std::ranges::all_of(
             *found, [](const Candidate& each) { return each.is_settling || !each.target; }) &&
         std::ranges::any_of(*found, &Candidate::is_settling) &&
         kube::SystemClock().Steady() < give_up) {
    kube::wait::Sleep(std::chrono::milliseconds(200), kube::wait::NeverStop());
    found = FindCandidates(connection, addressee, verb);
  }

  if (!found) return found.error();
  std::vector<Candidate> members = *std::move(found);
  if (addressee.group.empty()) {
    const Candidate named = members.front();
    if (named.other_revision) return kube::Error{.message = *named.other_revision};
    // A member without replicas takes no part in the steps of its group.
    if (named.group.empty() || (!named.has_replicas && verb != Verb::kAbort && named.target))
      return Alone(named);
    const auto all = FindCandidates(connection, {.group = named.group}, verb);
    if (!all) return all.error();
    std::ranges::copy_if(*all, std::back_inserter(members),
                         [&](const Candidate& each) { return each.name != named.name; });
  }

  kube::Result<std::vector<Target>> targets = TargetsAmong(members, verb);
  if (!targets || !targets->empty()) return targets;
  if (addressee.group.empty()) return Alone(members.front());
  return kube::Error{.message = verb == Verb::kRetry ? "no member is aborted"
                                : verb == Verb::kAbort
                                    ? "no member has a plan under way"
                                    : "no member with replicas has a step to pass"};
}

}  // namespace deployment_controller::commands
