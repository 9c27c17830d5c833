#pragma once

#include <functional>
#include <set>
#include <string>
#include "apps/job.h"
#include "kube/util/result.h"
#include "rollout/model/snapshot.h"

namespace deployment_controller::controller {

// The CronJobs and the Jobs, for the Deployments whose plans have tests. `key` is a Deployment's
// "namespace/name".
//
// Implementations are thread-safe.
class TestRunner {
 public:
  virtual ~TestRunner() = default;

  virtual void Start(std::function<void(const std::string& key)> wake) = 0;
  // Answers from memory, and never waits. Until the next call for the Deployment, or Forget, that
  // is woken whenever the answer may have changed.
  virtual rollout::TestSources LookUp(const rollout::Snapshot& snapshot,
                                      const std::set<std::string>& cron_jobs) = 0;
  virtual void Forget(const std::string& key) = 0;

  virtual kube::Result<apps::Job> Get(const std::string& ns, const std::string& name) = 0;
  virtual kube::Result<apps::Job> Create(const apps::NewJob& wanted) = 0;
  // Deletes its pods too. It fails with kConflict if the name now belongs to another Job.
  virtual kube::Result<void> Delete(const apps::Job& job) = 0;
};

}  // namespace deployment_controller::controller
