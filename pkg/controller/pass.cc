#include "controller/pass.h"

#include <glog/logging.h>

#include <algorithm>

#include "controller/stall.h"
#include "kube/util/text.h"
#include "rollout/planner.h"
#include "rollout/recovery.h"
#include "rollout/status.h"
#include "rollout/verdict.h"

namespace kube::controller {
namespace {

// Far more than a rollout needs between two changes of its pods.
constexpr int kMostBatches = 16;

// A long batch, such as the clean-up of a long history, lets other Deployments have their turn.
constexpr int kMostSteps = 50;

// A status that only moves counts is written at most this often.
constexpr std::chrono::seconds kStatusWindow(1);

// Any other failure is shown like a refusal once it has lasted this long.
constexpr std::chrono::seconds kPassingFailure(2);

rollout::Refusal RefusalOf(const rollout::Action& action, const Error& error) {
  const std::string cause = Printable(error.message);
  if (const auto* create = std::get_if<rollout::Create>(&action)) {
    return {true,
            "Failed to create new replica set \"" + create->replica_set.name + "\": " + cause};
  }
  return {false, "Failed to " + rollout::Describe(action) + ": " + cause};
}

class Pass {
 public:
  Pass(Cluster& cluster, const Clock& clock, Mode mode, bool yielding, rollout::Snapshot snapshot,
       Memory& memory)
      : clock_(clock),
        mode_(yielding ? Mode::kShadow : mode),
        yielding_(yielding),
        snapshot_(std::move(snapshot)),
        memory_(memory),
        executor_(cluster, clock, snapshot_) {
    const apps::Deployment& deployment = *snapshot_.deployment;
    snapshot_.hints = memory.hints;
    if (memory.judged_generation != deployment.status.observed_generation) {
      snapshot_.hints.judged_template.reset();
    }
    if (!memory.failure || memory.failure->generation != deployment.generation) {
      snapshot_.hints.refusal.reset();
    } else {
      backing_off_ = clock.Steady() < memory.failure->retry_at;
    }
  }

  PassResult Run() && {
    if (SettleDoubt() && Work()) Conclude();
    if (backing_off_) AgainIn(memory_.failure->retry_at - clock_.Steady());
    result_.backed_off = backing_off_;
    memory_.hints = std::move(snapshot_.hints);
    result_.effects = std::move(executor_.effects());
    return std::move(result_);
  }

 private:
  void AgainIn(Duration delay) { result_.again = std::min(result_.again.value_or(delay), delay); }

  void AgainAt(std::optional<apps::Timestamp> moment) {
    if (!moment) return;
    // In seconds first, since a far moment overflows nanoseconds.
    const WallTime now = clock_.Wall();
    const auto whole =
        std::min<std::chrono::seconds>(*moment - api::ToTimestamp(now), std::chrono::hours(24));
    AgainIn(whole - (now - api::ToTimestamp(now)));
  }

  void Announce(rollout::Notice notice) { executor_.effects().events.push_back(std::move(notice)); }

  bool SettleDoubt() {
    if (!memory_.doubt) return true;
    if (backing_off_) return false;
    if (const Result<void> read = executor_.Take(memory_.doubt->read); !read) {
      result_.error = read.error().Wrap(rollout::Describe(memory_.doubt->read));
      return false;
    }
    memory_.doubt.reset();
    return true;
  }

  bool MayWriteStatus() const { return !backing_off_ || memory_.failure->status_works; }

  // The refusal of one step must not hold up another, such as the restore that follows from it.
  bool MustBackOff(const rollout::Action& action) const {
    if (!backing_off_) return false;
    const Failure& failure = *memory_.failure;
    return !failure.status_works || failure.step.empty() || failure.step == Describe(action);
  }

  // Returns whether the status is worth a look afterwards.
  bool Work() {
    int steps = 0;
    for (int batch = 0; batch < kMostBatches; ++batch) {
      const rollout::Plan plan = NextPlan();
      if (plan.replan_at) AgainIn(*plan.replan_at - clock_.Wall());
      if (plan.steps.empty()) {
        snapshot_.hints.refusal.reset();
        return MayWriteStatus();
      }
      // The whole batch waits: the next plan might undo half of one, again and again.
      for (const rollout::Step& step : plan.steps) {
        if (MustBackOff(step.action)) return MayWriteStatus();
      }
      for (const rollout::Step& step : plan.steps) {
        if (mode_ == Mode::kShadow && rollout::IsWrite(step.action)) {
          result_.undone_work = rollout::Describe(step.action);
          return true;
        }
        if (++steps > kMostSteps) {
          AgainIn(Duration::zero());
          return true;
        }
        VLOG(2) << Printable(snapshot_.deployment->id.Key()) << ": "
                << Printable(rollout::Describe(step.action)) << ", because " << step.reason;
        if (const Result<void> done = executor_.Take(step.action); !done) {
          return Failed(step.action, done.error());
        }
      }
    }
    // A plan that never runs dry, as when admission undoes our work, must back off like a failure.
    result_.error = Error{ErrorCode::kUnavailable, "the plan did not come to an end"};
    return true;
  }

  rollout::Rollout View() const {
    rollout::Rollout rollout(snapshot_);
    // The other controller knows nothing of our annotations, so what they ask is not its work.
    if (yielding_) rollout.policy = {};
    return rollout;
  }

  rollout::Plan NextPlan() {
    const rollout::Rollout rollout = View();
    if (mode_ == Mode::kObserve) return rollout::PlanAsObserver(rollout);
    rollout::Plan plan = rollout::PlanNext(rollout, clock_.Wall());
    if (mode_ != Mode::kManage) return plan;

    const apps::ReplicaSet* restored = rollout::RestoreTarget(rollout);
    if (restored != nullptr && !memory_.restoring &&
        (restored->size != rollout.desired || !rollout.ActiveExcept(restored).empty())) {
      result_.began_restore = true;
      Announce({"Restoring",
                "Restoring replica set " + restored->id.name +
                    ", since the rollout passed its progress deadline",
                /*warning=*/false});
    }
    memory_.restoring = restored != nullptr;
    return plan;
  }

  // Returns whether the status should show the failure, or at least the new generation.
  bool Failed(const rollout::Action& action, const Error& error) {
    if (error.cause == "NamespaceTerminating" || error.code == ErrorCode::kCancelled) return false;
    result_.failed_step = rollout::Describe(action);
    result_.error = error.Wrap(result_.failed_step);
    const apps::Deployment& deployment = *snapshot_.deployment;
    if (error.code == ErrorCode::kConflict) {
      // What an orphan's status does wakes nobody.
      if (std::holds_alternative<rollout::Adopt>(action)) AgainIn(Duration::zero());
      return snapshot_.facts.created ||
             deployment.status.observed_generation < deployment.generation;
    }
    const bool lasting =
        memory_.failure && clock_.Steady() - memory_.failure->since >= kPassingFailure;
    if (!IsOutrightRefusal(error) && !lasting) return false;

    std::optional<rollout::Refusal>& known = snapshot_.hints.refusal;
    const rollout::Refusal refusal = RefusalOf(action, error);
    if (refusal.create && !(known && known->create)) {
      Announce({"ReplicaSetCreateError", refusal.message});
    }
    known = refusal;
    return true;
  }

  void Conclude() {
    result_.status_works = true;
    const rollout::Rollout rollout = View();
    SendNewWarnings(rollout);
    if (rollout::Undecodable(snapshot_)) return;

    const apps::Timestamp now = api::ToTimestamp(clock_.Wall());
    rollout::StatusUpdate update = mode_ == Mode::kObserve
                                       ? rollout::StatusUpdate{rollout.deployment.status}
                                       : rollout::ComputeStatus(rollout, now);
    const diagnosis::Diagnosis diagnosis = DiagnoseRollout(rollout, now, memory_.stall.get());
    result_.stall_reason = diagnosis.stall ? diagnosis.stall->reason : "";
    AgainAt(update.recheck_at);
    AgainAt(diagnosis.recheck_at);
    memory_.stall =
        diagnosis.stall ? std::make_unique<diagnosis::Stall>(*diagnosis.stall) : nullptr;
    const apps::ReplicaSet* good =
        rollout::CurrentIsGood(rollout) ? rollout.current : rollout::LastGood(rollout);
    if (good != nullptr) snapshot_.hints.last_good = good->id.uid;

    if (mode_ != Mode::kShadow) {
      RecordStall(diagnosis.stall, now, update.status.conditions);
      rollout::RecordLastGood(rollout, now, update.status.conditions);
      const std::optional<diagnosis::Stall> before = StoredStall(rollout.deployment);
      if (!Publish(update)) return;
      if (diagnosis.stall && (!before || before->reason != diagnosis.stall->reason)) {
        Announce({diagnosis.stall->reason, diagnosis.stall->message});
      }
    } else if (result_.undone_work.empty() &&
               CompareWithStored(update, rollout.deployment) != rollout::StatusChange::kNone) {
      result_.undone_work = "update the status";
    }
    RememberVerdict();
  }

  // Replaces the snapshot's Deployment. Returns false if the write failed.
  bool Publish(const rollout::StatusUpdate& update) {
    const rollout::StatusChange change = CompareWithStored(update, *snapshot_.deployment);
    if (change == rollout::StatusChange::kNone) return true;
    const Duration early = memory_.status_written + kStatusWindow - clock_.Steady();
    if (change == rollout::StatusChange::kCountsOnly && early > Duration::zero()) {
      AgainIn(early);
      return true;
    }
    const Result<void> written = executor_.WriteStatus(update);
    if (written) {
      memory_.status_written = clock_.Steady();
      return true;
    }
    const Error& error = written.error();
    if (error.code == ErrorCode::kCancelled) return false;
    result_.status_works = error.code == ErrorCode::kConflict;
    if (IsOutrightRefusal(error) && !(memory_.failure && !memory_.failure->status_works)) {
      Announce({"WriteRefused", "Failed to update the status: " + Printable(error.message)});
    }
    if (!result_.error || result_.error->code == ErrorCode::kConflict) {
      result_.error = error.Wrap("update the status");
    }
    return false;
  }

  // While paused, the verdict goes on speaking of the template from before.
  void RememberVerdict() {
    const apps::Deployment& deployment = *snapshot_.deployment;
    if (deployment.status.observed_generation < deployment.generation) return;
    if (!deployment.paused) snapshot_.hints.judged_template = deployment.digest;
    memory_.judged_generation = deployment.status.observed_generation;
  }

  void SendNewWarnings(const rollout::Rollout& rollout) {
    if (mode_ == Mode::kShadow) return;
    std::vector<rollout::Notice> standing = rollout::StandingWarnings(rollout);
    if (mode_ == Mode::kObserve && (rollout.policy.count_terminating_pods ||
                                    rollout.policy.on_failure == rollout::OnFailure::kRestore)) {
      standing.push_back({"AnnotationIgnored",
                          "on-failure: restore and pod-replacement-policy take effect only when "
                          "deployment-controller runs with --mode=manage."});
    }
    for (const rollout::Notice& notice : standing) {
      if (std::count(memory_.warned.begin(), memory_.warned.end(), notice) == 0) Announce(notice);
    }
    memory_.warned = std::move(standing);
  }

  const Clock& clock_;
  const Mode mode_;
  const bool yielding_;
  rollout::Snapshot snapshot_;
  Memory& memory_;
  Executor executor_;
  bool backing_off_ = false;
  PassResult result_;
};

}  // namespace

PassResult RunPass(Cluster& cluster, const Clock& clock, Mode mode, bool yielding,
                   rollout::Snapshot snapshot, Memory& memory) {
  return Pass(cluster, clock, mode, yielding, std::move(snapshot), memory).Run();
}

bool IsOutrightRefusal(const Error& error) {
  return error.code == ErrorCode::kInvalid || error.code == ErrorCode::kForbidden ||
         error.code == ErrorCode::kNotFound;
}

}  // namespace kube::controller
