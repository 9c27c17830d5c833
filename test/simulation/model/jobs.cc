#include "test/simulation/model/jobs.h"

#include "rollout/records/annotations.h"
#include "test/simulation/model/release_manager.h"

namespace deployment_controller::simulation {
namespace {

Place PlaceIn(const apps::ReplicaSet& replica_set, std::string_view key) {
  const auto number = [&](std::string_view field) {
    return rollout::ParseInteger(FieldOf(replica_set, key, field)).value_or(0);
  };
  return {number("revision"), number("attempt"), number("step")};
}

std::string_view StateField(const apps::ReplicaSet& replica_set, std::string_view field) {
  return FieldOf(replica_set, rollout::kCanaryState, field);
}

auto KeyOfStep(const kube::api::Uid& replica_set, const Place& place) {
  return std::tuple(replica_set.ToString(), place.revision, place.attempt, place.step);
}

}  // namespace

Place StoredPlaceOf(const apps::ReplicaSet& replica_set) {
  return PlaceIn(replica_set, rollout::kCanaryState);
}

void RunJobs(World& world, int percent) {
  std::list<JobRecord>& jobs = world.server.jobs.rows;
  for (auto next = jobs.begin(); next != jobs.end();) {
    JobRecord& job = *next++;
    if (!world.random.Percent(percent)) continue;
    if (world.server.replica_sets.Find(job.object.owner) == nullptr) {
      world.server.jobs.Remove(job, {"collector", "deletes"});
    } else if (job.object.state == apps::Job::State::kUnfinished &&
               world.test_result != job.object.state) {
      job.object.state = world.test_result;
      if (job.object.state == apps::Job::State::kSucceeded)
        world.earned.insert(KeyOfStep(job.object.owner, job.place));
      world.server.jobs.Commit(job, {"job-controller", "ends"});
    }
  }
}

void TestRules::Created(const JobRecord& job) {
  for (const JobRecord& other : world_.server.jobs.rows) {
    world_.journal.Require(
        &other == &job || other.object.owner != job.object.owner || other.place != job.place,
        kOneJob, job);
  }
}

void TestRules::Patched(const apps::ReplicaSet& before, const apps::ReplicaSet& after) {
  const std::string_view verb = FieldOf(after, rollout::kCanaryCommand, "verb");
  if (verb.starts_with("promote") && FieldOf(after, rollout::kCanaryCommand, "outcome") == "done") {
    Place promoted = PlaceIn(after, rollout::kCanaryCommand);
    if (verb == "promote-full") promoted.step = 0;
    world_.earned.insert(KeyOfStep(after.id.uid, promoted));
  }
  const Place from = StoredPlaceOf(before);
  const Place to = StoredPlaceOf(after);
  const bool passes = to.revision == from.revision && to.attempt == from.attempt &&
                      StateField(before, "phase") == "stepping" &&
                      (to.step > from.step || StateField(after, "stage") == "finishing");
  if (!passes || !StateField(before, "hold").starts_with("job/")) return;
  world_.journal.Require(
      world_.earned.contains(KeyOfStep(after.id.uid, from)) ||
          world_.earned.contains(KeyOfStep(after.id.uid, {from.revision, from.attempt, 0})),
      kOwnTest, after.id.name);
}

void TestRules::CheckRest() {
  for (const DeploymentRecord& deployment : world_.server.deployments.rows) {
    const std::string_view reason = CanaryReasonOf(deployment.object);
    int running = 0;
    for (const JobRecord& job : world_.server.jobs.rows) {
      const ReplicaSetRecord* owner = world_.server.replica_sets.Find(job.object.owner);
      if (owner == nullptr || owner->object.owner != deployment.object.id.uid ||
          job.object.state != apps::Job::State::kUnfinished)
        continue;
      ++running;
      world_.journal.Require(StoredPlaceOf(owner->object) == job.place &&
                                 StateField(owner->object, "phase") == "stepping",
                             kNoJobIsLeft, job);
    }
    // Where stable is down, a failure aborts nothing.
    const auto has_failed = [](const JobRecord& each) {
      return each.object.state == apps::Job::State::kFailed;
    };
    const bool stands_still =
        deployment.object.paused ||
        deployment.object.annotations.Get(rollout::kObservedConfig) == rollout::kAwaitedConfig;
    world_.journal.Require(reason != "Testing" || running == 1 || stands_still ||
                               std::ranges::any_of(world_.server.jobs.rows, has_failed),
                           kNoJobIsLeft, deployment);
  }
}

}  // namespace deployment_controller::simulation
