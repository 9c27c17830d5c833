#include "controller/pass/test_jobs.h"

#include <algorithm>
#include "rollout/records/annotations.h"
#include "rollout/release/canary_tests.h"

namespace deployment_controller::controller {
namespace {

// No event tells that a list is overdue, that a failing watch works again, or that a Job has ended
// after somebody took our label from it.
constexpr std::chrono::seconds kLookAtJobsAgain(10);

bool IsAtTest(const apps::ReplicaSet& replica_set) {
  // Most records need not be parsed.
  if (replica_set.size == 0 ||
      replica_set.annotations.Get(rollout::kCanaryState).find(rollout::kJobHoldPrefix) ==
          std::string_view::npos)
    return false;
  const std::optional<rollout::CanaryRecord> record = rollout::CanaryRecordOf(replica_set);
  return record && record->IsAtStep() && !record->AwaitedTest().empty();
}

}  // namespace

void LookUpTests(Pass& pass) {
  if (pass.tests == nullptr || !pass.write_policy.RunsRollouts()) return;
  rollout::Snapshot& snapshot = pass.snapshot;
  const std::set<std::string> cron_jobs = rollout::CronJobsOf(snapshot);
  const bool has_tests =
      !cron_jobs.empty() ||
      std::ranges::any_of(snapshot.replica_sets, [](const auto& each) { return IsAtTest(*each); });
  if (!has_tests && !pass.memory.reads_tests) return;
  snapshot.tests = pass.tests->LookUp(snapshot, cron_jobs);
  if (snapshot.tests.blindness)
    pass.report.WakeAfter(kLookAtJobsAgain, kube::workqueue::Lane::kBackground);
  // A Job must still be stopped after its step has left the plan.
  pass.memory.reads_tests = has_tests || snapshot.tests.blindness.is_unknown ||
                            std::ranges::any_of(snapshot.tests.jobs, [](const auto& each) {
                              return each->state == apps::Job::State::kUnfinished;
                            });
  if (!pass.memory.reads_tests) pass.tests->Forget(snapshot.deployment->id.Key());
}

kube::Result<void> WriteJob(Pass& pass, const rollout::StartTest& write) {
  const apps::NewJob& wanted = write.job;
  kube::Result<apps::Job> job = pass.tests->Create(wanted);
  if (job) {
    pass.events.push_back({"TestStarted",
                           "Created Job " + wanted.name + " from CronJob " + wanted.cron_job,
                           /*warning=*/false});
  } else if (job.error().code == kube::ErrorCode::kAlreadyExists) {
    job = pass.tests->Get(wanted.replica_set.ns, wanted.name);
    pass.report.WakeAfter(kLookAtJobsAgain, kube::workqueue::Lane::kBackground);
  }
  if (!job) return NotFoundAsConflict(job.error());
  if (job->owner != wanted.replica_set.uid)
    return kube::Error{kube::ErrorCode::kInvalid, "a Job of that name exists, which ReplicaSet " +
                                                      wanted.replica_set.name + " does not own"};
  pass.snapshot.tests.jobs.push_back(std::make_shared<const apps::Job>(*std::move(job)));
  return {};
}

kube::Result<void> WriteJob(Pass& pass, const rollout::StopTest& write) {
  auto& jobs = pass.snapshot.tests.jobs;
  const auto job =
      std::ranges::find_if(jobs, [&](const auto& each) { return each->id.name == write.name; });
  const kube::Result<void> deleted = pass.tests->Delete(**job);
  if (!deleted && deleted.error().code != kube::ErrorCode::kNotFound) return deleted.error();
  jobs.erase(job);
  return {};
}

}  // namespace deployment_controller::controller
