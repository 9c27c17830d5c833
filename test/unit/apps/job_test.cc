#include "apps/job.h"

#include <gtest/gtest.h>

#include "apps/json.h"

namespace deployment_controller::apps {
namespace {

Json OfferedCronJob() {
  return Json::parse(R"({"metadata": {"annotations": {"deployment-controller.io/test": "true"}},
    "spec": {"jobTemplate": {"metadata": {"labels": {"team": "shop"}}, "spec": {
      "ttlSecondsAfterFinished": 0, "later": "kept", "podFailurePolicy": {"rules": [{"action": "FailJob"}]},
      "template": {"spec": {"restartPolicy": "OnFailure", "initContainers": [{"name": "first"}],
        "containers": [{"env": [{"name": "URL"}, {"name": "CANARY_HASH", "value": "own"}]}]}}}}}})");
}

kube::Result<std::string> JobFrom(const std::string& cron_job) {
  return EncodeJob({"smoke-1", "smoke", {"shop", "web-1"}, {{"CANARY_HASH", "abc"}}}, cron_job);
}

TEST(EncodeJob, AddsWhatATestNeedsAndKeepsTheRest) {
  const Json job = Json::parse(*JobFrom(OfferedCronJob().dump()));
  EXPECT_EQ(job["metadata"]["labels"],
            (Json{{"team", "shop"}, {std::string(kTestRunLabel), "true"}}));
  EXPECT_EQ(job["metadata"]["ownerReferences"][0]["name"], "web-1");
  EXPECT_EQ(job["spec"], Json::parse(R"({"later": "kept",
    "podFailurePolicy": {"rules": [
      {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget", "status": "True"}]}, {"action": "FailJob"}]},
    "template": {"spec": {"restartPolicy": "Never",
      "initContainers": [{"name": "first", "env": [{"name": "CANARY_HASH", "value": "abc"}]}],
      "containers": [{"env": [{"name": "CANARY_HASH", "value": "abc"}, {"name": "URL"}]}]}}})"));
}

TEST(EncodeJob, RefusesAWithdrawnOfferAndAnyOtherShape) {
  Json cron_job = OfferedCronJob();
  cron_job["metadata"].erase("annotations");
  EXPECT_EQ(JobFrom(cron_job.dump()).error().code, kube::ErrorCode::kConflict);
  cron_job = OfferedCronJob();
  cron_job["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"] = {1};
  for (const std::string& text : {cron_job.dump(), std::string("[]"), std::string("{")})
    EXPECT_EQ(JobFrom(text).error().code, kube::ErrorCode::kMalformed) << text;
}

}  // namespace
}  // namespace deployment_controller::apps
