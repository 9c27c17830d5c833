#include "controller/pass/telling.h"

#include <absl/strings/str_split.h>
#include <algorithm>
#include <iterator>
#include <set>
#include "kube/util/text.h"
#include "rollout/history/news_of.h"
#include "rollout/history/turns.h"
#include "rollout/records/conditions.h"

namespace deployment_controller::controller {
namespace {

constexpr size_t kMostSinksOfDeployment = 10;
// The news of an abort waits this long for the status to have its cause.
constexpr std::chrono::seconds kLongestWaitForCause(10);
constexpr std::chrono::seconds kTryTellingAgain(5);

bool Tells(const Pass& pass) {
  return pass.write_policy.writes && pass.write_policy.plans_rollouts;
}

std::string ProblemOfSink(const Pass& pass, const std::string& sink) {
  if (pass.notifier == nullptr) return "the daemon has no --notifications-file";
  return pass.notifier->ProblemOf(sink, pass.snapshot.deployment->id.ns);
}

void ChooseSinks(const Pass& pass, rollout::Audience& audience) {
  const std::optional<rollout::Setting> setting =
      rollout::SettingOf(rollout::kNotify, *pass.snapshot.deployment, pass.snapshot.ns.get());
  if (!setting || setting->IsNone()) return;
  const std::set<std::string> names =
      absl::StrSplit(std::string(setting->value), absl::ByAnyChar(", \t\r\n"), absl::SkipEmpty());
  if (names.empty() || names.size() > kMostSinksOfDeployment) {
    audience.warnings.push_back(
        {"InvalidAnnotation", "Nothing is sent, because " + std::string(rollout::kNotify) +
                                  " must be none, or the names of 1 to " +
                                  std::to_string(kMostSinksOfDeployment) + " sinks."});
    return;
  }
  for (const std::string& name : names) {
    if (const std::string problem = ProblemOfSink(pass, name); problem.empty()) {
      audience.sinks.push_back(name);
    } else {
      audience.warnings.push_back(
          {"InvalidAnnotation",
           "Nothing is sent to " + kube::Printable(name, 100) + ", because " + problem + '.'});
    }
  }
}

// Returns false if they should be asked for again.
bool AddImages(const Pass& pass, const rollout::Rollout& rollout, rollout::News& news) {
  const apps::ReplicaSet* replica_set = ReplicaSetOf(rollout, news.revision);
  if (replica_set == nullptr || !news.images.empty()) return true;
  const auto& known = pass.snapshot.facts.stored_templates;
  if (const auto found = known.find(replica_set->id.name); found != known.end()) {
    news.images = apps::ImagesOf(found->second);
    return true;
  }
  const kube::Result<StoredReplicaSet> read =
      pass.cluster.GetReplicaSet(news.ns, replica_set->id.name);
  if (read) news.images = apps::ImagesOf(read->pod_template);
  return read || read.error().code == kube::ErrorCode::kNotFound;
}

// `waiting` has the sinks that an earlier entry has yet to be sent to, so that the order is kept.
void TellEntry(const Pass& pass, const rollout::Rollout& rollout, const rollout::History& history,
               const rollout::HistoryEntry& entry, std::set<std::string>& waiting) {
  const kube::Duration age = pass.clock.Wall() - entry.time;
  const bool awaits_cause = entry.kind == rollout::HistoryEntry::Kind::kFailed &&
                            entry.reason.empty() && rollout.canary.IsAborted() &&
                            age >= kube::Duration::zero() && age < kLongestWaitForCause;
  if (entry.untold.empty()) return;
  rollout::News news = NewsOf(rollout, history, entry);
  for (const std::string& sink : entry.untold) {
    if (waiting.contains(sink) || !ProblemOfSink(pass, sink).empty() ||
        pass.notifier->DeliveryOf(sink, news.id) != Notifier::Delivery::kUnknown)
      continue;
    if (awaits_cause || !AddImages(pass, rollout, news) || !pass.notifier->Send(sink, news))
      waiting.insert(sink);
  }
}

void ForgetStoredDeliveries(const Pass& pass, const rollout::Rollout& rollout) {
  auto stored = pass.snapshot.audience.told;
  if (stored.empty()) return;
  for (const apps::ReplicaSet* replica_set : rollout.all) {
    for (const rollout::HistoryEntry& entry : rollout::HistoryOn(*replica_set)) {
      for (const std::string& sink : entry.untold)
        stored.erase({sink, IdOfNews(rollout.deployment, entry)});
    }
  }
  for (const auto& [sink, id] : stored) pass.notifier->Forget(sink, id);
}

}  // namespace

void LookUpAudience(Pass& pass) {
  if (!Tells(pass)) return;
  rollout::Audience& audience = pass.snapshot.audience = {};
  ChooseSinks(pass, audience);
  for (const auto& replica_set : pass.snapshot.replica_sets) {
    if (!rollout::HasUntoldEntry(*replica_set)) continue;
    for (const rollout::HistoryEntry& entry : rollout::HistoryOn(*replica_set)) {
      for (const std::string& sink : entry.untold) {
        std::string id = IdOfNews(*pass.snapshot.deployment, entry);
        // The operator may have taken the sink away meanwhile.
        if (!ProblemOfSink(pass, sink).empty() ||
            pass.notifier->DeliveryOf(sink, id) == Notifier::Delivery::kOver)
          audience.told.emplace(sink, std::move(id));
      }
    }
  }
}

void TellHistory(Pass& pass) {
  const rollout::Snapshot& snapshot = pass.snapshot;
  const auto has_work = [](const auto& each) {
    return rollout::HasUntoldEntry(*each) || rollout::MayHaveOpenEntry(*each);
  };
  if (!Tells(pass) ||
      (snapshot.audience.told.empty() && std::ranges::none_of(snapshot.replica_sets, has_work)))
    return;
  const rollout::Rollout rollout = pass.View();
  // The status that this pass has written may call for an entry.
  if (!pass.attempt.error && !pass.attempt.backing_off &&
      !KeepHistory(rollout, pass.clock.Wall()).empty())
    pass.WakeAfter(std::chrono::milliseconds(100));
  if (pass.notifier == nullptr) return;
  ForgetStoredDeliveries(pass, rollout);

  // After a rollback, one ReplicaSet has the entries of several revisions.
  rollout::History history;
  for (const apps::ReplicaSet* each : rollout.all) {
    if (rollout::HasUntoldEntry(*each))
      std::ranges::move(rollout::HistoryOn(*each), std::back_inserter(history));
  }
  std::ranges::stable_sort(history, {}, [](const rollout::HistoryEntry& each) {
    return std::pair(each.revision, each.kind == rollout::HistoryEntry::Kind::kCompleted
                                        ? apps::Timestamp::max()
                                        : each.time);
  });
  std::set<std::string> waiting;
  for (const rollout::HistoryEntry& entry : history)
    TellEntry(pass, rollout, history, entry, waiting);
  if (!waiting.empty()) pass.report.WakeAfter(kTryTellingAgain, kube::workqueue::Lane::kBackground);
}

void TellStall(Pass& pass) {
  if (pass.snapshot.audience.sinks.empty()) return;
  TellHistory(pass);  // The start comes first.
  const rollout::Rollout rollout = pass.View();
  const apps::Condition* stalled =
      FindCondition(rollout.deployment.status.conditions, rollout::kStalled);
  // The news of an abort has the same cause.
  if (stalled == nullptr || rollout.canary.IsAborted()) return;
  rollout::News news = NewsOfStall(rollout, *stalled);
  AddImages(pass, rollout, news);
  for (const std::string& sink : pass.snapshot.audience.sinks) pass.notifier->Send(sink, news);
}

}  // namespace deployment_controller::controller
