#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>
#include "apps/job.h"

namespace deployment_controller::rollout {

// What is known of the CronJobs that a plan names, and of the Jobs that were made from them.
struct TestSources {
  // For each CronJob that the plan names and that exists, whether it is offered as a test.
  std::map<std::string, bool> offers;
  // The Jobs of ours that the Deployment's ReplicaSets own.
  std::vector<std::shared_ptr<const apps::Job>> jobs;
  std::string problem;  // Why they cannot be read, or an empty text.
  // The daemon has looked, and its first lists are over. A command never looks.
  bool is_known = false;
};

}  // namespace deployment_controller::rollout
