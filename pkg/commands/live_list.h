#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>
#include "commands/connection.h"
#include "explain/explanation.h"
#include "snapshot/live_survey.h"

namespace deployment_controller::commands {

// Explains each Deployment of a scope, and again whenever that may come out differently. Only one
// thread may use it.
class LiveList {
 public:
  // The period at which its users call TakeChanges.
  static constexpr std::chrono::milliseconds kTick{200};

  struct Changes {
    std::vector<explain::Explanation> explained;
    std::vector<std::string> gone;  // As "namespace/name".
  };

  // It fails if the scope cannot be listed.
  static kube::Result<LiveList> Start(const Connection& connection,
                                      const snapshot::SurveyScope& scope);

  Changes TakeChanges();

  const snapshot::LiveSurvey& survey() const { return *survey_; }

 private:
  LiveList(std::unique_ptr<snapshot::LiveSurvey> survey, explain::Addressing addressing)
      : survey_(std::move(survey)), addressing_(std::move(addressing)) {}

  std::unique_ptr<snapshot::LiveSurvey> survey_;
  explain::Addressing addressing_;
  // When each unfinished Deployment is explained again, since time alone can stall it.
  std::map<std::string, kube::SteadyTime> due_;
};

}  // namespace deployment_controller::commands
