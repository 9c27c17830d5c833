#include "kube/workqueue/internal/schedule.h"

namespace kube::workqueue::internal {
namespace {

constexpr int kUrgentTurnsInARow = 15;

}  // namespace

bool Schedule::Add(const std::string& key, Lane lane, SteadyTime now) {
  const auto [entry, is_new] = waiting_.try_emplace(key, Waiting{lane, now});
  Waiting& waiting = entry->second;
  if (is_new) {
    ++adds_;
    if (!running_.contains(key)) waiting.ticket = QueueOf(lane).Push(key);
    return waiting.ticket.has_value();
  }

  if (lane == Lane::kUrgent && waiting.lane == Lane::kBackground) {
    waiting.lane = lane;
    if (waiting.ticket) {
      background_.Remove(*waiting.ticket);
      waiting.ticket = urgent_.Push(key);
    }
  }
  return false;
}

void Schedule::AddAt(const std::string& key, Lane lane, SteadyTime due) {
  ++retries_;
  const auto [entry, is_new] = timers_.try_emplace(key, Timer{lane, due});
  Timer& timer = entry->second;
  if (lane == Lane::kUrgent) timer.lane = lane;
  if (!is_new) {
    if (timer.due <= due) return;
    timers_by_time_.erase({std::exchange(timer.due, due), key});
  }
  timers_by_time_.emplace(due, key);
}

std::optional<Schedule::Turn> Schedule::Take(SteadyTime now) {
  FireTimers(now);
  if (!HasReady()) return std::nullopt;

  std::string key = QueueOf(NextLane()).Pop();
  const SteadyTime since = waiting_.extract(key).mapped().since;
  running_.emplace(key, now);
  return Turn{std::move(key), now - since};
}

std::optional<Duration> Schedule::Done(const std::string& key, SteadyTime now) {
  const auto ran = running_.extract(key);
  if (ran.empty()) return std::nullopt;
  if (const auto again = waiting_.find(key); again != waiting_.end()) {
    again->second.ticket = QueueOf(again->second.lane).Push(key);
  }
  return now - ran.mapped();
}

Lane Schedule::NextLane() {
  if (background_.empty()) {
    turns_denied_to_background_ = 0;
    return Lane::kUrgent;
  }
  if (!urgent_.empty() && turns_denied_to_background_ < kUrgentTurnsInARow) {
    ++turns_denied_to_background_;
    return Lane::kUrgent;
  }
  turns_denied_to_background_ = 0;
  return Lane::kBackground;
}

void Schedule::FireTimers(SteadyTime now) {
  while (!timers_by_time_.empty() && timers_by_time_.begin()->first <= now) {
    const auto fired = timers_by_time_.extract(timers_by_time_.begin());
    const auto& [due, key] = fired.value();
    Add(key, timers_.extract(key).mapped().lane, due);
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
