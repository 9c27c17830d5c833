#include "commands/live_list.h"

#include <utility>
#include "commands/explain_snapshot.h"

namespace deployment_controller::commands {
namespace {

constexpr std::chrono::seconds kQuietExplainPeriod(15);

}  // namespace

kube::Result<LiveList> LiveList::Start(const Connection& connection,
                                       const snapshot::SurveyScope& scope) {
  auto survey = snapshot::LiveSurvey::Start(connection.client, scope);
  if (!survey) return survey.error();
  return LiveList(*std::move(survey), connection.addressing);
}

LiveList::Changes LiveList::TakeChanges() {
  const kube::SteadyTime now = kube::SystemClock().Steady();
  std::set<std::string> keys = survey_->TakeChanges();
  // Without the cluster, time would only turn what is out of date into false stalls.
  if (survey_->Trouble().empty()) {
    for (const auto& [key, due] : due_) {
      if (due <= now) keys.insert(key);
    }
  }

  Changes changes;
  for (const std::string& key : keys) {
    due_.erase(key);
    const bool found =
        survey_->Visit(key, [&](rollout::Snapshot snapshot, const snapshot::PodDetails& details) {
          changes.explained.push_back(ExplainSnapshot(std::move(snapshot), details, addressing_));
          if (changes.explained.back().state != explain::State::kComplete)
            due_[key] = now + kQuietExplainPeriod;
        });
    if (!found) changes.gone.push_back(key);
  }
  return changes;
}

}  // namespace deployment_controller::commands
