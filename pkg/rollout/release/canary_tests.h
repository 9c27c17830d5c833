#pragma once

#include <set>
#include <string>
#include "rollout/model/plan.h"
#include "rollout/model/rollout.h"

namespace deployment_controller::rollout {

// The Jobs that pass steps such as `preview job/smoke`.

// The CronJobs that the Deployment's plan names.
std::set<std::string> CronJobsOf(const Snapshot& snapshot);

// Whether the daemon cannot tell yet if the plan's tests can run, since its first lists are under
// way.
bool AwaitsListOfTests(const Snapshot& snapshot);

// Why the plan's tests cannot run, or an empty text.
std::string TestProblem(const Snapshot& snapshot, const CanaryPlan& steps);

// The name of the Job for the step that `record` is at, or an empty text. It is another one for
// each ReplicaSet, revision, attempt, step, size and CronJob, so a crash can make no second Job,
// and no Job can pass a step but its own.
std::string JobNameOf(const apps::ReplicaSet& canary, const CanaryRecord& record);

// The Job that the present template's step waits for. It is null if the cache lacks it.
const apps::Job* AwaitedJob(const Rollout& rollout);

// Whether the Job that is due would find no pod behind the canary's Service.
bool AwaitsEndpointsForTest(const Rollout& rollout);

// Stops the Jobs that no step waits for, and starts the one that is due.
Steps RunTests(const Rollout& rollout);

}  // namespace deployment_controller::rollout
