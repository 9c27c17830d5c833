#include "rollout/history/news_of.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <algorithm>
#include "rollout/records/annotations.h"

namespace deployment_controller::rollout {
namespace {

News NewsAbout(const Rollout& rollout, int64_t revision, const History& history,
               const HistoryEntry* until) {
  News news{.ns = rollout.deployment.id.ns,
            .deployment = rollout.deployment.id.name,
            .group = rollout.snapshot.group.name,
            .revision = revision};
  for (const HistoryEntry& each : history) {
    if (&each == until) break;
    if (each.kind == HistoryEntry::Kind::kCommand && each.revision == revision)
      news.user = each.user;
  }
  return news;
}

std::string CommandLine(const News& news, const std::string& subcommand,
                        const std::string& flags = "") {
  return absl::StrCat("kubectl deploy ", subcommand, " ", news.deployment, flags, " -n ", news.ns);
}

}  // namespace

std::string IdOfNews(const apps::Deployment& deployment, const HistoryEntry& entry) {
  return absl::StrCat(deployment.id.uid.ToString(), "-", entry.revision, "-", entry.attempt, "-",
                      entry.step, "-",
                      std::string(HistoryEntry::kKindNames[static_cast<size_t>(entry.kind)]), "-",
                      entry.time.time_since_epoch().count());
}

News NewsOf(const Rollout& rollout, const History& history, const HistoryEntry& entry) {
  News news = NewsAbout(rollout, entry.revision, history, &entry);
  news.id = IdOfNews(rollout.deployment, entry);
  news.time = entry.time;
  news.step = entry.step;
  news.steps = entry.steps;
  news.reason = entry.reason;
  news.cause = entry.cause;
  if (entry.kind == HistoryEntry::Kind::kGate) {
    news.kind = News::Kind::kGate;
    // With these flags, it does no harm if it is pasted twice, or after a newer template has
    // arrived.
    news.command = CommandLine(news, "promote",
                               absl::StrCat(" --revision=", news.revision, " --step=", entry.step));
  } else if (entry.kind == HistoryEntry::Kind::kFailed) {
    news.kind = News::Kind::kFailed;
    news.command = CommandLine(news, "explain");
  } else if (entry.kind == HistoryEntry::Kind::kCompleted) {
    news.kind = News::Kind::kCompleted;
    news.command = CommandLine(news, "history");
  } else {
    news.command =
        CommandLine(news, "explain", absl::StrCat(" --watch --revision=", news.revision));
  }
  return news;
}

News NewsOfStall(const Rollout& rollout, const apps::Condition& stalled) {
  const apps::ReplicaSet* current = rollout.current;
  News news = current != nullptr ? NewsAbout(rollout, RevisionOf(*current).value_or(0),
                                             HistoryOn(*current), nullptr)
                                 : NewsAbout(rollout, rollout.NextRevision(), {}, nullptr);
  news.id = absl::StrCat(rollout.deployment.id.uid.ToString(), "-", news.revision, "-stalled-",
                         stalled.reason, "-", stalled.updated.time_since_epoch().count());
  news.kind = News::Kind::kStall;
  news.time = stalled.updated;
  if (const std::optional<CanaryRecord>& record = rollout.canary.record;
      record && rollout.canary.IsUnderWay()) {
    news.step = record->place.step;
    news.steps = record->steps;
  }
  news.reason = stalled.reason;
  news.cause = stalled.message;
  news.command = CommandLine(news, "explain");
  return news;
}

const apps::ReplicaSet* ReplicaSetOf(const Rollout& rollout, int64_t revision) {
  const auto found = std::ranges::find_if(rollout.all, [&](const apps::ReplicaSet* each) {
    return std::ranges::count(RevisionsOf(*each), revision) > 0;
  });
  return found != rollout.all.end() ? *found : nullptr;
}

std::vector<int64_t> RevisionsOf(const apps::ReplicaSet& replica_set) {
  std::vector<int64_t> revisions;
  const std::string earlier(replica_set.annotations.Get(kRevisionHistory));
  for (const auto& each : absl::StrSplit(earlier, ',')) {
    if (const std::optional<int64_t> number = ParseInteger(std::string(each)))
      revisions.push_back(*number);
  }
  revisions.push_back(RevisionOf(replica_set).value_or(0));
  return revisions;
}

}  // namespace deployment_controller::rollout
