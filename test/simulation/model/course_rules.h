#pragma once

#include "test/simulation/model/pass_view.h"
#include "test/simulation/model/world.h"

namespace deployment_controller::simulation {

// The referee's rules for the course of a plan: whether it applies, when a step may be passed, and
// what a command may do. It keeps an account of its own for each canary, and holds every record
// that the controller stores against that account.
class CourseRules {
 public:
  CourseRules(World& world, const PassView& view)
      : world_(world), journal_(world.journal), view_(view) {}

  // The server has just created or patched a ReplicaSet. A created one was empty before.
  void Written(const apps::ReplicaSet& before, ReplicaSetRecord& after);

  // A pass has ended. It is thorough if it was allowed to write, and nothing failed or waited.
  void PassEnded(bool thorough, kube::Duration next_pass_in);

  void ProcessStarted();
  void ClockJumped(kube::Duration by);

  // Whether a revision that starts now, with this ReplicaSet, is excused from the plan.
  bool MayGoWithoutPlan(const ReplicaSetRecord& canary) const;

  // The course of a canary that a paused template has left at a step, beside its stable version.
  const Course* HeldInPause(const ReplicaSetRecord& canary) const;

 private:
  void Begin(ReplicaSetRecord& canary);
  void End(ReplicaSetRecord& canary);
  void Continue(ReplicaSetRecord& canary, Course& course, SentCommand* command);
  void Obey(ReplicaSetRecord& canary, Course& course, SentCommand& command);
  void CheckAbort(const ReplicaSetRecord& canary, const Course& course);
  void CheckPassed(const ReplicaSetRecord& canary, const Course& course);
  void CheckNothingIsDue(ReplicaSetRecord& canary, Course& course, kube::Duration next_pass_in);

  void FollowEdit(Course& course) const;
  void KeepTime(const ReplicaSetRecord& canary, Course& course) const;
  void FollowOutage(const ReplicaSetRecord& canary, Course& course) const;
  bool RouteHasDrainedAt(const PlanStep& step, const ReplicaSetRecord& canary) const;
  void EnterStep(int64_t step, Course& course) const;
  bool CrashesAlone(const ReplicaSetRecord& canary, const Course& course) const;
  const ShownReplicaSet* UndisputedStable(const ReplicaSetRecord& canary) const;
  bool PromotedVersionServes(const ReplicaSetRecord& canary) const;
  bool IsEarlierCanary(const ReplicaSetRecord& canary) const;

  World& world_;
  Journal& journal_;
  const PassView& view_;
};

}  // namespace deployment_controller::simulation
