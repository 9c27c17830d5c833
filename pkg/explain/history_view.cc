#include "explain/history_view.h"

#include <algorithm>
#include <map>
#include "explain/layout.h"
#include "kube/util/text.h"
#include "rollout/history/endings.h"
#include "rollout/history/news_of.h"
#include "rollout/planner/view.h"

namespace deployment_controller::explain {
namespace {

using rollout::HistoryEntry;

void AddEntry(const HistoryEntry& entry, Release& release) {
  if (entry.kind == HistoryEntry::Kind::kStarted) {
    // A retry starts it again.
    if (entry.attempt <= 1 && entry.time != apps::Timestamp()) release.started = entry.time;
    release.end.reset();
    return;
  }
  if (entry.IsEnd()) release.end = entry;
  if (!entry.IsEnd() || entry.kind == HistoryEntry::Kind::kFailed) release.events.push_back(entry);
}

std::string TimeCell(apps::Timestamp time) {
  return time == apps::Timestamp() ? "-" : kube::api::FormatTimestamp(time);
}

std::string Sentence(const HistoryEntry& entry) {
  if (entry.kind == HistoryEntry::Kind::kFailed)
    return (entry.reason.empty() ? "" : entry.reason + ": ") + entry.cause;
  const std::string step =
      "step " + std::to_string(entry.step) + " of " + std::to_string(entry.steps);
  if (entry.kind == HistoryEntry::Kind::kGate) return "reached the gate of " + step;
  return entry.command + " at " + step + ", by " +
         (entry.user.empty() ? "an unknown user" : entry.user) +
         (entry.cause.empty() ? "" : "; " + entry.cause);
}

}  // namespace

Releases ReleasesOf(const rollout::Snapshot& snapshot) {
  const rollout::Rollout rollout = rollout::ViewOf(snapshot);
  std::map<int64_t, Release> by_revision;
  for (const apps::ReplicaSet* each : rollout.all) {
    const auto stored = snapshot.facts.stored_templates.find(each->id.name);
    Release release{.replica_set = each->id.name, .started = each->created};
    if (stored != snapshot.facts.stored_templates.end())
      release.images = apps::ImagesOf(stored->second);
    for (const int64_t revision : rollout::RevisionsOf(*each)) {
      release.revision = revision;
      by_revision[revision] = release;
      release.started = {};
    }
  }
  // What a revision's own ReplicaSet has is older than what its successor has added.
  for (const bool is_own : {true, false}) {
    for (const apps::ReplicaSet* each : rollout.all) {
      for (const HistoryEntry& entry : rollout::HistoryOn(*each)) {
        const auto release = by_revision.find(entry.revision);
        if (release != by_revision.end() &&
            (release->second.replica_set == each->id.name) == is_own)
          AddEntry(entry, release->second);
      }
    }
  }

  Releases releases{rollout.deployment.id.ns, rollout.deployment.id.name};
  for (auto& [revision, release] : by_revision) releases.all.push_back(std::move(release));
  if (releases.all.empty()) return releases;
  Release& latest = releases.all.back();
  latest.is_latest = true;
  const std::optional<HistoryEntry> shown =
      rollout.canary.IsUnderWay() ? std::nullopt
                                  : EndOfLatest(rollout, *rollout.Claimed(latest.replica_set));
  if (shown && (!latest.end || shown->kind > latest.end->kind)) AddEntry(*shown, latest);
  return releases;
}

std::string_view OutcomeOf(const Release& release) {
  if (!release.end) return release.is_latest ? "under way" : "unknown";
  if (release.end->kind == HistoryEntry::Kind::kFailed && release.end->attempt > 0)
    return "aborted";
  return HistoryEntry::kKindNames[static_cast<size_t>(release.end->kind)];
}

std::string RenderText(const Releases& releases, const Style& style) {
  if (releases.all.empty())
    return kube::Printable(releases.ns + '/' + releases.name) + " has no revision yet.\n";
  std::vector<Row> rows = {{"REVISION", "STARTED", "ENDED", "OUTCOME", "IMAGES"}};
  for (const Release& each : releases.all) {
    rows.push_back({std::to_string(each.revision), TimeCell(each.started),
                    TimeCell(each.end.value_or(HistoryEntry()).time), std::string(OutcomeOf(each)),
                    Join(each.images, ", ")});
  }
  const std::vector<std::string> lines = Align(rows, style.columns);
  const std::string indent(rows.front().front().size() + 2, ' ');
  std::string text = lines.front() + '\n';
  for (size_t index = 0; index < releases.all.size(); ++index) {
    text += lines[index + 1] + '\n';
    for (const HistoryEntry& event : releases.all[index].events) {
      const std::string time = indent + TimeCell(event.time) + "  ";
      text +=
          Wrap(time + kube::Printable(Sentence(event), kLongestText), style.columns, time.size()) +
          '\n';
    }
  }
  return text;
}

}  // namespace deployment_controller::explain
