#include "kube/events/correlator.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <limits>
#include <utility>

namespace kube::events {
namespace {

constexpr size_t kDistinctBeforeCombining = 9;
constexpr Duration kAggregationInterval = std::chrono::minutes(10);
constexpr TokenBucket::Rate kRate{std::chrono::minutes(5), 25};
constexpr TokenBucket::Rate kMilestoneRate{kRate.interval, 150};
constexpr size_t kLongestName = 253;

std::string Hex(uint64_t number) { return absl::StrCat(absl::Hex(number, absl::kZeroPad16)); }

}  // namespace

std::optional<Event> Correlator::Correlate(Occurrence occurrence, SteadyTime now) {
  const std::hash<std::string> hash;
  const std::string object = occurrence.object.Key() + '\n' + occurrence.object.uid.ToString() +
                             (occurrence.type == Type::kNormal ? "\nNormal" : "\nWarning") +
                             (occurrence.milestone ? "\nMilestone" : "");
  const std::string reason = object + '\n' + occurrence.reason;

  Hash series_key = hash(reason + '\n' + occurrence.message);
  if (!occurrence.milestone && ShouldCombine(hash(reason), series_key, now)) {
    series_key = hash(reason);
    occurrence.message.insert(0, "(combined from similar events): ");
  }

  // An occurrence that the rate limit drops below is still counted, and shows in the next Event
  // that is written.
  Series& series = series_[series_key];
  if (series.count == 0) series = {NewName(occurrence), api::ToTimestamp(occurrence.time)};
  if (series.count < std::numeric_limits<int32_t>::max()) ++series.count;

  const TokenBucket::Rate& rate = occurrence.milestone ? kMilestoneRate : kRate;
  TokenBucket& bucket = buckets_[hash(object)];
  if (now < bucket.HasAt(rate, 1)) return std::nullopt;
  bucket.Take(rate, now);
  return Event{.name = series.name,
               .first_time = series.first_time,
               .count = series.count,
               .last = std::move(occurrence),
               .sent_before = std::exchange(series.sent, true)};
}

bool Correlator::ShouldCombine(Hash reason, Hash message, SteadyTime now) {
  Similar& similar = similar_[reason];
  if (now - similar.last > kAggregationInterval) similar.messages.clear();
  similar.last = now;

  if (std::ranges::find(similar.messages, message) != similar.messages.end()) return false;
  similar.messages.push_back(message);
  if (similar.messages.size() <= kDistinctBeforeCombining) return false;
  similar.messages.erase(similar.messages.begin());
  return true;
}

std::string Correlator::NewName(const Occurrence& occurrence) {
  // Names must differ even if the clock repeats a time. WriteEvent takes AlreadyExists to mean that
  // its own create was sent twice.
  const Duration since_epoch = occurrence.time.time_since_epoch();
  last_stamp_ = std::max(last_stamp_ + 1, static_cast<uint64_t>(since_epoch.count()));

  std::string name = occurrence.object.name + '.' + Hex(last_stamp_);
  if (name.size() <= kLongestName) return name;

  std::string uuid = Hex(last_stamp_) + Hex(occurrence.object.uid.Hash());
  for (const size_t dash : {8, 13, 18, 23}) uuid.insert(dash, 1, '-');
  return uuid;
}

}  // namespace kube::events
