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
  }
  return false;
}

void Schedule::AddAt(const std::string& key, Lane lane, SteadyTime due) {
  ++retries_;
  const TimerId id(key, lane == Lane::kCritical);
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
  if (!HasReady()) return std::nullopt;

  std::string key = QueueOf(NextLane()).Pop(full_namespaces_);
  const SteadyTime since = waiting_.extract(key).mapped().since;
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

bool Schedule::HasReady() const {
  return critical_.HasKeyOutside(full_namespaces_) || urgent_.HasKeyOutside(full_namespaces_) ||
         background_.HasKeyOutside(full_namespaces_);
}

FairQueue& Schedule::QueueOf(Lane lane) {
  if (lane == Lane::kCritical) return critical_;
  return lane == Lane::kUrgent ? urgent_ : background_;
}

Lane Schedule::NextLane() {
  if (critical_.HasKeyOutside(full_namespaces_)) return Lane::kCritical;
  if (background_.empty()) turns_denied_to_background_ = 0;
  // Background keys that only wait for their namespace keep the turns that they are owed.
  if (!background_.HasKeyOutside(full_namespaces_)) return Lane::kUrgent;
  if (urgent_.HasKeyOutside(full_namespaces_) && turns_denied_to_background_ < kUrgentTurnsInARow) {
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

std::optional<SteadyTime> Schedule::NextDue() const {
  if (timers_by_time_.empty()) return std::nullopt;
  return timers_by_time_.begin()->first;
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
