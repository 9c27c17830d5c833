#include "controller/pass.h"

#include "controller/conclusion.h"
#include "controller/pass_state.h"
#include "kube/util/text.h"
#include "rollout/planner.h"
#include "rollout/recovery.h"

namespace deployment_controller::controller {
namespace {

// Far more than a rollout needs between two changes of its pods.
constexpr int kMostBatches = 16;

// A long batch, such as the clean-up of a long history, lets other Deployments have their turn.
constexpr int kMostSteps = 50;

// Any other failure is shown like a refusal once it has lasted this long.
constexpr std::chrono::seconds kPassingFailure(2);

rollout::Refusal RefusalOf(const rollout::Action& action, const kube::Error& error) {
  const std::string cause = kube::Printable(error.message);
  if (const auto* create = std::get_if<rollout::Create>(&action)) {
    return {true,
            "Failed to create new replica set \"" + create->replica_set.name + "\": " + cause};
  }
  return {false, "Failed to " + rollout::Describe(action) + ": " + cause};
}

bool FailureStands(const Memory& memory, const apps::Deployment& deployment) {
  return memory.failure && memory.failure->generation == deployment.generation;
}

// Without those that the Deployment has outgrown.
rollout::Hints RecallHints(const Memory& memory, const apps::Deployment& deployment) {
  rollout::Hints hints = memory.hints;
  if (memory.judged_generation != deployment.status.observed_generation) {
    hints.judged_template.reset();
  }
  if (!FailureStands(memory, deployment)) hints.refusal.reset();
  return hints;
}

// Takes the steps of one plan after another, unless an earlier failure is still backing off.
class Stepper {
 public:
  explicit Stepper(PassState& pass)
      : pass_(pass),
        backing_off_(FailureStands(pass.memory, *pass.snapshot.deployment) &&
                     pass.clock.Steady() < pass.memory.failure->retry_at) {}

  // Returns whether the status is worth a look afterwards.
  bool Run() {
    const bool conclude = SettleDoubt() && Work();
    if (backing_off_) pass_.AgainIn(pass_.memory.failure->retry_at - pass_.clock.Steady());
    pass_.result.backed_off = backing_off_;
    return conclude;
  }

 private:
  bool SettleDoubt() {
    if (!pass_.memory.doubt) return true;
    if (backing_off_) return false;
    if (const kube::Result<void> read = pass_.executor.Settle(*pass_.memory.doubt); !read) {
      pass_.result.error = read.error().Wrap(rollout::Describe(pass_.memory.doubt->Read()));
      return false;
    }
    pass_.memory.doubt.reset();
    return true;
  }

  bool MayWriteStatus() const { return !backing_off_ || pass_.memory.failure->status_works; }

  // The refusal of one step must not hold up another, such as the restore that follows from it.
  bool MustBackOff(const rollout::Action& action) const {
    if (!backing_off_) return false;
    const Failure& failure = *pass_.memory.failure;
    return !failure.status_works || failure.step.empty() || failure.step == Describe(action);
  }

  bool Work() {
    int steps = 0;
    for (int batch = 0; batch < kMostBatches; ++batch) {
      const rollout::Plan plan = NextPlan();
      if (plan.replan_at) pass_.AgainIn(*plan.replan_at - pass_.clock.Wall());
      if (plan.steps.empty()) {
        pass_.snapshot.hints.refusal.reset();
        return MayWriteStatus();
      }
      // The whole batch waits: the next plan might undo half of one, again and again.
      for (const rollout::Step& step : plan.steps) {
        if (MustBackOff(step.action)) return MayWriteStatus();
      }
      for (const rollout::Step& step : plan.steps) {
        if (pass_.mode == Mode::kShadow && rollout::IsWrite(step.action)) {
          pass_.result.undone_work = rollout::Describe(step.action);
          return true;
        }
        if (++steps > kMostSteps) {
          pass_.AgainIn(kube::Duration::zero());
          return true;
        }
        pass_.listener.on_step(pass_.snapshot.deployment->id, step);
        if (const kube::Result<void> done = pass_.executor.Take(step.action); !done) {
          return Failed(step.action, done.error());
        }
      }
    }
    // A plan that never runs dry, as when admission undoes our work, must back off like a failure.
    pass_.result.error =
        kube::Error{kube::ErrorCode::kUnavailable, "the plan did not come to an end"};
    return true;
  }

  rollout::Plan NextPlan() {
    const rollout::Rollout rollout = pass_.View();
    if (pass_.mode == Mode::kObserve) return rollout::PlanAsObserver(rollout);
    rollout::Plan plan = rollout::PlanNext(rollout, pass_.clock.Wall());
    if (pass_.mode != Mode::kManage) return plan;

    const apps::ReplicaSet* restored = rollout::RestoreTarget(rollout);
    if (restored != nullptr && !pass_.memory.restoring &&
        (restored->size != rollout.desired || !rollout.ActiveExcept(restored).empty())) {
      pass_.result.began_restore = true;
      pass_.Announce({"Restoring",
                      "Restoring replica set " + restored->id.name +
                          ", since the rollout passed its progress deadline",
                      /*warning=*/false});
    }
    pass_.memory.restoring = restored != nullptr;
    return plan;
  }

  // Returns whether the status should show the failure, or at least the new generation.
  bool Failed(const rollout::Action& action, const kube::Error& error) {
    if (error.cause == "NamespaceTerminating" || error.code == kube::ErrorCode::kCancelled)
      return false;
    pass_.result.failed_step = rollout::Describe(action);
    pass_.result.error = error.Wrap(pass_.result.failed_step);
    const apps::Deployment& deployment = *pass_.snapshot.deployment;
    if (error.code == kube::ErrorCode::kConflict) {
      // What an orphan's status does wakes nobody.
      if (std::holds_alternative<rollout::Adopt>(action)) pass_.AgainIn(kube::Duration::zero());
      return pass_.snapshot.facts.created ||
             deployment.status.observed_generation < deployment.generation;
    }
    const bool lasting = pass_.memory.failure &&
                         pass_.clock.Steady() - pass_.memory.failure->since >= kPassingFailure;
    if (!IsOutrightRefusal(error) && !lasting) return false;

    std::optional<rollout::Refusal>& known = pass_.snapshot.hints.refusal;
    const rollout::Refusal refusal = RefusalOf(action, error);
    if (refusal.create && !(known && known->create)) {
      pass_.Announce({"ReplicaSetCreateError", refusal.message});
    }
    known = refusal;
    return true;
  }

  PassState& pass_;
  const bool backing_off_;
};

}  // namespace

PassResult RunPass(Cluster& cluster, const kube::Clock& clock, const Listener& listener, Mode mode,
                   bool yielding, rollout::Snapshot snapshot, Memory& memory) {
  snapshot.hints = RecallHints(memory, *snapshot.deployment);
  PassState pass{
      cluster, clock, listener, yielding ? Mode::kShadow : mode, yielding, std::move(snapshot),
      memory};
  if (Stepper(pass).Run()) Conclude(pass);
  memory.hints = std::move(pass.snapshot.hints);
  pass.result.effects = std::move(pass.executor.effects());
  return std::move(pass.result);
}

bool IsOutrightRefusal(const kube::Error& error) {
  return error.code == kube::ErrorCode::kInvalid || error.code == kube::ErrorCode::kForbidden ||
         error.code == kube::ErrorCode::kNotFound;
}

}  // namespace deployment_controller::controller
