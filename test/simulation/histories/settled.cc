#include "test/simulation/histories/settled.h"

#include <algorithm>

#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"
#include "rollout/records/policy.h"
#include "test/simulation/model/release_manager.h"
#include "test/simulation/model/testers_rules.h"
#include "test/simulation/model/user.h"

namespace deployment_controller::simulation {
namespace {

// The weight of the user's Service is that of our Services together once a colleague has set
// another against them. And it may have been lost with our record.
bool IsAsUserWroteIt(const HttpRouteRecord& route) {
  std::vector<traffic::Rule> rules = route.object.rules;
  for (size_t index = 0; index < rules.size(); ++index) {
    std::vector<traffic::Backend>& backends = rules[index].backends;
    const bool is_shared = backends.size() > 1 && backends.back().weight != 0;
    if (is_shared || (route.was_stripped && backends.front().weight == 1))
      backends.front().weight = route.users_rules[index].backends.front().weight;
  }
  return rules == route.users_rules && route.object.testers.empty();
}

void CheckRoutesAreLeft(World& world, const std::string& ns) {
  for (const HttpRouteRecord& route : world.server.routes.rows) {
    if (route.object.id.ns != ns) continue;
    world.journal.Require(IsAsUserWroteIt(route) && route.object.records.empty(),
                          "the route ends as its user wrote it", route);
  }
  for (const ServiceRecord& each : world.server.services.rows) {
    if (each.object.id.ns != ns) continue;
    world.journal.Require(each.owner.empty(), "our Services are gone in the end", each);
    // Without our record, only a ReplicaSet with that hash shows that a pin is ours.
    const std::string_view hash = each.object.selector.Get(apps::kHashLabel);
    const bool is_unknowable =
        each.pin_was_disowned &&
        world.server.replica_sets.Find(ns, "web-" + std::string(hash)) == nullptr;
    world.journal.Require((hash.empty() || is_unknowable) && each.object.records.empty(),
                          "the selector ends as its user wrote it", each);
  }
}

class SettledDeployment {
 public:
  SettledDeployment(World& world, const DeploymentRecord& record, bool yielding)
      : world_(world),
        journal_(world.journal),
        yielding_(yielding),
        record_(record),
        object_(record.object),
        plan_(world.server.PlanFor(object_)),
        route_(world.server.routes.Find(object_.id.ns, kRouteName)),
        all_(world.server.ClaimedBy(object_)) {
    for (ReplicaSetRecord* each : all_) {
      total_size_ += each->object.size;
      if (each->object.id.name == LastGoodOf(object_)) last_good_ = each;
      // Adoption can bring a second one for the same template. Only one keeps the latest revision.
      if (each->StandsFor(record.meaning) &&
          (current_ == nullptr || each->revision() > current_->revision())) {
        current_ = each;
      }
    }
    // During a pause, a ReplicaSet that the controller cannot recognize gets no successor, and
    // those of earlier revisions are not compared again.
    if (current_ != nullptr && object_.paused &&
        (current_->unrecognizable || current_->always_at_odds_in != 0 ||
         current_ != LatestRevision(world, object_))) {
      current_ = nullptr;
    }
    // Nor are they while a restore holds, after reads that failed until the deadline.
    const bool unrecognized = ProgressingReasonOf(object_) == rollout::kTimedOut &&
                              ProgressingSubjectOf(object_).empty() &&
                              current_ != LatestRevision(world, object_);
    // In a pause, the condition may be about a canary that the template has left.
    const bool is_about_current =
        current_ != nullptr &&
        (said_.reason == "Aborted" ? ProgressingSubjectOf(object_) == current_->object.id.name
                                   : said_.revision == current_->revision());
    under_plan_ = is_about_current && !unrecognized;
  }

  void Check() {
    CheckStatus();
    if (route_ != nullptr && !MayHoldRoute()) CheckRoutesAreLeft(world_, object_.id.ns);
    if (!object_.paused && !yielding_) CheckRecoveryDidNoHarm();
    if (!yielding_) CheckPreparedForUndo();
    if (under_plan_ && !yielding_) return CheckPlan();
    Require(yielding_ || object_.paused || current_ == nullptr || !current_->account.IsHeldBack(),
            "a plan shows in the status");
    if (object_.paused) return CheckPaused();
    Require(yielding_ || CanaryReasonOf(object_).empty(),
            "the Canary condition ends with its plan");
    Require(!object_.annotations.Find(rollout::kRollbackTo), "a rollback request is answered");

    const bool timed_out = ProgressingReasonOf(object_) == rollout::kTimedOut;
    // Two apiserver versions may have given the template a second ReplicaSet, and the first may
    // then be restored as if it were another version.
    if (timed_out && world_.server.has_been_mixed() && last_good_ != nullptr &&
        last_good_ != current_ && last_good_->StandsFor(record_.meaning) &&
        HasEveryReplica(*last_good_)) {
      return;
    }
    if (timed_out && !yielding_ && object_.annotations.Find(rollout::kOnFailure) &&
        last_good_ != nullptr && !last_good_->StandsFor(record_.meaning)) {
      Require(object_.annotations.Get(rollout::kOnFailure) == "restore", "a failure is undone");
      return Require(HasEveryReplica(*last_good_), "restore ends on the last good revision");
    }
    Require(current_ != nullptr, "the template gets a ReplicaSet");
    if (current_ == nullptr) return;
    CheckRevisions();
    if (record_.meaning.fails() && object_.replicas > 0) return CheckStuck();
    CheckComplete();
  }

 private:
  void Require(bool holds, std::string_view rule) { journal_.Require(holds, rule, record_); }

  bool HasEveryReplica(const ReplicaSetRecord& record) const {
    return record.object.size == object_.replicas && total_size_ == object_.replicas;
  }

  bool MayHoldRoute() const {
    // The rival resizes nothing, so a yield leaves the route as it is.
    if (yielding_) return true;
    if (plan_ && !plan_->route.empty() && (under_plan_ || object_.paused) &&
        !said_.reason.empty() && said_.reason != "Aborted")
      return true;
    // A version that has not been released keeps its pods in a pause, under Recreate, and while
    // those of the others fail. The route then keeps its requests from growing.
    const auto has_pods = [](const ReplicaSetRecord* each) { return each->object.size > 0; };
    const auto fails = [](const ReplicaSetRecord* each) {
      return each->object.size > 0 && each->stored.fails();
    };
    return std::ranges::count_if(all_, has_pods) > 1 &&
           (object_.paused || object_.recreate || std::ranges::any_of(all_, fails));
  }

  void CheckStatus() {
    int32_t pods = 0;
    int32_t available = 0;
    for (const ReplicaSetRecord* each : all_) {
      pods += each->object.status.replicas;
      available += each->object.status.available;
    }
    const apps::DeploymentStatus& status = object_.status;
    Require(status.observed_generation == object_.generation, "the last generation is observed");
    Require(status.counts.replicas == pods && status.counts.available == available,
            "the status counts the pods");
    if (yielding_) return;
    const apps::Condition* stalled = FindCondition(status.conditions, rollout::kStalled);
    const bool bad_plan = plan_ && !plan_->CanBeFollowed() && !CanaryReasonOf(object_).empty();
    if (stalled != nullptr && stalled->reason == "InvalidPlan") {
      return Require(bad_plan || object_.paused, "only a plan that cannot be followed is invalid");
    }
    Require(
        !bad_plan || !under_plan_ || object_.paused || said_.reason == "Aborted" || said_.step == 0,
        "Stalled names a plan that cannot be followed");
    // Without data, nothing shows that an outage has ended.
    if (stalled != nullptr && stalled->reason == "StableBeyondLimit") {
      return Require(
          world_.has_had_outage && world_.metrics == Metrics::kMissing && available == pods,
          "only an outage is reported as one");
    }
    Require((stalled != nullptr) == (available < pods),
            "Stalled is present exactly while pods cannot start");
  }

  void CheckPreparedForUndo() {
    for (const ReplicaSetRecord* each : all_) {
      for (const std::string_view key : {rollout::kCanaryPlan, rollout::kOnFailure}) {
        Require(each->object.annotations.Find(key) == object_.annotations.Find(key),
                "an undo would keep the settings");
      }
    }
    Require(current_ == nullptr ||
                FieldOf(current_->object, rollout::kCanaryCommand, "outcome") != "pending",
            "a command is answered");
  }

  // The only version beside the canary that has replicas, and may have them. Null if there is none.
  const ReplicaSetRecord* Stable() const {
    const auto found = std::ranges::find_if(all_, [&](const ReplicaSetRecord* each) {
      return each != current_ && each->object.size > 0 && !each->account.IsHeldBack();
    });
    return found != all_.end() ? *found : nullptr;
  }

  void CheckPlan() {
    CheckRevisions();
    // No serving pod goes for the one pod with which a failing stable version shows its recovery.
    const bool keeps_one = said_.reason == "Aborted" && Stable() != nullptr &&
                           Stable()->stored.fails() && Stable()->object.size == 1;
    Require(total_size_ <= CeilingOf(object_) + (keeps_one ? 1 : 0) || object_.recreate,
            "a plan ends within the ceiling");
    Require(said_.reason == "Aborted" ? ProgressingReasonOf(object_) == rollout::kTimedOut
                                      : plan_.has_value(),
            "a plan shows in the status");
    if (object_.replicas == 0) return Require(total_size_ == 0, "a plan follows its replicas");

    const bool has_stable = std::ranges::any_of(all_, &ReplicaSetRecord::proven);
    const bool stands_still = object_.recreate && said_.reason != "Aborted";
    // A pause leaves the condition as it was, even if the last step has just been passed.
    const bool has_step =
        said_.step > 0 && !(object_.paused && current_ != nullptr && current_->account.finished);
    Require(!has_stable || Stable() != nullptr || !has_step || stands_still ||
                (plan_ && !plan_->route.empty()),
            "stable keeps a pod");
    if (StableMayBeDown(world_, object_)) return CheckWithoutStable();
    if (said_.reason == "Aborted") return CheckAborted(*Stable());
    if (object_.paused) return CheckPaused();

    Require(total_size_ >= object_.replicas, "a plan follows its replicas");
    const bool stepping = said_.step > 0;
    if (record_.meaning.fails() || (stepping && !plan_->CanBeFollowed())) {
      Require(!object_.deadline, "a stuck plan is aborted");
      if (!stepping || object_.recreate) return;
      return Require(
          object_.status.counts.available >= object_.replicas || total_size_ == CeilingOf(object_),
          "stable stands in for the pods that the canary lacks");
    }
    Require(stepping, "a healthy plan finishes");
    if (stepping) CheckGate(plan_->steps.at(said_.step - 1), *Stable());
  }

  void CheckGate(const PlanStep& step, const ReplicaSetRecord& stable) {
    const Metrics metrics = plan_->checks.empty() ? Metrics::kHealthy : world_.metrics;
    Require(metrics != Metrics::kCanaryFails, "a failed check aborts the plan");
    if (step.hold && metrics == Metrics::kMissing && !step.IsPreview()) {
      Require((!object_.deadline || world_.has_had_outage) && said_.reason == "AwaitingEvidence",
              "a step without evidence waits, until its deadline");
    } else {
      Require(!step.hold && said_.reason == "AwaitingPromotion",
              "a healthy plan rests only at a gate");
    }
    const Bounds bounds = BoundsOf(object_);
    const int32_t pods = step.CanaryPods(bounds, step.is_routed);
    if (step.is_routed) CheckShare(step.RoutedShare(bounds), stable);
    Require(current_->object.size == pods &&
                stable.object.size == step.StablePods(bounds, step.is_routed) &&
                total_size_ == pods + stable.object.size,
            "a gate has the sizes of its step");
  }

  void CheckShare(int32_t share, const ReplicaSetRecord& stable) {
    constexpr std::string_view kRule = "a gate has the share of its step";
    for (const HttpRouteRecord& route : world_.server.routes.rows) {
      if (route.object.id.ns != object_.id.ns || !plan_->Names(route.object.id.name)) continue;
      Require(ShareByPods(route.shares()) == 0 &&
                  ShareOf(route.shares(), TwinOf(current_->object)) == share,
              kRule);
      for (const traffic::Rule& rule : route.object.rules) {
        Require(rule.backends.front().service != kUsersService || rule.backends.size() > 1,
                "a rule that is added is shifted too");
      }
      Require(ServesTesters(route.object, object_, current_->object),
              "at a gate, testers reach the canary by each of its rules");
    }
    const traffic::Service& users =
        world_.server.services.Find(object_.id.ns, kUsersService)->object;
    const ReplicaSetRecord& alone = share == 0 ? stable : *current_;
    const bool is_pinned = share == 0 || !plan_->Names(kRouteName);
    Require(users.selector.Get(apps::kHashLabel) ==
                (is_pinned ? alone.object.labels.Get(apps::kHashLabel) : ""),
            kRule);
    for (const ReplicaSetRecord* side : {&stable, static_cast<const ReplicaSetRecord*>(current_)}) {
      const ServiceRecord* twin = world_.server.services.Find(object_.id.ns, TwinOf(side->object));
      Require(twin != nullptr && twin->object.settings == users.settings,
              "a version's Service follows the user's");
    }
  }

  // The plan may rest at any point then, but its user must have been told.
  void CheckWithoutStable() {
    const auto other_serves = [&](const auto* each) {
      return each != current_ && each->object.status.available > 0;
    };
    Require(said_.step == 0 || object_.paused || object_.recreate ||
                std::ranges::any_of(all_, other_serves) ||
                world_.warned_of_stable.contains(object_.id.uid.ToString()),
            "a stable version that is down gets a Warning");
  }

  void CheckAborted(const ReplicaSetRecord& stable) {
    Require(HasEveryReplica(stable), "an abort ends on the stable version");
    Require(object_.paused || stable.StandsFor(record_.meaning) ||
                object_.annotations.Get(rollout::kOnFailure) != "undo",
            "a failure is undone");
  }

  void CheckRecoveryDidNoHarm() {
    const std::optional<Recovery>& recovery = record_.recovery;
    if (!recovery) return;
    const auto target = std::ranges::find(all_, recovery->target,
                                          [](const auto* each) { return each->object.id.uid; });
    if (target == all_.end()) return;  // The user has taken it away.
    // Nobody can know that a good revision will fail only after the recovery has begun.
    const bool has_failed =
        (*target)->stored.fails() || ((*target)->seen_in_trouble && *target != last_good_);
    if (has_failed && !recovery->target_was_failing) return;
    Require(object_.status.counts.available >= std::min(recovery->available, object_.replicas),
            "a recovery never ends with fewer available pods than it began with");
  }

  void CheckPaused() {
    const std::string_view progressing = ProgressingReasonOf(object_);
    Require(!object_.deadline || progressing == rollout::kDeploymentPaused ||
                progressing == rollout::kTimedOut,
            "a pause shows in the status");
    if (all_.empty() || object_.recreate) return;
    // Without a stable version, no other may get the replicas.
    if (plan_ || !said_.reason.empty() ||
        std::ranges::any_of(all_, [](const auto* each) { return !each->visits.empty(); })) {
      if (std::ranges::none_of(all_, &ReplicaSetRecord::proven)) return;
    }
    Require(total_size_ >= object_.replicas && total_size_ <= CeilingOf(object_),
            "a paused Deployment follows its replicas");
  }

  void CheckRevisions() {
    Require(object_.annotations.Get(rollout::kRevision) == std::to_string(current_->revision()),
            "the Deployment shows its revision");
    for (const ReplicaSetRecord* each : all_) {
      Require(each == current_ || each->revision() < current_->revision(),
              "the present template has the highest revision");
    }
  }

  void CheckStuck() {
    Require(total_size_ >= object_.replicas, "a stuck rollout asks for all its replicas");
    // A finished rollout has no deadline, even if its pods fail later. Without on-failure, that
    // also goes for a rollout of no replicas that is scaled up.
    const bool only_scaled =
        ProgressingReasonOf(object_) == rollout::kNewReplicaSetAvailable &&
        HasEveryReplica(*current_) &&
        (current_->seen_serving || record_.completed == record_.meaning || !record_.always_guarded);
    Require(!object_.deadline || only_scaled || ProgressingReasonOf(object_) == rollout::kTimedOut,
            "a stuck rollout times out");
  }

  void CheckComplete() {
    Require(HasEveryReplica(*current_) && ShowsComplete(object_), "the rollout completes");
    Require(
        ProgressingReasonOf(object_) == (object_.deadline ? rollout::kNewReplicaSetAvailable : ""),
        "a complete rollout says so");
    const auto old = std::ranges::count_if(all_, [&](const auto* each) {
      return each != current_ && each != last_good_ &&
             each->object.id.name != PreviousGoodOf(object_);
    });
    // A template that has never had pods cannot be the next one's stable version.
    const int kept_as_stable = plan_ && object_.replicas == 0 ? 1 : 0;
    Require(old - kept_as_stable <= object_.history_limit.value_or(old),
            "the history is cut to its limit");
  }

  World& world_;
  Journal& journal_;
  const bool yielding_;
  const DeploymentRecord& record_;
  const apps::Deployment& object_;
  const std::optional<Plan> plan_;
  const HttpRouteRecord* const route_;
  const std::vector<ReplicaSetRecord*> all_;
  ReplicaSetRecord* current_ = nullptr;
  const Announcement said_ = AnnouncementOf(object_);
  bool under_plan_ = false;  // The Canary condition is about `current_`.
  const ReplicaSetRecord* last_good_ = nullptr;
  int64_t total_size_ = 0;
};

}  // namespace

bool StableMayBeDown(World& world, const apps::Deployment& deployment) {
  if (CanaryReasonOf(deployment).empty()) return false;
  const DeploymentRecord& record = *world.server.deployments.Find(deployment.id.uid);
  const ReplicaSetRecord* latest = LatestRevision(world, deployment);
  bool serves = false;
  for (const ReplicaSetRecord* each : world.server.ClaimedBy(deployment)) {
    const bool is_canary = each == latest && each->StandsFor(record.meaning);
    if (is_canary || each->object.size == 0 || each->account.IsHeldBack()) continue;
    if (each->stored.fails()) return true;
    serves =
        serves || (each->object.status.available > 0 && (each->proven || each->visits.empty()));
  }
  return !serves;
}

void CheckSettled(World& world, const std::function<bool(const std::string& ns)>& may_write_in) {
  for (const HttpRouteRecord& route : world.server.routes.rows) {
    if (LiveDeployment(world, route.object.id.ns) == nullptr)
      CheckRoutesAreLeft(world, route.object.id.ns);
  }
  for (const DeploymentRecord& deployment : world.server.deployments.rows) {
    const apps::Deployment& object = deployment.object;
    for (const ReplicaSetRecord& each : world.server.replica_sets.rows) {
      if (each.object.id.ns != object.id.ns) continue;
      world.journal.Require(
          object.selector.Matches(each.object.labels) == (each.object.owner == object.id.uid),
          "a Deployment owns what it selects", each);
    }
    SettledDeployment(world, deployment, !may_write_in(object.id.ns)).Check();
  }
}

}  // namespace deployment_controller::simulation
