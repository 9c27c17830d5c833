#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "apps/replica_set.h"
#include "kube/util/clock.h"
#include "rollout/records/canary_plan.h"
#include "rollout/records/stored_fields.h"

// All that is known about the release of one ReplicaSet. It is stored on that ReplicaSet, in the
// annotation kCanaryState, so a restart, a backup, `kubectl rollout undo` and a
// GitOps tool all leave it as it is. Every later release must be able to read it.
namespace deployment_controller::rollout {

// Adds up the times for which it has run. Running costs no write.
struct Stopwatch {
  std::chrono::milliseconds counted{0};  // The total of the runs that have ended.
  std::optional<Moment> since;           // The start of the present run. Empty while it stands.

  kube::Duration Elapsed(kube::WallTime now) const;
  // When it will show `total`. It is empty while the stopwatch stands.
  std::optional<kube::WallTime> Reaches(kube::Duration total) const;
  // Starts or stops it, unless it already is in that state.
  void Run(bool running, kube::WallTime now);

  bool operator==(const Stopwatch&) const = default;
};

// Where a release stands. release/machine.h moves it from one stage to the next.
enum class Stage {
  kPending,      // No step has begun, as in a pause.
  kApproaching,  // The ReplicaSets, and the route, are moving to the step's sizes.
  kHolding,      // The step's time is running.
  kInterrupted,  // The hold stands still, because of a pause, 0 replicas or a lost canary pod.
  kAwaiting,     // Only a person, or the checks, can pass the step now.
  kFinishing,    // All steps are passed, and an ordinary rolling update does the rest.
  kAborted,
  kDone,  // The release has completed, or runs no steps.
};

// What a ReplicaSet has shown so far. It outlasts the revision, which a rollback raises.
enum class Standing {
  kUntried,
  kServed,    // It has served with no step left to pass. It can be stable if no other is better.
  kReleased,  // A return to it runs no steps.
  kGood,      // It has also completed with at least one replica.
};

// Why a revision runs no steps.
enum class Exemption { kNoPlan, kNoStable, kReleased, kStrategy };

enum class AbortCause { kCrashLoop, kDeadline, kCommand, kCheck, kMember, kTest };

// As the record and the metrics spell the causes, in the same order.
inline constexpr std::string_view kAbortCauseNames[] = {"crash_loop", "deadline", "command",
                                                        "check",      "group",    "test"};

// Why a member of a group would pass its step, if the others were ready too.
enum class Clearance {
  kNone,
  kEarned,  // Its hold is over, and its checks have passed. Trouble takes this away again.
  kPromoted,
  kPromotedFully,
};

// Where a plan stands. `promote` and `retry` count only at the place that their sender saw.
struct CanaryPlace {
  int64_t revision = 0;
  int32_t attempt = 1;  // It rises whenever the plan goes back to a step, as by a retry.
  int32_t step = 1;     // It counts from 1, and stays at the last step while the rollout finishes.

  static std::optional<CanaryPlace> From(const StoredFields& fields);
  void AddTo(StoredFields& fields) const;
  // The step `at` of the next attempt. No place is entered twice, or a command that was given there
  // could act again.
  CanaryPlace StartedAgain(int32_t at = 1) const;

  bool operator==(const CanaryPlace&) const = default;
};

struct CanaryRecord {
  CanaryPlace place;
  Stage stage = Stage::kPending;
  Standing standing = Standing::kUntried;
  // ReplicaSets without a record are from before the plan, up to this revision. It is empty until
  // release/take_over.h has settled that.
  std::optional<int64_t> before_plan;
  // Only in kDone: the steps were skipped because no version could be stable.
  bool lacked_stable = false;

  // The other fields count from the first step until kDone.
  std::string stable;           // The name of the stable ReplicaSet. It is empty if none is left.
  bool stable_is_down = false;  // It is missing or in trouble.
  // From the last plan that could be read: where it was set, how many steps it has, and the present
  // step as it is written there.
  bool inherited = false;
  int32_t steps = 1;
  std::string size;
  std::string hold;
  // Why the plan cannot be followed. It is kept for users, who may see less than the daemon.
  std::string problem;
  // How long the step has been held.
  Stopwatch held;
  // How long it had been held when its Job succeeded. From then on it is a timed step of that
  // length.
  std::optional<std::chrono::milliseconds> tested;
  // How long the rollout has waited for pods, for a Job or for evidence, which is the time that
  // counts toward the deadline. It starts afresh with each step, when the hold begins, and when it
  // is over.
  Stopwatch waited;
  // spec.replicas during the hold. It is 0 if they have changed since the hold was interrupted.
  int64_t replicas = 0;
  // The checks have found stable beyond a limit too. Its recovery clears this, and restarts the
  // hold.
  bool outage = false;
  Stopwatch outage_time;  // How long a timed step has waited for outages to end.
  // The release began under format version 2, so new causes of InvalidPlan only warn.
  bool lenient = false;

  // The group in which this attempt takes part, and the round in which it has joined. An abort ends
  // the attempts of its own round and of earlier ones. Whatever starts after it gets a later round.
  std::string group;
  int32_t round = 0;
  Clearance clearance = Clearance::kNone;

  // These count only in kAborted.
  AbortCause cause = AbortCause::kDeadline;
  // The container that crashed, the check or the Job that failed, or what was lacking at the
  // deadline.
  std::string finding;
  // The member whose abort has caused this one, or "group/NAME" after a command to the whole group.
  std::string origin;
  // The record of the abort was deleted or damaged. Only the status knows its cause.
  bool abort_is_older = false;

  // Nothing if the text is damaged, or has a version that we do not know.
  static std::optional<CanaryRecord> Parse(std::string_view text);
  std::string ToString() const;

  // Whether the sizes of the present step have been reached, so that its hold has begun.
  bool HasReachedStep() const { return stage >= Stage::kHolding && stage <= Stage::kAwaiting; }
  bool IsAtStep() const { return stage == Stage::kApproaching || HasReachedStep(); }
  // Whether an abort has something to act on.
  bool IsUnderWay() const { return IsAtStep() || stage == Stage::kFinishing; }
  // Whether the canary is kept from getting every replica.
  bool HoldsBack() const { return IsAtStep() || stage == Stage::kAborted; }

  // The CronJob of the step, until its Job has succeeded. Otherwise it is empty.
  std::string AwaitedTest() const;
  // How long the present step holds. Once its Job has succeeded, that is as long as the Job has
  // run.
  std::optional<kube::Duration> HoldOf(const CanaryStep& step) const;

  // A record in `next` that has only the fields which count in every stage.
  CanaryRecord Afresh(Stage next) const;
  void Abort(AbortCause why, kube::WallTime now);

  std::string StepText() const;  // "step 2 of 3"
  // After an abort: the sentence that says where it came, and why.
  std::string AbortText(const std::string& replica_set) const;

  bool operator==(const CanaryRecord&) const = default;
};

// The record on a ReplicaSet, whichever of its revisions that is about.
std::optional<CanaryRecord> LatestRecordOf(const apps::ReplicaSet& replica_set);

// The record on a ReplicaSet, if it is about the revision that the ReplicaSet has now.
std::optional<CanaryRecord> CanaryRecordOf(const apps::ReplicaSet& replica_set);

// Whether it is a canary that has been aborted, or has not passed all its steps.
bool IsUnreleased(const apps::ReplicaSet& replica_set);

}  // namespace deployment_controller::rollout
