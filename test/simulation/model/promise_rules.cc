#include "test/simulation/model/promise_rules.h"

#include <algorithm>
#include <utility>
#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"

namespace deployment_controller::simulation {
namespace {

constexpr std::string_view kGateHolds = "a gate holds";
constexpr std::string_view kAbortStays = "an abort stays";
constexpr std::string_view kNoCapacityLost = "a canary costs no capacity";

// This is the test of `kubectl rollout status`. It also passes with more pods than replicas.
bool ReadsAsFinished(const apps::Deployment& deployment) {
  const apps::DeploymentCounts& counts = deployment.status.counts;
  return deployment.replicas > 0 && counts.updated >= deployment.replicas &&
         counts.replicas <= counts.updated && counts.available >= counts.updated;
}

bool IsAbout(const Announcement& said, const apps::Deployment& deployment,
             const ReplicaSetRecord& canary) {
  if (said.reason == "Aborted") return ProgressingSubjectOf(deployment) == canary.object.id.name;
  return !said.reason.empty() && said.revision == canary.revision();
}

}  // namespace

void PromiseRules::Answered(const apps::ReplicaSet& before, ReplicaSetRecord& after) {
  const auto field = [](const apps::ReplicaSet& object, std::string_view name) {
    return FieldOf(object, rollout::kCanaryCommand, name);
  };
  const std::string_view outcome = field(after.object, "outcome");
  const std::optional<int64_t> id = rollout::ParseInteger(field(after.object, "id"));
  if (outcome == field(before, "outcome") || !id || *id >= std::ssize(after.commands)) return;
  SentCommand& command = after.commands.at(*id);
  if (outcome == "done") return CheckDone(after, command);

  const Account& account = after.account;
  const bool is_running =
      &after == view_.Present() && account.announced && !account.finished && !account.has_cause;
  journal_.Require(outcome != "refused" || command.verb != "abort" || !is_running ||
                       after.visits.at(command.visit).revision != account.revision,
                   "an abort is never refused at a step", after);
}

void PromiseRules::CheckDone(ReplicaSetRecord& canary, SentCommand& command) {
  const Place& place = canary.visits.at(command.visit);
  const Account& account = canary.account;
  journal_.Require(view_.shown_at_wall() <= command.expires, "an expired command has no effect");
  journal_.Require(place.revision == canary.revision(), "a command acts only on its revision",
                   canary);
  if (command.verb != "abort") {
    journal_.Require(!std::exchange(command.acted, true), "no command acts twice", canary);
    journal_.Require(command.visit + 1 == canary.visits.size(),
                     "a command acts only where its sender saw the plan", canary);
  }
  if (command.verb.starts_with("promote")) {
    journal_.Require(!account.aborted, kAbortStays, canary);
    journal_.Require(!account.IsHeldBack() || place.step <= account.step, kGateHolds, canary);
    const bool may_be_the_fix = command.verb != "promote" && !ledger_.StableSurelyServes(account);
    journal_.Require(!view_.deployment().paused && view_.plan() &&
                         (view_.plan()->CanBeFollowed() || may_be_the_fix),
                     "a command that has nothing to act on is refused");
  }
  ledger_.Obeyed(canary, command);
}

void PromiseRules::Grown(const ReplicaSetRecord& grown) {
  const Account& account = grown.account;
  const std::optional<Plan>& plan = view_.plan();
  journal_.Require(!account.aborted, kAbortStays, grown);
  if (!grown.StandsFor(view_.meaning())) {
    journal_.Require(!account.IsHeldBack() || !account.announced,
                     "a canary that the template has left gets no more pods", grown);
    const ReplicaSetRecord* present = view_.Present();
    const bool knows_stable =
        present != nullptr && present->account.IsHeldBack() && !present->account.stable.empty();
    return journal_.Require(!knows_stable || present->account.stable == grown.object.id.uid,
                            "beside a canary, only the last good revision grows", grown);
  }
  if (!account.IsHeldBack() || !plan) return;
  // Without a stable version there is nothing to split, so a missing route holds nothing up.
  const bool needs_no_route = !plan->route.empty() && ledger_.StableOf(account) == nullptr;
  journal_.Require(plan->CanBeFollowed() || needs_no_route,
                   "a plan that cannot be followed releases nothing", grown);
  journal_.Require(grown.object.size <= ledger_.MostPods(account.step), kGateHolds, grown);
  journal_.Require(
      !view_.deployment().paused || grown.object.size <= ledger_.MostPods(account.step_with_pods),
      "a pause releases nothing", grown);
}

const Account* PromiseRules::Surging() const {
  const ReplicaSetRecord* present = view_.Present();
  const bool has_surge = CeilingOf(view_.deployment()) > view_.deployment().replicas;
  const bool steps = present != nullptr && present->account.IsHeldBack() &&
                     present->account.announced && !present->account.has_cause;
  return steps && has_surge ? &present->account : nullptr;
}

// This also covers the replicas of stable that are not available yet.
void PromiseRules::Shrunk(const apps::ReplicaSet& shrunk, int32_t from) {
  const Account* account = Surging();
  if (account == nullptr || shrunk.id.uid != account->stable ||
      !ledger_.StableSurelyServes(*account))
    return;
  int64_t covered = shrunk.size;
  int64_t total = from;
  for (const ShownReplicaSet& each : view_.replica_sets()) {
    if (each.uid == shrunk.id.uid) continue;
    covered += each.Lasting();
    total += each.size;
  }
  journal_.Require(covered >= view_.deployment().replicas || total > CeilingOf(view_.deployment()),
                   kNoCapacityLost, "no available pod takes the place of stable's");
}

void PromiseRules::CutAvailablePods(const apps::ReplicaSet& shrunk, int64_t left) {
  const Account* account = Surging();
  const ShownReplicaSet* stable = account != nullptr ? ledger_.StableOf(*account) : nullptr;
  // Where stable's pods do not come up, the canary may use maxUnavailable to replace other
  // versions.
  if (stable == nullptr || (stable->troubled > 0 && shrunk.id.uid != stable->uid)) return;
  // A ReplicaSet's status lags behind its pods. If they are all down, none is left to lose.
  if (stable->failing_pods >= std::max(stable->pods, stable->available) &&
      shrunk.id.uid == stable->uid)
    return;
  const int32_t replicas = view_.deployment().replicas;
  journal_.Require(left >= replicas, kNoCapacityLost, left, " available, of ", replicas);
}

void PromiseRules::Reported(const DeploymentRecord& after) {
  const apps::Deployment& object = after.object;
  ReplicaSetRecord* present = view_.Present();
  if (present == nullptr) return;
  // After a write without a reply, the status is one write behind.
  if (view_.WithUid(present->object.id.uid)->record !=
      present->object.annotations.Get(rollout::kCanaryState))
    return;
  const Announcement said = AnnouncementOf(object);
  // A pause leaves the condition as it was.
  if (IsAbout(said, object, *present) && (!object.paused || said.reason == "Aborted"))
    CheckAnnouncement(*present, said);
  if (!present->account.IsHeldBack()) return;

  const std::string_view progressing = ProgressingReasonOf(object);
  constexpr std::string_view kRule = "no status reads as finished before the end";
  journal_.Require(!ReadsAsFinished(object), kRule);
  // If the reads fail that tell an upgrade's defaults from an edit, the template counts as new.
  const bool upgrading = world_.server.upgraded() || world_.server.mixed();
  if (upgrading && ProgressingSubjectOf(object).empty()) return;
  journal_.Require(progressing != rollout::kNewReplicaSetAvailable, kRule);
  journal_.Require(
      !present->account.aborted || (progressing == rollout::kTimedOut && said.reason == "Aborted"),
      kAbortStays, "the status does not show it");
}

void PromiseRules::CheckAnnouncement(ReplicaSetRecord& canary, const Announcement& said) {
  const Account& account = canary.account;
  journal_.Require(!canary.proven, "a return to a released revision has no steps", canary);
  if (said.reason == "Aborted") {
    journal_.Require(!account.gated || account.has_cause, "an abort has a cause", canary);
  } else if (account.IsHeldBack()) {
    journal_.Require(said.step > 0 && said.step <= account.step, kGateHolds, "it has earned step ",
                     account.step);
  }
  Ledger::Announced(canary, said);
}

void PromiseRules::ThoroughPassEnded(kube::Duration next_pass_in) {
  const apps::Deployment& deployment = view_.deployment();
  if (deployment.deleting) return;
  const Announcement said = AnnouncementOf(deployment);
  for (const ShownReplicaSet& shown : view_.replica_sets()) {
    const ReplicaSetRecord* canary = world_.server.replica_sets.Find(shown.uid);
    if (canary == nullptr) continue;
    const bool runs =
        canary == view_.Present() && IsAbout(said, deployment, *canary) && said.reason != "Aborted";
    const bool is_left = deployment.paused && !deployment.recreate && canary->account.announced &&
                         !canary->account.finished && !canary->StandsFor(view_.meaning()) &&
                         shown.size > shown.Lasting();
    const ShownReplicaSet* stable = ledger_.StableOf(canary->account);
    const bool crashes_alone = shown.backs_off && stable != nullptr && !IsOutage(*stable) &&
                               stable->Lasting() > stable->troubled;
    journal_.Require(!(runs || is_left) || !crashes_alone, "a crashing canary is aborted at once",
                     *canary);
    const std::optional<Plan>& plan = view_.plan();
    const bool has_checks = plan && AreKnownChecks(plan->checks) && plan->CanBeFollowed();
    const bool serves = runs && said.IsHold() && canary->account.IsHeldBack() &&
                        !canary->account.has_cause && shown.size > 0 && shown.Lasting() > 0;
    journal_.Require(!has_checks || !serves || world_.measured.contains(deployment.id.Key()),
                     "a canary that serves at a step is measured", *canary);
    if (runs && said.IsHold() && !deployment.paused && deployment.replicas > 0)
      CheckHold(*canary, said, next_pass_in);
  }
}

void PromiseRules::CheckHold(const ReplicaSetRecord& canary, const Announcement& said,
                             kube::Duration next_pass_in) {
  const Plan plan = view_.plan().value_or(Plan());
  if (!said.until || !plan.checks.empty()) return;  // Their verdict ends the hold.
  const kube::Duration left =
      *said.until - (view_.shown_at_wall() - (view_.shown_at() - view_.began_steady()));
  journal_.Require(left > kube::Duration::zero(), "a step whose hold is over is passed", canary);
  journal_.Require(next_pass_in <= left, "a timer ends the hold", canary);
}

}  // namespace deployment_controller::simulation
