#include "rollout/status/canary_status.h"

#include <algorithm>

#include "rollout/group/member.h"
#include "rollout/identity/standstill.h"
#include "rollout/records/conditions.h"
#include "rollout/release/canary_checks.h"
#include "rollout/release/canary_tests.h"
#include "rollout/traffic/step_sizes.h"

namespace deployment_controller::rollout {
namespace {

// Each member that gets ready changes the message of all that wait. Those are rewritten only so
// often that a whole group makes this many writes a second for it, however large it is.
constexpr int64_t kRenamingsPerSecond = 2;

std::string CanaryMessage(const Rollout& rollout, const CanaryRecord& record, CanaryState state) {
  const std::string revision = "Revision " + std::to_string(record.place.revision);
  if (record.stage == Stage::kFinishing) {
    return revision + " has passed all steps, and is finishing.";
  }
  const std::string step_text = "step " + std::to_string(record.place.step) + " of " +
                                std::to_string(rollout.canary.StepCount());
  const CanaryStep* step = rollout.canary.step();
  if (step == nullptr) {
    return revision + " is held at " + step_text +
           ", because its plan cannot be followed: " + rollout.canary.problem + '.';
  }
  const std::string place = step_text + " (" + step->ToString() + ')';
  if (state == CanaryState::kAdvancing && rollout.desired == 0) {
    return revision + " waits at " + place + ", since the Deployment has 0 replicas.";
  }
  if (state == CanaryState::kAdvancing) return revision + " is moving to " + place + '.';
  if (state == CanaryState::kAwaitingGroup) {
    const GroupView& group = rollout.snapshot.group;
    return revision + " is ready to pass " + place + ", and waits for " +
           MembersBehind(group, record.place.step) + " in group " + group.name + '.';
  }
  if (state == CanaryState::kTesting) {
    return revision + " is at " + place + ", and waits for Job " +
           JobNameOf(*rollout.current, record) + '.';
  }
  if (!step->hold) return revision + " is at " + place + ", and waits to be promoted.";
  if (state == CanaryState::kAwaitingEvidence) {
    return revision + " is at " + place + ", and waits for its checks. " + SummaryOfChecks(rollout);
  }
  const std::optional<kube::WallTime> end = record.held.Reaches(*step->hold);
  if (!end) return revision + " is at " + place + ", and the hold's clock stands still.";
  return revision + " is at " + place + " until " +
         kube::api::FormatTimestamp(std::chrono::ceil<std::chrono::seconds>(*end)) + '.';
}

// When `wanted` may replace the stored condition. It is empty if there is no need to wait.
std::optional<apps::Timestamp> RenamingIsDue(const Rollout& rollout,
                                             const apps::Condition& wanted) {
  const apps::Condition* stored = FindCondition(rollout.deployment.status.conditions, kCanary);
  if (stored == nullptr || wanted.reason != ToString(CanaryState::kAwaitingGroup) ||
      stored->reason != wanted.reason || stored->message == wanted.message ||
      stored->updated > wanted.updated) {
    return std::nullopt;
  }
  return stored->updated + std::chrono::seconds(rollout.snapshot.group.size / kRenamingsPerSecond);
}

bool LatestOtherIsAborted(const Canary& canary) {
  const auto latest = std::ranges::max_element(
      canary.others, {}, [](const KnownRelease& each) { return each.record.place.revision; });
  return latest != canary.others.end() && latest->record.stage == Stage::kAborted;
}

}  // namespace

std::optional<CanaryState> CanaryStateOf(const Rollout& rollout) {
  const Canary& canary = rollout.canary;
  if (!canary.record || !canary.Applies()) return std::nullopt;
  if (canary.IsAborted()) return CanaryState::kAborted;
  const CanaryStep* step = canary.step();
  if (canary.AwaitsGroup()) return CanaryState::kAwaitingGroup;
  if (step == nullptr || !canary.HasReachedStep() || !CanaryIsUp(rollout, *step)) {
    return CanaryState::kAdvancing;
  }
  if (step->IsManual()) return CanaryState::kAwaitingPromotion;
  if (!step->hold) return rollout.desired > 0 ? CanaryState::kTesting : CanaryState::kAdvancing;
  return canary.stage() == Stage::kAwaiting ? CanaryState::kAwaitingEvidence : CanaryState::kBaking;
}

std::optional<apps::Timestamp> RecordCanaryState(const Rollout& rollout,
                                                 const std::string& abort_message,
                                                 apps::Timestamp now,
                                                 apps::Conditions& conditions) {
  const std::optional<CanaryState> state = CanaryStateOf(rollout);
  const std::optional<CanaryState> stored = StoredCanaryState(rollout.deployment);
  if (!state || !rollout.canary.record) {
    RemoveCondition(conditions, kCanary);
  } else if (rollout.canary.stage() == Stage::kPending && Standstill(rollout)) {
    // The condition is still about the earlier canary. An abort of that is not this template's.
    if (LatestOtherIsAborted(rollout.canary) && stored != CanaryState::kAborted)
      RemoveCondition(conditions, kCanary);
  } else if (*state == CanaryState::kAborted) {
    KeepConditionCurrent(conditions,
                         MakeCondition(kCanary, "False", ToString(*state), abort_message, now));
  } else if (!rollout.deployment.paused || !stored || *stored == CanaryState::kAborted) {
    // A pause leaves the condition as it was. Only an abort and a retry show through.
    apps::Condition wanted =
        MakeCondition(kCanary, "True", ToString(*state),
                      CanaryMessage(rollout, *rollout.canary.record, *state), now);
    if (const auto later = RenamingIsDue(rollout, wanted); later > now) return later;
    KeepConditionCurrent(conditions, std::move(wanted));
  }
  return std::nullopt;
}

}  // namespace deployment_controller::rollout
