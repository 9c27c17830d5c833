#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>
#include "apps/job.h"
#include "rollout/model/blindness.h"

namespace deployment_controller::rollout {

// What is known of the CronJobs that a plan names, and of the Jobs that were made from them.
struct TestSources {
  // For each CronJob that the plan names and that exists, whether it is offered as a test.
  std::map<std::string, bool> offers;
  // The Jobs of ours that the Deployment's ReplicaSets own.
  std::vector<std::shared_ptr<const apps::Job>> jobs;
  // They are unknown until the daemon has looked. A command never looks.
  Blindness blindness{.is_unknown = true};
};

}  // namespace deployment_controller::rollout
