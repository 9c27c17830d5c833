#include "rollout/release/canary_tests.h"

#include <absl/strings/str_cat.h>
#include <algorithm>
#include "apps/short_sha256.h"
#include "kube/util/text.h"

namespace deployment_controller::rollout {
namespace {

// A Job's name goes into a label of its pods, which may have 63 characters.
constexpr size_t kJobNameDigits = 10;

// It is empty unless the present template's step waits for a Job, whether or not that has begun.
std::string NameOfAwaitedJob(const Rollout& rollout) {
  const std::optional<CanaryRecord>& record = rollout.canary.record;
  const bool awaits = record && rollout.canary.Applies() && record->IsAtStep() &&
                      !record->AwaitedTest().empty() && record->clearance < Clearance::kPromoted;
  return awaits && rollout.current != nullptr && rollout.desired > 0
             ? JobNameOf(*rollout.current, *record)
             : "";
}

Steps StartJob(const Rollout& rollout, const CanaryRecord& record, const std::string& name) {
  const apps::ReplicaSet& canary = *rollout.current;
  apps::NewJob job{name,
                   record.AwaitedTest(),
                   canary.id,
                   {{"CANARY_DEPLOYMENT", rollout.deployment.id.name},
                    {"CANARY_REVISION", std::to_string(record.place.revision)},
                    {"CANARY_HASH", std::string(canary.labels.Get(apps::kHashLabel))}}};
  if (const Router* router = rollout.snapshot.facts.router.get();
      router != nullptr && rollout.policy.route) {
    const TrafficSide side = router->traffic().SideOf(canary.id.name);

    if (!side.services.empty())
      job.environment.emplace_back("CANARY_SERVICE", side.services.front());
  }
  return {{StartTest{std::move(job)}, "the step is passed by a test"}};
}

}  // namespace

std::set<std::string> CronJobsOf(const Snapshot& snapshot) {
  std::set<std::string> names;
  const std::optional<Setting> plan =
      SettingOf(kCanaryPlan, *snapshot.deployment, snapshot.ns.get());
  // Most plans have no slash, and cost nothing here.
  if (!plan || plan->value.find('/') == std::string_view::npos) return names;
  const kube::Result<CanaryPlan> steps = ParseCanaryPlan(plan->value);
  if (!steps) return names;
  for (const CanaryStep& step : *steps) {
    if (!step.cron_job.empty()) names.insert(step.cron_job);
  }
  return names;
}

bool AwaitsListOfTests(const Snapshot& snapshot) {
  return snapshot.tests.blindness.is_unknown && !snapshot.onlooker_time &&
         !CronJobsOf(snapshot).empty();
}

std::string TestProblem(const Snapshot& snapshot, const CanaryPlan& steps) {
  const TestSources& tests = snapshot.tests;
  for (const CanaryStep& step : steps) {
    if (step.cron_job.empty()) continue;
    if (!tests.blindness.problem.empty())
      return "its tests cannot be read: " + kube::Printable(tests.blindness.problem);
    const auto offer = tests.offers.find(step.cron_job);
    if (tests.blindness || (offer != tests.offers.end() && offer->second)) continue;
    return "the step \"" + step.ToString() + "\" needs a CronJob " + step.cron_job +
           " with the annotation " + std::string(apps::kTestOffer) + ": \"true\", and " +
           (offer == tests.offers.end() ? "there is none of that name" : "it lacks that");
  }
  return "";
}

std::string JobNameOf(const apps::ReplicaSet& canary, const CanaryRecord& record) {
  if (!record.hold.starts_with(kJobHoldPrefix)) return "";
  const CanaryPlace& place = record.place;
  const std::string run = absl::StrCat(canary.id.uid.ToString(), " ", place.revision, " ",
                                       place.attempt, " ", place.step, " ", record.size);
  return record.hold.substr(kJobHoldPrefix.size()) + '-' +
         apps::ToHex(apps::ShortSha256(run)[0]).substr(0, kJobNameDigits);
}

const apps::Job* AwaitedJob(const Rollout& rollout) {
  if (rollout.snapshot.tests.jobs.empty()) return nullptr;
  const std::string name = NameOfAwaitedJob(rollout);
  for (const auto& job : rollout.snapshot.tests.jobs) {
    if (job->id.name == name && job->owner == rollout.current->id.uid) return job.get();
  }
  return nullptr;
}

bool AwaitsEndpointsForTest(const Rollout& rollout) {
  const Router* router = rollout.snapshot.facts.router.get();
  return router != nullptr && rollout.policy.route && !rollout.canary.stable_is_down &&
         !NameOfAwaitedJob(rollout).empty() && rollout.canary.record->held.since &&
         router->traffic().SideOf(rollout.current->id.name).endpoints == 0;
}

Steps RunTests(const Rollout& rollout) {
  const TestSources& tests = rollout.snapshot.tests;
  if (tests.blindness) return {};
  const apps::Job* awaited = AwaitedJob(rollout);
  Steps steps;
  for (const auto& job : tests.jobs) {
    if (job.get() != awaited && job->state == apps::Job::State::kUnfinished && !job->deleting)
      steps.push_back({StopTest{job->id.name}, "no step waits for it"});
  }
  const std::optional<CanaryRecord>& record = rollout.canary.record;
  const std::string name = NameOfAwaitedJob(rollout);
  if (!steps.empty() || awaited != nullptr || name.empty() || !record || !record->held.since ||
      rollout.canary.step() == nullptr || AwaitsEndpointsForTest(rollout))
    return steps;
  return StartJob(rollout, *record, name);
}

}  // namespace deployment_controller::rollout
