#include "rollout/records/history_entry.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <algorithm>
#include <limits>
#include "kube/util/text.h"
#include "rollout/records/annotations.h"
#include "rollout/records/stored_fields.h"

namespace deployment_controller::rollout {
namespace {

constexpr size_t kLongestCause = 700;
constexpr size_t kLongestUser = 256;

std::optional<HistoryEntry> ParseEntry(const std::string& line) {
  const StoredFields fields = StoredFields::Parse(line);
  const auto kind = fields.Choice<HistoryEntry::Kind>("kind", HistoryEntry::kKindNames);
  const std::optional<int64_t> revision = ParseInteger(fields.Text("revision"));
  if (!kind || !revision) return std::nullopt;
  const auto count = [&](const char* key) {
    return static_cast<int32_t>(
        fields.Number(key, std::numeric_limits<int32_t>::max()).value_or(0));
  };
  const Moment time(fields.Milliseconds("at").value_or(std::chrono::milliseconds(0)));
  return HistoryEntry{.kind = *kind,
                      .revision = *revision,
                      .time = std::chrono::floor<std::chrono::seconds>(time),
                      .attempt = count("attempt"),
                      .step = count("step"),
                      .steps = count("steps"),
                      .command = fields.Prose("command"),
                      .user = fields.Prose("user"),
                      .reason = fields.Prose("reason"),
                      .cause = fields.Prose("cause"),
                      .is_followed = fields.Text("followed") == "true",
                      .untold = absl::StrSplit(fields.Prose("untold"), ',', absl::SkipEmpty())};
}

std::string LineOf(const HistoryEntry& entry) {
  StoredFields fields;
  const auto set_number = [&](const char* key, int64_t number) {
    if (number != 0) fields.Set(key, number);
  };
  const auto set_prose = [&](const char* key, const std::string& text) {
    if (!text.empty()) fields.SetProse(key, text);
  };
  fields.Set("kind", HistoryEntry::kKindNames[static_cast<size_t>(entry.kind)]);
  fields.Set("revision", entry.revision);
  set_number("at", Moment(entry.time).time_since_epoch().count());
  set_number("attempt", entry.attempt);
  set_number("step", entry.step);
  set_number("steps", entry.steps);
  set_prose("command", entry.command);
  set_prose("user", kube::Printable(entry.user, kLongestUser));
  set_prose("reason", entry.reason);
  set_prose("cause", kube::Printable(entry.cause, kLongestCause));
  if (entry.is_followed) fields.Set("followed", "true");
  set_prose("untold", absl::StrJoin(entry.untold, ","));
  return fields.ToString();
}

bool Mentions(const apps::ReplicaSet& replica_set, std::string_view field) {
  return OwnAnnotation(replica_set, kHistory).find(field) != std::string_view::npos;
}

}  // namespace

History HistoryOn(const apps::ReplicaSet& replica_set) {
  History history;
  const std::string text(OwnAnnotation(replica_set, kHistory).substr(0, kMostHistoryBytes));
  for (const auto& line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    if (std::optional<HistoryEntry> entry = ParseEntry(std::string(line)))
      history.push_back(*std::move(entry));
    if (history.size() == kMostHistoryEntries) break;
  }
  return history;
}

bool HasUntoldEntry(const apps::ReplicaSet& replica_set) {
  return Mentions(replica_set, " untold=");
}

bool MayHaveOpenEntry(const apps::ReplicaSet& replica_set) {
  return Mentions(replica_set, " followed=") || Mentions(replica_set, " kind=failed");
}

std::string HistoryAnnotation(std::string_view replica_set, History history) {
  while (true) {
    const std::string text = absl::StrJoin(
        history, "\n",
        [](std::string* out, const HistoryEntry& each) { out->append(LineOf(each)); });
    if (history.size() <= kMostHistoryEntries && text.size() <= kMostHistoryBytes)
      return OwnAnnotationValue(replica_set, text);
    // The latest entry always stays.
    const auto told = std::find_if(history.begin(), history.end() - 1,
                                   [](const HistoryEntry& each) { return each.untold.empty(); });
    history.erase(told != history.end() - 1 ? told : history.begin());
  }
}

}  // namespace deployment_controller::rollout
