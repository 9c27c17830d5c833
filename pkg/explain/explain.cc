#include "explain/explain.h"

#include <algorithm>

#include "diagnosis/pod_events.h"
#include "explain/check_view.h"
#include "explain/config_view.h"
#include "explain/management.h"
#include "explain/next_commands.h"
#include "explain/plan_view.h"
#include "explain/verdict.h"
#include "kube/util/text.h"
#include "rollout/planner/choose_goal.h"
#include "rollout/planner/planner.h"
#include "rollout/planner/view.h"
#include "rollout/records/annotations.h"
#include "rollout/records/canary_command.h"
#include "rollout/records/conditions.h"
#include "rollout/records/history_entry.h"
#include "rollout/release/canary_tests.h"
#include "rollout/release/command_rules.h"
#include "rollout/revisions/completion.h"
#include "rollout/revisions/good_revisions.h"
#include "rollout/revisions/stored_progress.h"
#include "rollout/status/phase.h"
#include "rollout/status/status.h"
#include "rollout/status/warnings.h"

namespace deployment_controller::explain {
namespace {

constexpr size_t kMostSteps = 50;
constexpr size_t kMostPodWarnings = 5;

std::vector<Revision> RevisionsOf(const rollout::Rollout& rollout) {
  rollout::ReplicaSets latest_first(rollout.all.rbegin(), rollout.all.rend());
  std::stable_sort(latest_first.begin(), latest_first.end(), [](const auto* a, const auto* b) {
    return rollout::RevisionOf(*a) > rollout::RevisionOf(*b);
  });
  const apps::ReplicaSet* last_good = rollout::GoodRevisionsToKeep(rollout).last;
  std::vector<Revision> revisions;
  for (const apps::ReplicaSet* each : latest_first) {
    revisions.push_back(
        {.revision = std::string(each->annotations.Get(rollout::kRevision)),
         .replica_set = each->id.name,
         .size = each->size,
         .available = each->status.available,
         .images = apps::ImagesOf(rollout.snapshot.facts.stored_templates.at(each->id.name)),
         .current = each == rollout.current,
         .last_good = each == last_good});
  }
  return revisions;
}

TroubledPod DescribePod(const apps::Pod& pod, const snapshot::PodDetails& details) {
  TroubledPod troubled{.name = pod.id.name,
                       .container = pod.trouble ? pod.trouble->container : "",
                       .termination_message = details.termination_message(pod),
                       .unready_since = pod.unready_since};
  if (const auto known = details.events(pod)) troubled.warnings = known->events;
  std::vector<apps::PodEvent>& warnings = troubled.warnings;
  std::erase_if(warnings, [](const apps::PodEvent& each) { return !each.warning; });
  std::ranges::stable_sort(warnings, {}, &apps::PodEvent::last_seen);
  if (warnings.size() > kMostPodWarnings)
    warnings.erase(warnings.begin(), warnings.end() - kMostPodWarnings);
  return troubled;
}

// Only the controller that has tried a write knows that it is refused.
std::optional<diagnosis::Stall> RefusedWrite(const apps::Deployment& deployment,
                                             const std::optional<diagnosis::Stall>& stored) {
  if (deployment.deleting) return std::nullopt;
  const apps::Condition* progressing = rollout::StoredProgressing(deployment);
  if (progressing != nullptr && progressing->reason == rollout::kReplicaSetCreateError) {
    return diagnosis::Stall{diagnosis::Reason::kWriteRefused,
                            kube::Printable(progressing->message)};
  }
  return stored && stored->reason == diagnosis::Reason::kWriteRefused ? stored : std::nullopt;
}

// Fills in the stall and the troubled pod. It puts that pod's Events into the rollout's snapshot.
void AddDiagnosis(const rollout::Rollout& rollout, rollout::Snapshot& snapshot,
                  const snapshot::PodDetails& details, apps::Timestamp now,
                  Explanation& explanation) {
  const std::optional<diagnosis::Stall> stored = diagnosis::StoredStall(rollout.deployment);
  explanation.stall = RefusedWrite(rollout.deployment, stored);
  if (explanation.stall) return;

  diagnosis::Diagnosis found = diagnosis::Diagnose(rollout, stored, now);
  if (found.suspect != nullptr) {
    snapshot.pod_events = details.events(*found.suspect);
    found = diagnosis::Diagnose(rollout, stored, now);
    // The daemon may have rights to Events that the user lacks.
    if (!snapshot.pod_events && stored) found.stall = stored;
  }
  // The same goes for the route.
  if (stored && stored->reason == diagnosis::Reason::kRouteNotAccepted && !found.stall &&
      !snapshot.facts.router) {
    found.stall = stored;
  }
  // Only the daemon knows its own rights, and how long a ConfigMap has been changing.
  if (stored && !found.stall &&
      (stored->reason == diagnosis::Reason::kConfigUnreadable ||
       stored->reason == diagnosis::Reason::kConfigChanging))
    found.stall = stored;
  explanation.stall = found.stall;
  if (found.stall) {
    if (found.named != nullptr) explanation.pod = DescribePod(*found.named, details);
  } else if (const apps::Pod* pod = diagnosis::DiagnoseAtOnce(rollout, stored, now).named) {
    // It is too early for a stall, but the user should not have to wait for what Events already
    // say.
    TroubledPod early = DescribePod(*pod, details);
    if (std::ranges::any_of(early.warnings, diagnosis::MayHoldPodUp)) {
      explanation.pod = std::move(early);
    }
  }
}

std::set<std::string> CompletedRevisions(const rollout::Rollout& rollout) {
  std::set<std::string> revisions;
  for (const apps::ReplicaSet* each : rollout.all) {
    for (const rollout::HistoryEntry& entry : rollout::HistoryOn(*each)) {
      if (entry.kind == rollout::HistoryEntry::Kind::kCompleted)
        revisions.insert(std::to_string(entry.revision));
    }
  }
  return revisions;
}

State StateOf(const rollout::Rollout& rollout, bool stalled) {
  if (rollout.deployment.deleting) return State::kDeleting;
  if (stalled) return State::kStalled;
  switch (rollout::PhaseOf(rollout)) {
    case rollout::Phase::kComplete:
      return State::kComplete;
    case rollout::Phase::kFailed:
      return State::kFailed;
    case rollout::Phase::kPaused:
      return State::kPaused;
    default:
      return State::kProgressing;
  }
}

// `explanation` must have its state, its stall and its progress.
std::optional<apps::Timestamp> StuckSince(const rollout::Rollout& rollout,
                                          const Explanation& explanation, apps::Timestamp now) {
  const apps::Conditions& conditions = rollout.deployment.status.conditions;
  const apps::Condition* progressing = rollout::StoredProgressing(rollout.deployment);
  const apps::Condition* stalled = FindCondition(conditions, rollout::kStalled);
  apps::Timestamp since;
  if (explanation.state == State::kComplete) {
    if (explanation.last_failure) since = explanation.last_failure->updated;
  } else if (explanation.stall && stalled != nullptr) {
    since = stalled->transitioned;
  } else if (!explanation.stall && explanation.progress && explanation.progress->clock_runs) {
    since = now - explanation.progress->held;
  } else if (explanation.pod) {
    // Without the daemon there is no Stalled condition, but the pod knows how long it has waited.
    since = explanation.pod->unready_since;
  }
  // After a finished rollout, Progressing tells when that ended, and nothing about today's trouble.
  const bool about_now = progressing != nullptr && explanation.observed &&
                         progressing->reason != rollout::kNewReplicaSetAvailable &&
                         explanation.state != State::kDeleting;
  if (since == apps::Timestamp() && about_now) since = progressing->updated;
  return since == apps::Timestamp() ? std::nullopt : std::optional(since);
}

}  // namespace

Explanation Explain(rollout::Snapshot snapshot, const snapshot::PodDetails& details,
                    kube::WallTime now, const Addressing& addressing) {
  const bool namespace_read = snapshot.ns != nullptr;
  std::vector<Setting> settings = SettingsOf(snapshot);
  snapshot.onlooker_time = now;
  const rollout::Rollout as_asked = rollout::ViewOf(snapshot);
  Management management = ManagementOf(as_asked);
  std::vector<rollout::Event> warnings = rollout::StandingWarnings(as_asked);
  std::vector<Revision> revisions = RevisionsOf(as_asked);
  rollout::Policy policy = as_asked.policy;
  if (auto ignored = IgnoredAnnotationsWarning(policy);
      ignored && (management.by == Management::By::kAnother || PlanWasDropped(as_asked))) {
    // A Deployment at rest looks the same after a daemon has taken it over, so it gets no Warning.
    if (rollout::TemplateTimedOut(as_asked) ||
        rollout::PhaseOf(as_asked) == rollout::Phase::kRollingOut) {
      warnings.push_back(*std::move(ignored));
    }
    const bool undo = policy.on_failure == rollout::OnFailure::kUndo;
    policy = {.on_failure = undo ? rollout::OnFailure::kUndo : rollout::OnFailure::kNothing,
              .follows_plans = false};
  }
  const rollout::Rollout rollout = rollout::ViewOf(snapshot, policy);
  const apps::Deployment& deployment = rollout.deployment;
  const apps::Timestamp second = kube::api::ToTimestamp(now);
  const rollout::Goal goal = rollout::GoalOf(rollout);
  const rollout::StatusUpdate update = rollout::ComputeStatus(rollout, goal, second);
  const rollout::Plan plan = rollout::PlanNext(rollout, goal, now);

  Explanation explanation{.ns = deployment.id.ns,
                          .name = deployment.id.name,
                          .restored = goal.restoring,
                          .paused = deployment.paused,
                          .observed = rollout::IsObserved(deployment),
                          .recreate = deployment.recreate,
                          .desired = rollout.desired,
                          .updated = update.status.counts.updated,
                          .available = update.status.counts.available,
                          .requested = rollout.TotalSize(),
                          .max_surge = rollout.max_surge,
                          .max_unavailable = rollout.max_unavailable,
                          .revisions = std::move(revisions)};
  AddDiagnosis(rollout, snapshot, details, second, explanation);
  if (const auto* failure = FindCondition(deployment.status.conditions, rollout::kLastFailure)) {
    explanation.last_failure = *failure;
  }
  explanation.state = StateOf(rollout, explanation.stall.has_value());
  if (const apps::Condition* progressing = rollout::StoredProgressing(deployment)) {
    explanation.progress_reason = progressing->reason;
  }
  if (update.recheck_at) explanation.deadline_in = *update.recheck_at - second;
  for (const rollout::Step& step : plan.steps) {
    if (explanation.next.size() == kMostSteps) break;
    if (std::holds_alternative<rollout::ReadTraffic>(step.action)) continue;
    // Only the daemon knows which copies and which backends are due.
    if (std::holds_alternative<rollout::Steer>(step.action)) continue;
    explanation.next.push_back({rollout::Describe(step.action), std::string(step.reason)});
  }
  if (plan.steps.empty() && plan.wait) explanation.waiting_for = rollout::Describe(*plan.wait);
  for (rollout::Event& event : warnings) {
    explanation.warnings.push_back(std::move(event.message));
  }
  explanation.plan = StepsOf(rollout);
  explanation.progress = ProgressOf(rollout, now);
  const auto to_abort = TargetOf(rollout::CanaryCommand::Verb::kAbort, rollout);
  if (to_abort && to_abort->replica_set != rollout.current)
    explanation.earlier_canary = to_abort->record.place.revision;
  // Whoever may not read the Namespace cannot tell whether checks are inherited.
  if (rollout.policy.checks || !namespace_read) explanation.checks = CheckResultsOf(rollout);
  explanation.traffic = TrafficOf(rollout);
  if (AwaitsEndpointsForTest(rollout))
    explanation.warnings.emplace_back(
        "The test's Job is not started until the canary's Service has a ready endpoint.");
  explanation.config_changes = ConfigChangesOf(rollout);
  explanation.awaits_config = rollout.snapshot.config.wait.has_value();
  explanation.completed_revisions = CompletedRevisions(rollout);
  if (!snapshot.group.name.empty()) {
    const std::optional<rollout::CanaryRecord>& record = rollout.canary.record;
    const bool follows =
        record && rollout.canary.IsAborted() && record->cause == rollout::AbortCause::kMember;
    explanation.membership = {snapshot.group.name, follows ? record->origin : ""};
  }
  explanation.since = StuckSince(rollout, explanation, second);
  // The user's clock may be behind the cluster's.
  if (explanation.since) explanation.stuck_for = second - std::min(*explanation.since, second);
  explanation.verdict = VerdictOf(rollout, explanation.stall);
  explanation.management = std::move(management);
  explanation.namespace_read = namespace_read;
  explanation.settings = std::move(settings);
  explanation.commands = NextCommands(explanation, addressing);
  return explanation;
}

}  // namespace deployment_controller::explain
