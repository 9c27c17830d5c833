#include "test/simulation/histories/settled.h"

#include <algorithm>

#include "rollout/annotations.h"
#include "rollout/conditions.h"
#include "rollout/policy.h"

namespace deployment_controller::simulation {
namespace {

class SettledDeployment {
 public:
  SettledDeployment(World& world, const DeploymentRecord& record, bool yielding)
      : journal_(world.journal),
        yielding_(yielding),
        record_(record),
        object_(record.object),
        all_(world.server.ClaimedBy(object_)) {
    for (const ReplicaSetRecord* each : all_) {
      total_size_ += each->object.size;
      if (each->object.id.name == LastGoodOf(object_)) last_good_ = each;
      // Adoption can bring a second one for the same template. Only one keeps the latest revision.
      if (each->StandsFor(record.meaning) &&
          (current_ == nullptr || RevisionOf(each) > RevisionOf(current_))) {
        current_ = each;
      }
    }
  }

  void Check() {
    CheckStatus();
    if (!object_.paused && !yielding_) CheckRecoveryDidNoHarm();
    if (object_.paused) return CheckPaused();
    Require(!object_.annotations.Find(rollout::kRollbackTo), "a rollback request is answered");

    const bool timed_out = ProgressingReasonOf(object_) == rollout::kTimedOut;
    if (timed_out && !yielding_ && last_good_ != nullptr &&
        !last_good_->StandsFor(record_.meaning)) {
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
  static int64_t RevisionOf(const ReplicaSetRecord* record) {
    return rollout::RevisionOf(record->object).value_or(0);
  }

  void Require(bool holds, std::string_view rule) { journal_.Require(holds, rule, record_); }

  bool HasEveryReplica(const ReplicaSetRecord& record) const {
    return record.object.size == object_.replicas && total_size_ == object_.replicas;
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
    Require((FindCondition(status.conditions, rollout::kStalled) != nullptr) == (available < pods),
            "Stalled is present exactly while pods cannot start");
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
    Require(total_size_ >= object_.replicas && total_size_ <= CeilingOf(object_),
            "a paused Deployment follows its replicas");
  }

  void CheckRevisions() {
    Require(object_.annotations.Get(rollout::kRevision) == std::to_string(RevisionOf(current_)),
            "the Deployment shows its revision");
    for (const ReplicaSetRecord* each : all_) {
      Require(each == current_ || RevisionOf(each) < RevisionOf(current_),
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
    Require(old <= object_.history_limit.value_or(old), "the history is cut to its limit");
  }

  Journal& journal_;
  const bool yielding_;
  const DeploymentRecord& record_;
  const apps::Deployment& object_;
  const std::vector<ReplicaSetRecord*> all_;
  const ReplicaSetRecord* current_ = nullptr;
  const ReplicaSetRecord* last_good_ = nullptr;
  int64_t total_size_ = 0;
};

}  // namespace

void CheckSettled(World& world, const std::function<bool(const std::string& ns)>& may_write_in) {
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
