#include "rollout/progress.h"

#include <algorithm>

#include "rollout/completion.h"
#include "rollout/conditions.h"
#include "rollout/good_revisions.h"
#include "rollout/progress_record.h"
#include "rollout/stored_progress.h"
#include "rollout/stored_sentences.h"

namespace deployment_controller::rollout {
namespace {

class Progressing {
 public:
  Progressing(const Rollout& rollout, apps::Timestamp now, apps::DeploymentStatus& status)
      : rollout_(rollout),
        facts_(rollout.snapshot.facts),
        record_(RecordOfPresentTemplate(rollout)),
        now_(now),
        status_(status) {}

  std::optional<apps::Timestamp> Update(const Goal& goal) {
    const apps::Deployment& deployment = rollout_.deployment;
    const bool resumed =
        !deployment.deleting && !deployment.paused && Reason() == kDeploymentPaused;
    if (resumed) Set(kDeploymentResumed);
    if (deployment.paused && !deployment.deleting && Reason() != kTimedOut) Set(kDeploymentPaused);
    if (facts_.created_current && !resumed) Set(kNewReplicaSetCreated);
    if (rollout_.current != nullptr && Reason().empty()) Set(kFoundNewReplicaSet);
    if (deployment.paused || deployment.deleting) return std::nullopt;

    // The replicas that a restore brings back are no progress of the failed template.
    if (goal.restoring) return std::nullopt;

    if (CreateFailed()) {
      if (IsAboutEarlierTemplate()) Renew(kReplicaSetCreateError);
      if (Reason() != kTimedOut) Set(kReplicaSetCreateError);
      return CheckDeadline();
    }
    const bool complete = IsComplete(deployment, status_);
    if (IsAboutEarlierTemplate()) Renew(complete ? kNewReplicaSetAvailable : ReasonUnderWay());
    if (!complete && (ScalesUntriedTemplate() || SuccessIsAnothers())) Renew(kReplicaSetUpdated);

    // After a finished rollout, scaling and lost pods have no deadline.
    if (Reason() == kNewReplicaSetAvailable && status_.counts.replicas == status_.counts.updated) {
      return std::nullopt;
    }
    if (complete) {
      Set(kNewReplicaSetAvailable);
    } else if (MadeProgress() || ResultIsOutdated()) {
      Renew(kReplicaSetUpdated);
    }
    return CheckDeadline();
  }

 private:
  const apps::Condition* Find() const { return FindCondition(status_.conditions, kProgressing); }
  std::string_view Reason() const {
    return Find() != nullptr ? Find()->reason : std::string_view();
  }
  void Set(std::string_view reason) { SetCondition(status_.conditions, Make(reason)); }
  void Renew(std::string_view reason) { RenewCondition(status_.conditions, Make(reason)); }

  apps::Condition Make(std::string_view reason) const {
    const bool exists = rollout_.current != nullptr;
    const std::string name =
        '"' + (exists ? rollout_.current->id : rollout_.deployment.id).name + '"';
    const std::string subject = (exists ? "ReplicaSet " : "Deployment ") + name;
    const auto with = [&](std::string_view status, std::string message) {
      return MakeCondition(kProgressing, status, reason, std::move(message), now_);
    };
    if (reason == kDeploymentPaused) return with("Unknown", "Deployment is paused");
    if (reason == kDeploymentResumed) return with("Unknown", "Deployment is resumed");
    if (reason == kNewReplicaSetCreated) return with("True", "Created new replica set " + name);
    if (reason == kFoundNewReplicaSet) return with("True", "Found new replica set " + name);
    if (reason == kReplicaSetUpdated) return with("True", subject + " is progressing.");
    if (reason == kTimedOut) return with("False", subject + " has timed out progressing.");
    if (reason == kReplicaSetCreateError) {
      return with("False", rollout_.snapshot.hints.failed_write->message);
    }
    return with("True", subject + " has successfully progressed.");
  }

  bool CreateFailed() const {
    const std::optional<FailedWrite>& failed = rollout_.snapshot.hints.failed_write;
    return rollout_.current == nullptr && failed && failed->create;
  }

  // Another controller may have observed the new template and left the condition as it was. We must
  // not store it again, because our own status would then vouch for the ReplicaSet that it names.
  bool IsAboutEarlierTemplate() const {
    return TemplateChanged(rollout_) || (rollout_.current == nullptr && Find() != nullptr &&
                                         rollout_.Claimed(NamedReplicaSet(*Find())) != nullptr);
  }

  std::string_view ReasonUnderWay() const {
    if (rollout_.current == nullptr) return kReplicaSetUpdated;
    if (Reason() == kNewReplicaSetCreated) return kNewReplicaSetCreated;
    return Reason() == kFoundNewReplicaSet ? kFoundNewReplicaSet : kReplicaSetUpdated;
  }

  // A template that was released at 0 replicas has its real rollout when it is first scaled up. So
  // does a template whose ReplicaSet the stored success does not name.
  bool ScalesUntriedTemplate() const {
    if (rollout_.policy.on_failure == OnFailure::kNothing || Reason() != kNewReplicaSetAvailable ||
        GoodRevisionsOf(rollout_).last == rollout_.current) {
      return false;
    }
    return rollout_.deployment.status.counts.replicas == 0 ||
           (record_ != nullptr && record_->released_at_zero) ||
           rollout_.Claimed(NamedReplicaSet(*Find())) != rollout_.current;
  }

  // Another controller may have left the previous template's success in place. But the built-in
  // controller's message may also name an earlier ReplicaSet long after a rollout has finished, so
  // this counts only while that ReplicaSet has pods.
  bool SuccessIsAnothers() const {
    if (Reason() != kNewReplicaSetAvailable) return false;
    const apps::ReplicaSet* named = rollout_.Claimed(NamedReplicaSet(*Find()));
    return named != nullptr && named != rollout_.current && named->status.replicas > 0;
  }

  bool MadeProgress() const {
    return record_ != nullptr ? record_->unreported
                              : CountsImproved(rollout_.deployment, status_.counts);
  }

  // A success is outdated if older revisions have replicas again. A timeout is outdated if it is an
  // earlier template's, which the built-in controller may have left. Neither has a running clock.
  bool ResultIsOutdated() const {
    if (Reason() == kTimedOut) return !StoredTimeoutIsCurrent(rollout_);
    return Reason() == kNewReplicaSetAvailable && !rollout_.ActiveExcept(rollout_.current).empty();
  }

  // Where new pods wait for old ones, the deadline runs only from the end of the old pods' grace
  // period. However long an orderly drain takes, it is no failure.
  apps::Timestamp ClockStart() const {
    const ClockJump& step = rollout_.snapshot.hints.clock_jump;
    apps::Timestamp renewed = Find()->updated;
    if (renewed == step.renewed) renewed += step.by;
    if (record_ == nullptr) return std::max(renewed, EndOfDrain(rollout_));
    return std::max(renewed, record_->drain_ends) - record_->used_up;
  }

  std::optional<apps::Timestamp> CheckDeadline() {
    if (Reason().empty() || Reason() == kNewReplicaSetAvailable || Reason() == kTimedOut) {
      return std::nullopt;
    }
    // Stored times are cut to whole seconds. One more makes sure that the full time was given.
    const auto allowed = *rollout_.deployment.deadline + std::chrono::seconds(1);
    // When the old pods end, the clock falls back to its last renewal, which after a long drain is
    // long ago. So starting the new pods renews it, unless half of the time is still left.
    if (record_ == nullptr && facts_.grew &&
        WaitsForOldPods(rollout_.deployment, rollout_.policy) &&
        now_ >= ClockStart() + allowed / 2) {
      Renew(kReplicaSetUpdated);
    }
    if (now_ < ClockStart() + allowed) return ClockStart() + allowed;
    Set(kTimedOut);
    return std::nullopt;
  }

  const Rollout& rollout_;
  const PassFacts& facts_;
  // Set under on-failure, where a count must beat its best value so far to renew the deadline.
  const ProgressRecord* const record_;
  const apps::Timestamp now_;
  apps::DeploymentStatus& status_;
};

}  // namespace

std::optional<apps::Timestamp> UpdateProgressing(const Rollout& rollout, const Goal& goal,
                                                 apps::Timestamp now,
                                                 apps::DeploymentStatus& status) {
  if (rollout.deployment.deadline) return Progressing(rollout, now, status).Update(goal);
  if (!rollout.deployment.paused && !rollout.deployment.deleting) {
    RemoveCondition(status.conditions, kProgressing);
  }
  return std::nullopt;
}

}  // namespace deployment_controller::rollout
