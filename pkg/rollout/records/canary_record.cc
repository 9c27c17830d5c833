#include "rollout/records/canary_record.h"

#include <algorithm>
#include <limits>

#include "kube/util/text.h"
#include "rollout/records/annotations.h"
#include "rollout/records/canary_plan.h"
#include "rollout/records/policy.h"

namespace deployment_controller::rollout {
namespace {

using std::chrono::milliseconds;

constexpr std::string_view kStageNames[] = {"pending",  "approaching", "holding", "interrupted",
                                            "awaiting", "finishing",   "aborted", "done"};
constexpr std::string_view kStandingNames[] = {"untried", "served", "released", "good"};
constexpr std::string_view kClearanceNames[] = {"none", "earned", "promoted", "promoted-fully"};
constexpr int64_t kMostInt32 = std::numeric_limits<int32_t>::max();

Stopwatch ReadStopwatch(const StoredFields& fields, const char* counted, const char* since) {
  Stopwatch watch{fields.Milliseconds(counted).value_or(milliseconds(0))};
  if (const auto start = fields.Milliseconds(since)) watch.since = Moment(*start);
  return watch;
}

void AddStopwatch(const Stopwatch& watch, const char* counted, const char* since,
                  StoredFields& fields) {
  if (watch.counted.count() != 0) fields.Set(counted, watch.counted.count());
  if (watch.since) fields.Set(since, watch.since->time_since_epoch().count());
}

// The migration of format version 2, whose records have a `phase` and some flags, and no `stage`.

std::optional<Stage> StageFromPhase(const StoredFields& fields) {
  const std::string phase = fields.Text("phase");
  if (phase.empty() && fields.Text("stage").empty())
    return Stage::kPending;  // The plan was removed.
  if (phase == "none") return Stage::kDone;
  if (phase == "finishing") return Stage::kFinishing;
  if (phase == "aborted") return Stage::kAborted;
  if (phase != "stepping") return std::nullopt;
  if (fields.Text("reached") != "true") return Stage::kApproaching;
  if (fields.Text("held-since").empty()) return Stage::kInterrupted;
  return fields.Text("overtime") == "true" ? Stage::kAwaiting : Stage::kHolding;
}

// Adds what that format kept in other annotations, or not at all.
void CompleteOlderRecord(const apps::ReplicaSet& replica_set, CanaryRecord& record) {
  if (record.stage == Stage::kFinishing) record.standing = Standing::kServed;
  if (!OwnAnnotation(replica_set, kCanaryProven).empty()) record.standing = Standing::kReleased;
  // A command may still name the place at which the plan was removed.
  if (record.stage == Stage::kPending) record.place = record.place.StartedAgain();
  if (record.IsUnderWay()) record.inherited = !replica_set.annotations.Find(kCanaryPlan);
  record.lenient = record.IsUnderWay();
}

// Plugins are upgraded later than the daemon, and those that know only `phase` give commands by it.
void AddPhase(const CanaryRecord& record, StoredFields& fields) {
  if (record.IsAtStep()) fields.Set("phase", "stepping");
  if (record.HasReachedStep()) fields.Set("reached", "true");
  if (record.stage == Stage::kFinishing) fields.Set("phase", "finishing");
  if (record.stage == Stage::kAborted) fields.Set("phase", "aborted");
  if (record.stage == Stage::kDone) fields.Set("phase", "none");
}

}  // namespace

kube::Duration Stopwatch::Elapsed(kube::WallTime now) const {
  return counted + (since ? std::max<kube::Duration>(now - *since, {}) : kube::Duration());
}

std::optional<kube::WallTime> Stopwatch::Reaches(kube::Duration total) const {
  if (!since) return std::nullopt;
  return *since + (total - counted);
}

void Stopwatch::Run(bool running, kube::WallTime now) {
  if (running == since.has_value()) return;
  // Both are rounded so that the stopwatch never shows more than the time that has passed.
  counted = std::chrono::floor<milliseconds>(Elapsed(now));
  since = running ? std::optional(std::chrono::ceil<milliseconds>(now)) : std::nullopt;
}

std::optional<CanaryPlace> CanaryPlace::From(const StoredFields& fields) {
  const std::optional<int64_t> revision = ParseInteger(fields.Text("revision"));
  const std::optional<int64_t> attempt = fields.Number("attempt", kMostInt32);
  const std::optional<int64_t> step = fields.Number("step", kMostCanarySteps);
  if (!revision || !attempt || !step || *step == 0) return std::nullopt;
  return CanaryPlace{*revision, static_cast<int32_t>(*attempt), static_cast<int32_t>(*step)};
}

CanaryPlace CanaryPlace::StartedAgain(int32_t at) const {
  return {revision, attempt < kMostInt32 ? attempt + 1 : attempt, at};
}

void CanaryPlace::AddTo(StoredFields& fields) const {
  fields.Set("revision", revision);
  fields.Set("attempt", attempt);
  fields.Set("step", step);
}

std::optional<CanaryRecord> CanaryRecord::Parse(std::string_view text) {
  const StoredFields fields = StoredFields::Parse(text);
  const std::optional<CanaryPlace> place = CanaryPlace::From(fields);
  std::optional<Stage> stage = fields.Choice<Stage>("stage", kStageNames);
  if (!stage) stage = StageFromPhase(fields);
  if (!place || !stage) return std::nullopt;

  CanaryRecord record{
      .place = *place,
      .stage = *stage,
      .standing = fields.Choice<Standing>("standing", kStandingNames).value_or(Standing::kUntried),
      .before_plan = ParseInteger(fields.Text("before-plan")),
      .lacked_stable = fields.Text("lacked-stable") == "true"};
  if (*stage == Stage::kPending || *stage == Stage::kDone) return record;

  record.stable = fields.Text("stable");
  record.stable_is_down = fields.Text("stable-down") == "true";
  record.inherited = fields.Text("inherited") == "true";
  record.steps = static_cast<int32_t>(
      std::max<int64_t>(fields.Number("steps", kMostCanarySteps).value_or(0), place->step));
  record.size = fields.Text("size");
  record.hold = fields.Text("hold");
  record.problem = fields.Prose("problem");
  record.held = ReadStopwatch(fields, "held", "held-since");
  record.tested = fields.Milliseconds("tested");
  record.waited = ReadStopwatch(fields, "waited", "waited-since");
  record.replicas = fields.Number("replicas", kMostInt32).value_or(0);
  record.outage = fields.Text("outage") == "true";
  record.outage_time = ReadStopwatch(fields, "outage-time", "outage-since");
  record.lenient = fields.Text("lenient") == "true";
  record.group = fields.Text("group");
  record.round = static_cast<int32_t>(fields.Number("round", kMostInt32).value_or(0));
  record.clearance =
      fields.Choice<Clearance>("clearance", kClearanceNames).value_or(Clearance::kNone);
  if (*stage != Stage::kAborted) return record;

  record.cause = fields.Choice<AbortCause>("cause", kAbortCauseNames).value_or(record.cause);
  record.finding = fields.Prose("finding");
  record.origin = fields.Text("origin");
  record.abort_is_older = fields.Text("older") == "true";
  return record;
}

std::string CanaryRecord::ToString() const {
  StoredFields fields;
  place.AddTo(fields);
  fields.Set("stage", kStageNames[static_cast<size_t>(stage)]);
  AddPhase(*this, fields);
  if (standing != Standing::kUntried) {
    fields.Set("standing", kStandingNames[static_cast<size_t>(standing)]);
  }
  if (before_plan) fields.Set("before-plan", *before_plan);
  if (lacked_stable) fields.Set("lacked-stable", "true");
  if (stage == Stage::kPending || stage == Stage::kDone) return fields.ToString();

  fields.Set("stable", stable);
  if (stable_is_down) fields.Set("stable-down", "true");
  if (inherited) fields.Set("inherited", "true");
  fields.Set("steps", steps);
  if (!size.empty()) fields.Set("size", size);
  if (!hold.empty()) fields.Set("hold", hold);
  if (!problem.empty()) fields.SetProse("problem", problem);
  AddStopwatch(held, "held", "held-since", fields);
  if (tested) fields.Set("tested", tested->count());
  AddStopwatch(waited, "waited", "waited-since", fields);
  if (replicas != 0) fields.Set("replicas", replicas);
  if (outage) fields.Set("outage", "true");
  AddStopwatch(outage_time, "outage-time", "outage-since", fields);
  if (lenient) fields.Set("lenient", "true");
  if (!group.empty()) fields.Set("group", group);
  if (round != 0) fields.Set("round", round);
  if (clearance != Clearance::kNone)
    fields.Set("clearance", kClearanceNames[static_cast<size_t>(clearance)]);
  if (stage != Stage::kAborted) return fields.ToString();

  fields.Set("cause", kAbortCauseNames[static_cast<size_t>(cause)]);
  if (!finding.empty()) fields.SetProse("finding", finding);
  if (!origin.empty()) fields.Set("origin", origin);
  if (abort_is_older) fields.Set("older", "true");
  return fields.ToString();
}

std::string CanaryRecord::AwaitedTest() const {
  return !tested && hold.starts_with(kJobHoldPrefix) ? hold.substr(kJobHoldPrefix.size()) : "";
}

std::optional<kube::Duration> CanaryRecord::HoldOf(const CanaryStep& step) const {
  if (tested && !step.cron_job.empty() && step.HoldText() == hold) return tested;
  return step.hold;
}

CanaryRecord CanaryRecord::Afresh(Stage next) const {
  return {.place = place, .stage = next, .standing = standing, .before_plan = before_plan};
}

void CanaryRecord::Abort(AbortCause why, kube::WallTime now) {
  stage = Stage::kAborted;
  standing = Standing::kUntried;
  cause = why;
  held.Run(false, now);
  waited = outage_time = {};
  clearance = Clearance::kNone;
  lenient = false;
}

std::string CanaryRecord::StepText() const {
  return "step " + std::to_string(place.step) + " of " + std::to_string(steps);
}

std::string CanaryRecord::AbortText(const std::string& replica_set) const {
  std::string text = "Revision " + std::to_string(place.revision) + " (ReplicaSet \"" +
                     replica_set + "\") was aborted at " + StepText();
  if (place.attempt > 1) text += " of attempt " + std::to_string(place.attempt);
  if (cause == AbortCause::kCommand) return text + " by the command abort.";
  if (cause == AbortCause::kMember && origin.starts_with("group/"))
    return text + " by the command abort " + kube::Printable(origin, 300) + '.';
  if (cause == AbortCause::kMember)
    return text + ", together with " + kube::Printable(origin, 300) + ", which was aborted first.";
  if (cause == AbortCause::kTest) return text + ", because its test failed.";
  if (cause == AbortCause::kCheck) return text + ", because a check failed.";
  return text + (cause == AbortCause::kCrashLoop
                     ? ", because it crashes and the stable version does not."
                     : ", because it passed its progress deadline.");
}

std::optional<CanaryRecord> LatestRecordOf(const apps::ReplicaSet& replica_set) {
  const std::string_view text = OwnAnnotation(replica_set, kCanaryState);
  if (text.empty()) return std::nullopt;
  std::optional<CanaryRecord> record = CanaryRecord::Parse(text);
  if (record && !record->before_plan) CompleteOlderRecord(replica_set, *record);
  return record;
}

std::optional<CanaryRecord> CanaryRecordOf(const apps::ReplicaSet& replica_set) {
  std::optional<CanaryRecord> record = LatestRecordOf(replica_set);
  if (record && record->place.revision != RevisionOf(replica_set).value_or(0)) return std::nullopt;
  return record;
}

bool IsUnreleased(const apps::ReplicaSet& replica_set) {
  const std::optional<CanaryRecord> record = CanaryRecordOf(replica_set);
  return record && record->HoldsBack();
}

}  // namespace deployment_controller::rollout
