#include "kube/workqueue/internal/schedule.h"

#include <algorithm>

#include "kube/api/identity.h"

namespace kube::workqueue::internal {
namespace {

constexpr int kUrgentTurnsInARow = 15;

bool GoesBefore(Lane lane, Lane other) {
  return lane != other && (lane == Lane::kCritical || other == Lane::kBackground);
}

}  // namespace

bool Schedule::Add(const std::string& key, Lane lane, SteadyTime now) {
  const auto [entry, is_new] = waiting_.try_emplace(key, Waiting{lane, now});
  Waiting& waiting = entry->second;
  if (is_new) {
    ++adds_;
    if (!running_.contains(key)) waiting.ticket = QueueOf(lane).Push(key);
    return waiting.ticket && !full_namespaces_.contains(api::SplitKey(key).first);
  }

  if (GoesBefore(lane, waiting.lane)) {
    if (waiting.ticket) {
      QueueOf(waiting.lane).Remove(*waiting.ticket);
      waiting.ticket = QueueOf(lane).Push(key);
    }
    waiting.lane = lane;
    // The key may have been held back for the reserve, which a critical key may use.
    return waiting.ticket && lane == Lane::kCritical;
  }
  return false;
}

void Schedule::AddAt(const std::string& key, Lane lane, SteadyTime due, TimerKind kind) {
  ++retries_;
  const TimerId id(key, kind);
  const auto [entry, is_new] = timers_.try_emplace(id, Timer{lane, due});
  Timer& timer = entry->second;
  if (GoesBefore(lane, timer.lane)) timer.lane = lane;
  if (!is_new) {
    if (timer.due <= due) return;
    timers_by_time_.erase({std::exchange(timer.due, due), id});
  }
  timers_by_time_.emplace(due, id);
}

std::optional<Schedule::Turn> Schedule::Take(SteadyTime now) {
  FireTimers(now);
  held_until_.reset();
  if (!HasReady()) return std::nullopt;
  if (const Duration wait = pace_.WaitOfAll(running_.size()); wait > Duration::zero()) {
    held_until_ = now + wait;
    return std::nullopt;
  }

  const Duration until_reserve = pace_.TimeUntilReserve(running_.size());
  const NamespaceSet crowded =
      until_reserve > Duration::zero() ? CrowdedNamespaces() : NamespaceSet();
  const Duration wait = WaitOfCrowded(crowded, until_reserve, now);
  NamespaceSet skipped = full_namespaces_;
  if (wait > Duration::zero()) skipped.insert(crowded.begin(), crowded.end());
  if (!HasKeyOutside(skipped)) {
    held_until_ = now + wait;
    return std::nullopt;
  }

  const Lane lane = NextLane(skipped);
  std::string key = QueueOf(lane).Pop(lane == Lane::kCritical ? full_namespaces_ : skipped);
  if (crowded.contains(api::SplitKey(key).first)) pace_.EndWaitOfCrowded();
  const SteadyTime since = waiting_.extract(key).mapped().since;
  CancelTimer({key, TimerKind::kLatestRun});
  running_.emplace(key, now);
  UpdateFullNamespaces(key);
  return Turn{std::move(key), now - since};
}

std::optional<Duration> Schedule::Done(const std::string& key, SteadyTime now) {
  const auto ran = running_.extract(key);
  if (ran.empty()) return std::nullopt;
  UpdateFullNamespaces(key);
  if (const auto again = waiting_.find(key); again != waiting_.end()) {
    again->second.ticket = QueueOf(again->second.lane).Push(key);
  }
  return now - ran.mapped();
}

bool Schedule::HasKeyOutside(const NamespaceSet& skipped) const {
  return critical_.HasKeyOutside(full_namespaces_) || urgent_.HasKeyOutside(skipped) ||
         background_.HasKeyOutside(skipped);
}

NamespaceSet Schedule::CrowdedNamespaces() const {
  NamespaceSet crowded;
  urgent_.AddNamespacesWithMoreThan(Pace::kFewKeys, crowded);
  background_.AddNamespacesWithMoreThan(Pace::kFewKeys, crowded);
  return crowded;
}

Duration Schedule::WaitOfCrowded(const NamespaceSet& crowded, Duration until_reserve,
                                 SteadyTime now) {
  const auto is_crowded = [&](const auto& entry) {
    return crowded.contains(api::SplitKey(entry.first).first);
  };
  if (!crowded.empty() && std::ranges::none_of(running_, is_crowded))
    return pace_.WaitOfCrowded(until_reserve, now);
  // While one of their keys runs, they are not starving, and wait for as long as the reserve takes.
  pace_.EndWaitOfCrowded();
  return crowded.empty() ? Duration::zero() : until_reserve;
}

FairQueue& Schedule::QueueOf(Lane lane) {
  if (lane == Lane::kCritical) return critical_;
  return lane == Lane::kUrgent ? urgent_ : background_;
}

Lane Schedule::NextLane(const NamespaceSet& skipped) {
  if (critical_.HasKeyOutside(full_namespaces_)) return Lane::kCritical;
  if (background_.empty()) turns_denied_to_background_ = 0;
  // Background keys that only wait for their namespace keep the turns that they are owed.
  if (!background_.HasKeyOutside(skipped)) return Lane::kUrgent;
  if (urgent_.HasKeyOutside(skipped) && turns_denied_to_background_ < kUrgentTurnsInARow) {
    ++turns_denied_to_background_;
    return Lane::kUrgent;
  }
  turns_denied_to_background_ = 0;
  return Lane::kBackground;
}

// Call this when `key` has begun or ceased to run. Counting is cheap: each worker runs one key.
void Schedule::UpdateFullNamespaces(const std::string& key) {
  if (max_running_per_namespace_ == 0) return;
  const std::string ns(api::SplitKey(key).first);
  const auto in_namespace = [&ns](const auto& entry) {
    return api::SplitKey(entry.first).first == ns;
  };
  if (std::cmp_less(std::ranges::count_if(running_, in_namespace), max_running_per_namespace_)) {
    full_namespaces_.erase(ns);
  } else {
    full_namespaces_.insert(ns);
  }
}

void Schedule::FireTimers(SteadyTime now) {
  while (!timers_by_time_.empty() && timers_by_time_.begin()->first <= now) {
    const auto fired = timers_by_time_.extract(timers_by_time_.begin());
    const auto& [due, id] = fired.value();
    Add(id.first, timers_.extract(id).mapped().lane, due);
  }
}

void Schedule::CancelTimer(const TimerId& id) {
  if (const auto timer = timers_.extract(id)) timers_by_time_.erase({timer.mapped().due, id});
}

std::optional<SteadyTime> Schedule::NextDue() const {
  if (timers_by_time_.empty()) return held_until_;
  return std::min(timers_by_time_.begin()->first, held_until_.value_or(SteadyTime::max()));
}

Stats Schedule::GetStats(SteadyTime now) const {
  Stats stats{.adds = adds_,
              .retries = retries_,
              .depth = waiting_.size(),
              .running = running_.size(),
              .timers = timers_.size()};
  for (const auto& [key, since] : running_) {
    stats.unfinished_work += now - since;
    if (now - since < stats.longest_running) continue;
    stats.longest_running = now - since;
    stats.longest_running_key = key;
  }
  return stats;
}

}  // namespace kube::workqueue::internal
