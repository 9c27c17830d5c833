#pragma once

#include <functional>
#include <set>
#include <string>
#include "controller/ports/test_runner.h"
#include "test/simulation/model/jobs.h"
#include "test/simulation/model/model_cluster.h"
#include "test/simulation/model/watch.h"

namespace deployment_controller::simulation {

// One process's way to the Jobs. Every CronJob is offered. The watch and the requests have the
// faults of all others.
class ModelTestRunner final : public controller::TestRunner {
 public:
  ModelTestRunner(World& world, ModelCluster& cluster, TestRules& rules);

  void Start(std::function<void(const std::string& key)> wake) override { wake_ = std::move(wake); }
  rollout::TestSources LookUp(const rollout::Snapshot& snapshot,
                              const std::set<std::string>& cron_jobs) override;
  void Forget(const std::string& key) override { readers_.erase(key); }

  kube::Result<apps::Job> Get(const std::string& ns, const std::string& name) override;
  kube::Result<apps::Job> Create(const apps::NewJob& wanted) override;
  kube::Result<void> Delete(const apps::Job& job) override;

  // Takes the first list, if that is still to come, and then the events.
  void Follow();

  Watch<JobRecord> watch;

 private:
  void WakeAll();

  World& world_;
  ModelCluster& cluster_;
  TestRules& rules_;
  std::function<void(const std::string&)> wake_;
  std::set<std::string> readers_;
};

}  // namespace deployment_controller::simulation
