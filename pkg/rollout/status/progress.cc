#include "rollout/status/progress.h"

#include <algorithm>

#include "rollout/records/conditions.h"
#include "rollout/records/stored_sentences.h"
#include "rollout/revisions/completion.h"
#include "rollout/revisions/good_revisions.h"
#include "rollout/revisions/stored_progress.h"
#include "rollout/status/progress_record.h"

namespace deployment_controller::rollout {
namespace {

// When `progressing` was last renewed, by the wall clock as it goes now.
apps::Timestamp LastRenewal(const Rollout& rollout, const apps::Condition& progressing) {
  const ClockJump& jump = rollout.snapshot.hints.clock_jump;
  return progressing.updated +
         (progressing.updated == jump.renewed ? jump.by : std::chrono::seconds(0));
}

// Under a plan, two things must hold. The step has waited for pods for the whole deadline, which
// its record tells. And there has been no progress for as long, which `progressing` tells.
std::optional<apps::Timestamp> CanaryDeadline(const Rollout& rollout, const CanaryRecord& record,
                                              const apps::Condition& progressing) {
  const std::optional<std::chrono::seconds>& deadline = rollout.deployment.deadline;
  const std::optional<kube::WallTime> waited =
      deadline ? record.waited.Reaches(*deadline) : std::nullopt;
  if (!waited) return std::nullopt;
  // Before a step's hold, the route may have to drain four times: after taking an earlier canary
  // out, after adding our Services, after giving stable's all requests, and after the step's share.
  const bool drains = rollout.policy.route && record.stage != Stage::kAwaiting;
  const auto extra = std::chrono::ceil<std::chrono::seconds>(
      drains ? 4 * rollout.snapshot.route_drain_time : kube::Duration());
  const apps::Timestamp by_record = std::chrono::ceil<std::chrono::seconds>(*waited) + extra;
  if (progressing.reason == kTimedOut) return by_record;
  apps::Timestamp start = LastRenewal(rollout, progressing);
  if (const ProgressRecord* progress = RecordOfPresentTemplate(rollout)) {
    start = std::max(start, progress->drain_ends) - progress->used_up;
  }
  return std::max(by_record, start + *deadline + extra + std::chrono::seconds(1));
}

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
    if (PlanHasEnded(rollout_) && !deployment.deleting) {
      const bool complete = IsComplete(deployment, status_);
      Renew(deployment.paused ? kDeploymentPaused
            : complete        ? kNewReplicaSetAvailable
                              : kReplicaSetUpdated);
    }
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
    const bool complete = IsComplete(deployment, status_) && !rollout_.canary.HoldsBack();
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

  // The condition follows the plan's record. It never reports a success, even at 0 replicas.
  std::optional<apps::Timestamp> UpdateUnderPlan(const CanaryRecord& record) {
    const apps::Deployment& deployment = rollout_.deployment;
    const bool about_canary = Find() != nullptr && !TemplateChanged(rollout_) &&
                              NamedReplicaSet(*Find()) == rollout_.current->id.name;
    if (record.stage == Stage::kAborted) {
      if (Reason() != kTimedOut || !about_canary) Renew(kTimedOut);
      return std::nullopt;
    }
    if (!deployment.deadline) {
      RemoveCondition(status_.conditions, kProgressing);
      return std::nullopt;
    }
    if (deployment.paused) {
      Set(kDeploymentPaused);
      return std::nullopt;
    }
    // The planner aborts at the deadline. If that write is refused, clients must still hear of it.
    if (rollout_.snapshot.hints.failed_write && about_canary &&
        CanaryMissedDeadline(rollout_, record, now_)) {
      Set(kTimedOut);
      return std::nullopt;
    }
    const bool under_way = Reason() == kNewReplicaSetCreated || Reason() == kReplicaSetUpdated;
    if (facts_.created_current) {
      Renew(kNewReplicaSetCreated);
    } else if (!under_way || !about_canary || MadeProgress()) {
      Renew(kReplicaSetUpdated);
    }
    const std::optional<apps::Timestamp> deadline = CanaryDeadline(rollout_, record, *Find());
    if (!deadline) return std::nullopt;
    return std::max(*deadline, now_ + std::chrono::seconds(1));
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
    if (!rollout_.Guarded() || Reason() != kNewReplicaSetAvailable ||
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
    const apps::Timestamp renewed = LastRenewal(rollout_, *Find());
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
  // Set for a guarded rollout, where a count must beat its best value so far to renew the deadline.
  const ProgressRecord* const record_;
  const apps::Timestamp now_;
  apps::DeploymentStatus& status_;
};

}  // namespace

std::optional<apps::Timestamp> UpdateProgressing(const Rollout& rollout, const Goal& goal,
                                                 apps::Timestamp now,
                                                 apps::DeploymentStatus& status) {
  const Canary& canary = rollout.canary;
  const bool has_begun = canary.Applies() && canary.stage() != Stage::kPending;
  if (has_begun && canary.record && rollout.current != nullptr && !rollout.deployment.deleting) {
    return Progressing(rollout, now, status).UpdateUnderPlan(*canary.record);
  }
  if (rollout.deployment.deadline) return Progressing(rollout, now, status).Update(goal);
  // Kubernetes leaves the condition alone in a pause. But beside a version that is held back, an
  // earlier success would read as that version's.
  if ((!rollout.deployment.paused || canary.HoldsBack()) && !rollout.deployment.deleting) {
    RemoveCondition(status.conditions, kProgressing);
  }
  return std::nullopt;
}

bool CanaryMissedDeadline(const Rollout& rollout, const CanaryRecord& record, apps::Timestamp now) {
  const apps::Condition* progressing = StoredProgressing(rollout.deployment);
  if (progressing == nullptr) return false;
  // A resume and progress restart the deadline, although the status does not show them yet.
  const ProgressRecord* progress = RecordOfPresentTemplate(rollout);
  const bool renewal_due =
      progressing->reason == kDeploymentPaused || (progress != nullptr && progress->unreported);
  const std::optional<apps::Timestamp> deadline = CanaryDeadline(rollout, record, *progressing);
  return !renewal_due && deadline && now >= *deadline;
}

}  // namespace deployment_controller::rollout
