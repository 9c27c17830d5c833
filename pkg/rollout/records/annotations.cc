#include "rollout/records/annotations.h"

#include <charconv>
#include <limits>
#include <string>

#include "apps/fence.h"

namespace deployment_controller::rollout {
namespace {

constexpr size_t kLongestHistory = 2000;

std::string AppendToHistory(std::string_view history, std::string_view revision) {
  std::string joined = std::string(history) + (history.empty() ? "" : ",") + std::string(revision);
  if (joined.size() <= kLongestHistory) return joined;
  const size_t comma = joined.find(',', joined.size() - kLongestHistory - 1);
  return comma == std::string::npos ? std::string(revision) : joined.substr(comma + 1);
}

}  // namespace

bool IsOwnRecord(std::string_view key) {
  return key == kSubmittedTemplate || key == kStoredTemplate || key == kGoodRevision ||
         key == kStartedRevision || key == kCanaryState || key == kCanaryCommand ||
         key == kCanaryChecks || key == kHistory || key == kCanaryProven ||
         key == kObservedConfig || key == apps::kHeldMark;
}

std::string OwnAnnotationValue(std::string_view replica_set, std::string_view value) {
  return std::string(replica_set).append("/").append(value);
}

std::string_view OwnAnnotation(const apps::ReplicaSet& replica_set, std::string_view key) {
  const auto [name, value] = kube::api::SplitKey(replica_set.annotations.Get(key));
  return name == replica_set.id.name ? value : std::string_view();
}

std::optional<int64_t> ParseInteger(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

std::optional<int64_t> RevisionOf(const apps::ReplicaSet& replica_set) {
  return ParseInteger(replica_set.annotations.Find(kRevision).value_or("0"));
}

std::optional<int64_t> ReplicaAnnotation(const apps::ReplicaSet& replica_set,
                                         std::string_view key) {
  const std::string_view text = replica_set.annotations.Get(key);
  if (text.starts_with('+') || text.starts_with('-')) return std::nullopt;
  const std::optional<int64_t> count = ParseInteger(text);
  return count <= std::numeric_limits<int32_t>::max() ? count : std::nullopt;
}

apps::StringMap Copyable(const apps::StringMap& annotations) {
  std::vector<apps::StringMap::Entry> entries = annotations.Entries();
  std::erase_if(entries, [](const apps::StringMap::Entry& entry) {
    const std::string_view key = entry.first;
    return key == kRevision || key == kRevisionHistory || key == kDesiredReplicas ||
           key == kMaxReplicas || key == kRollbackTo || IsOwnRecord(key) ||
           key == apps::kLastAppliedAnnotation;
  });
  return apps::StringMap(std::move(entries));
}

apps::StringMap RaiseRevision(const apps::ReplicaSet& replica_set, int64_t revision) {
  const std::string_view previous = replica_set.annotations.Get(kRevision);
  if (ParseInteger(previous.empty() ? "0" : previous).value_or(revision) >= revision) return {};

  apps::StringMap raised{{kRevision, std::to_string(revision)}};
  if (!previous.empty()) {
    raised.Set(kRevisionHistory,
               AppendToHistory(replica_set.annotations.Get(kRevisionHistory), previous));
  }
  return raised;
}

}  // namespace deployment_controller::rollout
