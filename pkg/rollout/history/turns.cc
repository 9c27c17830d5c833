#include "rollout/history/turns.h"

#include <algorithm>
#include "rollout/history/endings.h"
#include "rollout/history/news_of.h"
#include "rollout/identity/ownership.h"
#include "rollout/records/abort_reason.h"
#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"
#include "rollout/revisions/completion.h"
#include "rollout/status/phase.h"

namespace deployment_controller::rollout {
namespace {

using EntryKind = HistoryEntry::Kind;

HistoryEntry EntryAt(EntryKind kind, const CanaryRecord& record, kube::WallTime now) {
  return {.kind = kind,
          .revision = record.place.revision,
          .time = kube::api::ToTimestamp(now),
          .attempt = record.place.attempt,
          .step = record.place.step,
          .steps = record.steps};
}

HistoryEntry AbortOf(const std::string& replica_set, const CanaryRecord& record,
                     kube::WallTime now) {
  HistoryEntry entry = EntryAt(EntryKind::kFailed, record, now);
  entry.cause =
      record.AbortText(replica_set) + (record.finding.empty() ? "" : ' ' + record.finding);
  return entry;
}

// The status adds its diagnosis to an abort by command, so that entry must wait for it if there may
// be one.
bool RecordTellsWholeCause(const Rollout& rollout, const apps::ReplicaSet& canary,
                           const CanaryRecord& record) {
  return record.cause != AbortCause::kCommand ||
         (canary.size > 0 && canary.status.available >= canary.size &&
          FindCondition(rollout.deployment.status.conditions, kStalled) == nullptr);
}

void AddToBeTold(const Rollout& rollout, HistoryEntry entry, History& history) {
  entry.untold = rollout.snapshot.audience.sinks;
  entry.is_followed = entry.kind == EntryKind::kStarted && !entry.untold.empty();
  history.push_back(std::move(entry));
}

// How far the history has followed one revision.
struct Trace {
  Trace(const History& history, int64_t revision) {
    for (const HistoryEntry& each : history) {
      if (each.revision != revision) continue;
      is_followed = is_followed || each.is_followed;
      if (each.kind == EntryKind::kStarted) end.reset();
      if (each.IsEnd()) end = each.kind;
    }
  }
  // Pods may still come up after the deadline.
  bool Lacks(EntryKind ending) const {
    return !end || (end == EntryKind::kFailed && ending == EntryKind::kCompleted);
  }

  bool is_followed = false;
  std::optional<EntryKind> end;
};

void AddEndOfPrevious(const Rollout& rollout, kube::WallTime now, History& history) {
  const apps::ReplicaSet* previous = LatestOf(rollout.Except(rollout.current));
  if (previous == nullptr) return;
  const int64_t revision = RevisionOf(*previous).value_or(0);
  const Trace trace(HistoryOn(*previous), revision);
  HistoryEntry end =
      EndOfLatest(rollout, *previous)
          .value_or(HistoryEntry{EntryKind::kReplaced, revision, kube::api::ToTimestamp(now)});
  if (!trace.Lacks(end.kind)) return;
  if (trace.is_followed && end.kind != EntryKind::kReplaced) {
    end.untold = rollout.snapshot.audience.sinks;
    if (end.time == apps::Timestamp()) end.time = kube::api::ToTimestamp(now);
  }
  history.push_back(std::move(end));
}

HistoryEntry StartOf(const Rollout& rollout, kube::WallTime now) {
  HistoryEntry start{EntryKind::kStarted, rollout.NextRevision(), kube::api::ToTimestamp(now)};
  if (rollout.canary.Applies()) {
    start.attempt = start.step = 1;
    start.steps = rollout.canary.StepCount();
  }
  return start;
}

bool ReachesGate(const ReleaseTurn& turn, const History& history) {
  const auto is_at_gate = [](const CanaryRecord& each) {
    return each.stage == Stage::kAwaiting && each.hold == CanaryStep().HoldText();
  };
  const CanaryRecord& before = turn.before;
  const CanaryRecord& after = turn.after;
  if (!is_at_gate(after) || after.clearance != Clearance::kNone) return false;
  if (before.held == Stopwatch() || before.size != after.size || before.place != after.place)
    return true;
  // A gate is reached again after each interruption, which is no news.
  return !is_at_gate(before) && std::ranges::none_of(history, [&](const HistoryEntry& each) {
    return each.kind == EntryKind::kGate &&
           CanaryPlace{each.revision, each.attempt, each.step} == after.place;
  });
}

void AddCauseOfAbort(const Rollout& rollout, History& history) {
  const std::optional<CanaryRecord>& record = rollout.canary.record;
  const apps::Condition* failure =
      FindCondition(rollout.deployment.status.conditions, kLastFailure);
  if (!record || failure == nullptr ||
      !failure->message.starts_with(record->AbortText(rollout.current->id.name)))
    return;
  for (HistoryEntry& each : history) {
    if (each.kind != EntryKind::kFailed || !each.reason.empty() ||
        each.revision != record->place.revision || each.attempt != record->place.attempt)
      continue;
    const HistoryEntry shown = FailureOf(rollout, *rollout.current, each.time);
    each.reason = shown.reason;
    each.cause = shown.cause;
  }
}

void FollowWithoutPlan(const Rollout& rollout, kube::WallTime now, History& history) {
  const int64_t revision = RevisionOf(*rollout.current).value_or(0);
  const Trace trace(history, revision);
  if (trace.end == EntryKind::kCompleted || !IsObserved(rollout.deployment)) return;
  const Phase phase = PhaseOf(rollout);
  const apps::Timestamp time = kube::api::ToTimestamp(now);
  if (trace.is_followed && phase == Phase::kComplete) {
    AddToBeTold(rollout, {EntryKind::kCompleted, revision, time}, history);
  } else if (trace.is_followed && phase == Phase::kFailed && !trace.end) {
    AddToBeTold(rollout, FailureOf(rollout, *rollout.current, time), history);
  } else if (!trace.is_followed && phase == Phase::kRollingOut &&
             !rollout.snapshot.audience.sinks.empty() && !EndOfLatest(rollout, *rollout.current)) {
    // For those who have only just begun to listen, the start is old news, but the end is not.
    auto start = std::ranges::find_if(history, [&](const HistoryEntry& each) {
      return each.kind == EntryKind::kStarted && each.revision == revision;
    });
    if (start == history.end()) start = history.insert(start, {EntryKind::kStarted, revision});
    start->is_followed = true;
  }
}

// It also strikes the sinks that have taken their news.
Steps StoreHistory(const Rollout& rollout, const apps::ReplicaSet& replica_set, History history) {
  if (rollout.deployment.deleting || replica_set.deleting || rollout.snapshot.Undecodable())
    return {};
  for (HistoryEntry& entry : history) {
    std::erase_if(entry.untold, [&](const std::string& sink) {
      return rollout.snapshot.audience.told.contains({sink, IdOfNews(rollout.deployment, entry)});
    });
  }
  if (history == HistoryOn(replica_set)) return {};
  const std::string& name = replica_set.id.name;
  return {{Annotate{name,
                    "update the history on ReplicaSet " + name,
                    {{kHistory, HistoryAnnotation(name, std::move(history))}}},
           "a restart must find what has been told"}};
}

}  // namespace

void AddStart(const Rollout& rollout, kube::WallTime now, Create& create) {
  apps::NewReplicaSet& wanted = create.replica_set;
  History history;
  AddEndOfPrevious(rollout, now, history);
  // Otherwise the time of the creation says enough.
  if (rollout.canary.Applies() || !rollout.snapshot.audience.sinks.empty())
    AddToBeTold(rollout, StartOf(rollout, now), history);
  const std::optional<CanaryRecord> first =
      CanaryRecord::Parse(kube::api::SplitKey(wanted.annotations.Get(kCanaryState)).second);
  if (first && first->stage == Stage::kAborted && !first->abort_is_older)
    AddToBeTold(rollout, AbortOf(wanted.name, *first, now), history);
  if (!history.empty())
    wanted.annotations.Set(kHistory, HistoryAnnotation(wanted.name, std::move(history)));
}

void AddStart(const Rollout& rollout, kube::WallTime now, Refresh& refresh) {
  if (!refresh.annotations.Find(kRevision)) return;
  History history = HistoryOn(*rollout.current);
  AddEndOfPrevious(rollout, now, history);
  AddToBeTold(rollout, StartOf(rollout, now), history);
  refresh.annotations.Set(kHistory, HistoryAnnotation(refresh.name, std::move(history)));
}

void AddTurn(const Rollout& rollout, const apps::ReplicaSet& replica_set, const ReleaseTurn& turn,
             kube::WallTime now, Annotate& write) {
  const CanaryRecord& after = turn.after;
  History history = HistoryOn(replica_set);
  const size_t known = history.size();
  if (turn.obeyed) {
    history.push_back(EntryAt(EntryKind::kCommand, turn.before, now));
    history.back().command = Describe(turn.obeyed->verb);
    history.back().user = turn.obeyed->user;
    if (turn.before.IsAtStep() && !turn.before.AwaitedTest().empty())
      history.back().cause = "the test " + turn.before.AwaitedTest() + " had not passed";
  }
  if (turn.before.stage == Stage::kAborted && after.IsUnderWay())
    AddToBeTold(rollout, EntryAt(EntryKind::kStarted, after, now), history);
  if (ReachesGate(turn, history))
    AddToBeTold(rollout, EntryAt(EntryKind::kGate, after, now), history);
  if (write.abort) {
    HistoryEntry abort = AbortOf(write.name, after, now);
    if (RecordTellsWholeCause(rollout, replica_set, after)) abort.reason = ReasonOfAbort(after);
    AddToBeTold(rollout, std::move(abort), history);
  }
  if (turn.has_completed)
    AddToBeTold(rollout, EntryAt(EntryKind::kCompleted, turn.before, now), history);
  if (history.size() > known)
    write.set.Set(kHistory, HistoryAnnotation(write.name, std::move(history)));
}

Steps KeepHistory(const Rollout& rollout, kube::WallTime now) {
  const apps::ReplicaSet* current = rollout.current;
  if (current == nullptr) return {};
  if (rollout.snapshot.audience.sinks.empty() && !MayHaveOpenEntry(*current) &&
      !HasUntoldEntry(*current))
    return {};
  History history = HistoryOn(*current);
  if (rollout.canary.IsAborted()) AddCauseOfAbort(rollout, history);
  if (!rollout.canary.Applies()) FollowWithoutPlan(rollout, now, history);
  return StoreHistory(rollout, *current, std::move(history));
}

Steps KeepOlderHistory(const Rollout& rollout) {
  if (rollout.snapshot.audience.told.empty()) return {};
  for (const apps::ReplicaSet* each : rollout.Except(rollout.current)) {
    if (Steps steps = StoreHistory(rollout, *each, HistoryOn(*each)); !steps.empty()) return steps;
  }
  return {};
}

}  // namespace deployment_controller::rollout
