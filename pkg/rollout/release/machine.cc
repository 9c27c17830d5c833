#include "rollout/release/machine.h"

#include <algorithm>
#include <utility>
#include "kube/util/text.h"

namespace deployment_controller::rollout {
namespace {

std::string_view WhySkipped(Exemption exemption) {
  if (exemption == Exemption::kReleased) return "its template has been released before";
  if (exemption == Exemption::kNoStable) return "there is no stable revision";
  return "the Namespace's plan needs two versions at once, which the strategy does not allow";
}

class Machine {
 public:
  Machine(const CanaryRecord& record, const CanaryPlan& plan, const Observation& seen,
          kube::WallTime now)
      : plan_(plan), seen_(seen), now_(now), record_(record) {}

  Transition Run() && {
    if (record_.stage == Stage::kDone) WhenDone();
    if (record_.stage == Stage::kPending) WhenPending();
    if (seen_.good) End(Standing::kGood);
    JoinGroup();
    if (seen_.command) {
      Obey(*seen_.command);
    } else if (record_.IsUnderWay()) {
      WhenUnderWay();
    } else if (record_.stage == Stage::kAborted) {
      WhenAborted();
    }
    if (seen_.has_template && record_.stage != Stage::kPending && record_.stage != Stage::kDone) {
      NoteSurroundings();
    }
    return {std::move(record_), std::move(events_), reason_};
  }

 private:
  using Verb = CanaryCommand::Verb;
  using Verdict = CheckFindings::Verdict;

  void WhenDone() {
    if (seen_.serves) record_.standing = std::max(record_.standing, Standing::kServed);
    if (seen_.dropped) record_.standing = std::min(record_.standing, Standing::kReleased);
    // A stable version may turn up late: its first pods were starting, or it has been adopted.
    if (record_.lacked_stable && seen_.has_template && !seen_.stable.empty() && !seen_.good) {
      BeginFirstStep();
    }
  }

  void WhenPending() {
    const bool may_start = !seen_.stands_still || seen_.has_replicas;
    if (!seen_.has_template || seen_.exemption == Exemption::kNoPlan) return;
    if (seen_.exemption != Exemption::kReleased && !may_start) return;
    if (!seen_.exemption) return BeginFirstStep();

    record_ = record_.Afresh(Stage::kDone);
    record_.lacked_stable = seen_.exemption == Exemption::kNoStable;
    Announce("PlanSkipped",
             Subject() + " runs no steps, because " + std::string(WhySkipped(*seen_.exemption)));
  }

  void WhenUnderWay() {
    const bool finishing = record_.stage == Stage::kFinishing;
    if (finishing && seen_.complete) return End(Standing::kReleased);
    if (seen_.exemption == Exemption::kNoPlan) return finishing ? End(record_.standing) : Forget();
    if (!seen_.crash.empty() && !IsLastResort()) {
      return Abort(AbortCause::kCrashLoop, seen_.crash,
                   "a canary container keeps crashing, and stable does not");
    }
    if (!finishing && seen_.verdict == Verdict::kFailed && !IsLastResort()) {
      return Abort(AbortCause::kCheck, seen_.summary, "a check has failed");
    }
    if (seen_.test == apps::Job::State::kFailed && !IsLastResort())
      return Abort(AbortCause::kTest, seen_.test_finding, "its test has failed");

    if (GroupHasAborted() && seen_.KeepsPods() && !IsLastResort()) {
      Abort(AbortCause::kMember, "", "a member of its group was aborted", seen_.group.abort.origin);
      record_.round = seen_.group.abort.round;
      return;
    }
    const Stopwatch waited = record_.waited;
    if (seen_.test == apps::Job::State::kSucceeded) NoteTestPassed();
    if (!finishing && seen_.has_template && !plan_.empty()) FollowPlan();
    // A promotion is for the template that the sender saw.
    if (!seen_.has_template) record_.clearance = Clearance::kNone;
    if (record_.clearance >= Clearance::kPromoted && !seen_.stands_still &&
        (seen_.problem.empty() || record_.clearance == Clearance::kPromotedFully) &&
        PassWithGroup()) {
      return;
    }
    KeepTime();
    // A stopwatch that has just stopped or started afresh is no longer the one that was overdue.
    if (seen_.overdue && record_.waited == waited && !IsLastResort()) {
      Abort(AbortCause::kDeadline, WhatIsLacking(), "the progress deadline has passed");
    }
  }

  void NoteTestPassed() {
    record_.tested = std::chrono::floor<std::chrono::milliseconds>(record_.held.Elapsed(now_));
    if (record_.place.step == 1 && !record_.group.empty())
      record_.tested =
          std::max<std::chrono::milliseconds>(*record_.tested, kShortestFirstHoldInGroup);
    record_.waited = {};
  }

  // It is empty while pods are lacking, since the diagnosis tells why.
  std::string WhatIsLacking() const {
    if (record_.stage == Stage::kAwaiting) return seen_.summary;
    return record_.stage == Stage::kHolding ? seen_.test_finding : "";
  }

  void WhenAborted() {
    if (record_.cause != AbortCause::kMember || !seen_.group.origin_runs_again ||
        !seen_.has_template || plan_.empty())
      return;
    reason_ = "the member that was aborted is running its plan again";
    Announce("GroupRestarted", Subject() + " starts again, because " +
                                   kube::Printable(record_.origin, 300) +
                                   ", which it was aborted with, is running its plan again");
    StartAgain();
  }

  void Obey(Verb verb) {
    reason_ = "a command asks for it";
    Announce("CanaryCommand",
             "The command " + std::string(Describe(verb)) + " was given at " + record_.StepText() +
                 (seen_.user.empty() ? "" : " by " + kube::Printable(seen_.user, 256)));
    switch (verb) {
      case Verb::kAbort:
        return Abort(AbortCause::kCommand, "", reason_,
                     seen_.command_is_to_group ? "group/" + seen_.group.name : "");
      case Verb::kRetry:
        return plan_.empty() && seen_.problem.empty() ? Forget() : StartAgain();
      case Verb::kPromote:
      case Verb::kPromoteFully:
        record_.clearance =
            std::max(record_.clearance,
                     verb == Verb::kPromote ? Clearance::kPromoted : Clearance::kPromotedFully);
        PassWithGroup();
    }
  }

  void StartAgain() {
    record_.place = record_.place.StartedAgain();
    record_.group.clear();
    record_.round = 0;
    BeginStep(1);
  }

  void JoinGroup() {
    if (!record_.IsUnderWay() || record_.group == seen_.group.name) return;
    record_.group = seen_.group.name;
    record_.round = record_.group.empty() ? 0 : seen_.group.next_round;
  }

  bool GroupHasAborted() const {
    return record_.round > 0 && record_.round <= seen_.group.abort.round;
  }

  // Passes the steps that the record's clearance covers, as far as the other members have cleared
  // them too. Returns whether that was any. A member without replicas waits for nobody.
  bool PassWithGroup() {
    const int32_t own =
        record_.clearance == Clearance::kPromotedFully ? kAllSteps : record_.place.step;
    const int32_t last = seen_.replicas == 0 ? own : std::min(own, seen_.group.Cleared());
    if (last < record_.place.step || GroupHasAborted()) return false;
    BeginStep(last + 1);
    return true;
  }

  // After an edit of the plan, the step keeps its number or becomes the last. With a new size, it
  // begins again. But an edit that only moves it forward must not skip it.
  void FollowPlan() {
    record_.steps = static_cast<int32_t>(plan_.size());
    const auto is_recorded = [&](const CanaryStep& each) {
      return each.SizeText() == record_.size && each.HoldText() == record_.hold;
    };
    const bool stays = record_.place.step <= record_.steps && is_recorded(PresentStep());
    const auto number =
        static_cast<int32_t>(std::ranges::find_if(plan_, is_recorded) - plan_.begin()) + 1;
    const CanaryPlace place = record_.place;
    if (!stays && number <= record_.steps && number < record_.place.step)
      record_.place = record_.place.StartedAgain(number);
    if (record_.place.step > record_.steps)
      record_.place = record_.place.StartedAgain(record_.steps);
    if (record_.place != place) record_.tested.reset();
    if (PresentStep().SizeText() != record_.size) BeginStep(record_.place.step);
    if (PresentStep().HoldText() != record_.hold && record_.hold.starts_with(kJobHoldPrefix)) {
      record_.tested.reset();
      if (record_.stage == Stage::kHolding) record_.waited = {};
    }
    record_.hold = PresentStep().HoldText();
  }

  // Runs the right stopwatch, and passes the step if its hold is over.
  void KeepTime() {
    const bool has_step = record_.IsAtStep() && !plan_.empty() && seen_.problem.empty();
    const bool reached = !seen_.lacks_weights && (record_.HasReachedStep() || seen_.has_sizes);
    if (!has_step || !IsMoving() || !seen_.is_up || !reached) return Interrupt();

    // The time that pods need to start after a change of replicas is no sign of a bad canary.
    const bool rescaled =
        record_.stage == Stage::kInterrupted && record_.replicas != seen_.replicas;
    if (record_.stage == Stage::kApproaching || rescaled) record_.waited = {};
    record_.replicas = seen_.replicas;
    record_.held.Run(true, now_);
    CanaryStep step = PresentStep();
    step.hold = record_.HoldOf(step);
    Judge(step);
  }

  void Judge(const CanaryStep& step) {
    const Verdict verdict = seen_.verdict.value_or(Verdict::kPassed);
    if (verdict == Verdict::kOutageOver && record_.outage) {
      record_.held = {};
      record_.held.Run(true, now_);
    }
    record_.outage = seen_.verdict && verdict != Verdict::kOutageOver &&
                     (record_.outage || verdict == Verdict::kOutage);
    record_.outage_time.Run(record_.outage && step.hold, now_);

    const kube::Duration held = record_.held.Elapsed(now_);
    const bool overtime = step.hold && held >= *step.hold + kLastMeasurementTime;
    // A preview gets no requests that could be evidence.
    const bool is_preview = step.unit == CanaryStep::Unit::kPreview;
    // Evidence that was enough does not run out while the group is awaited.
    const bool needs_no_more = (overtime && is_preview) || record_.clearance == Clearance::kEarned;
    const bool passes =
        verdict == Verdict::kPassed || (verdict == Verdict::kUndecided && needs_no_more);
    if (record_.clearance < Clearance::kPromoted) {
      const bool earned = step.hold && held >= *step.hold && passes && !record_.outage;
      record_.clearance = earned ? Clearance::kEarned : Clearance::kNone;
    }
    if (record_.clearance != Clearance::kNone) {
      if (PassWithGroup()) return;
      record_.stage = Stage::kAwaiting;
      record_.waited = {};
      return;
    }

    // The deadline runs from the end of the hold, or while a Job runs. But an outage is not the
    // canary's fault.
    const bool tests = !step.hold && !step.IsManual();
    const Stage next = overtime || step.IsManual() ? Stage::kAwaiting : Stage::kHolding;
    if (next != record_.stage && record_.stage != Stage::kInterrupted) record_.waited = {};
    record_.stage = next;
    record_.waited.Run((overtime || tests) && !record_.outage && !IsLastResort(), now_);
  }

  void Interrupt() {
    // Interruptions add up toward the deadline, so that a canary whose pods keep failing meets it.
    // But a gate may stay closed for weeks, and a node drain now and then must not abort it.
    if (record_.held.since && !record_.waited.since && seen_.deadline &&
        now_ - *record_.held.since >= *seen_.deadline) {
      record_.waited = {};
    }
    if (record_.HasReachedStep()) {
      record_.stage = seen_.lacks_weights ? Stage::kApproaching : Stage::kInterrupted;
    }
    if (record_.clearance == Clearance::kEarned) record_.clearance = Clearance::kNone;
    if (record_.replicas != seen_.replicas) record_.replicas = 0;
    record_.held.Run(false, now_);
    record_.outage_time.Run(false, now_);
    record_.waited.Run(IsMoving() && !IsLastResort(), now_);
  }

  void BeginFirstStep() {
    record_.standing = Standing::kUntried;
    BeginStep(1);
  }

  // A number beyond the plan begins the ordinary rolling update.
  void BeginStep(int32_t number) {
    const int32_t steps = plan_.empty() ? record_.steps : static_cast<int32_t>(plan_.size());
    const CanaryRecord before = record_;
    record_ = record_.Afresh(number > steps ? Stage::kFinishing : Stage::kApproaching);
    record_.lenient = before.lenient;
    record_.group = before.group;
    record_.round = before.round;
    if (number <= steps && before.clearance == Clearance::kPromotedFully)
      record_.clearance = before.clearance;
    JoinGroup();
    record_.steps = steps;
    record_.place.step = std::min(number, steps);
    record_.waited.Run(IsMoving() && !IsLastResort(), now_);
    if (number > steps) {
      record_.standing = seen_.replicas == 0 ? Standing::kReleased : Standing::kServed;
      return Announce("CanaryFinishing", "All steps are passed, so the rollout is finishing");
    }
    if (plan_.empty()) return;
    record_.size = PresentStep().SizeText();
    record_.hold = PresentStep().HoldText();
    Announce("CanaryStep",
             Subject() + " begins " + record_.StepText() + ": " + PresentStep().ToString());
  }

  void Abort(AbortCause cause, const std::string& finding, std::string_view reason,
             const std::string& origin = "") {
    record_.Abort(cause, now_);
    record_.finding = finding;
    record_.origin = origin;
    reason_ = reason;
    // The status tells of the present template's abort, and sends the Warning with it.
    if (seen_.has_template) return;
    events_.push_back(
        {"CanaryAborted", record_.AbortText(seen_.name) + (finding.empty() ? "" : ' ' + finding)});
  }

  void End(Standing standing) {
    record_ = record_.Afresh(Stage::kDone);
    record_.standing = standing;
  }

  // The plan has been removed. One that is added later starts at step 1.
  void Forget() {
    if (record_.IsAtStep() && seen_.has_template) {
      events_.push_back({"PlanRemoved", "The canary plan was removed at " + record_.StepText() +
                                            ", so revision " +
                                            std::to_string(record_.place.revision) +
                                            " goes out with no further step."});
    }
    record_ = record_.Afresh(Stage::kPending);
    record_.place = record_.place.StartedAgain();
  }

  void NoteSurroundings() {
    record_.stable = seen_.stable;
    record_.stable_is_down = seen_.stable_is_down;
    record_.inherited = seen_.inherited;
    // A plan that has met its deadline for a problem would meet the same one after a retry.
    const bool held_up = record_.IsAtStep() || (record_.stage == Stage::kAborted &&
                                                record_.cause == AbortCause::kDeadline);
    record_.problem = held_up ? seen_.problem : "";
  }

  bool IsMoving() const { return seen_.has_template && !seen_.stands_still && seen_.replicas > 0; }

  // While stable is down, an abort would end the only pods that serve, or the only hope of some.
  bool IsLastResort() const {
    return seen_.stable_is_down && (seen_.serves || !seen_.has_replicas);
  }

  const CanaryStep& PresentStep() const {
    return plan_[static_cast<size_t>(record_.place.step) - 1];
  }

  std::string Subject() const { return "Revision " + std::to_string(record_.place.revision); }

  void Announce(const char* reason, std::string message) {
    events_.push_back({reason, std::move(message), /*warning=*/false, /*milestone=*/true});
  }

  const CanaryPlan& plan_;
  const Observation& seen_;
  const kube::WallTime now_;
  CanaryRecord record_;
  std::vector<Event> events_;
  std::string_view reason_ = Transition().reason;
};

}  // namespace

Transition Next(const CanaryRecord& record, const CanaryPlan& plan, const Observation& seen,
                kube::WallTime now) {
  return Machine(record, plan, seen, now).Run();
}

}  // namespace deployment_controller::rollout
