#include "apps/job.h"

#include <algorithm>

#include "apps/field_numbers.h"
#include "apps/json.h"
#include "apps/object_decoder.h"
#include "kube/util/text.h"

namespace deployment_controller::apps {
namespace {

constexpr size_t kMostFailureRules = 20;

void TakeJobCondition(std::string_view condition, Job& job) {
  using Fields = proto::JobCondition;
  if (wire::BytesOf(condition, Fields::kStatus) != "True") return;
  const std::string_view type = wire::BytesOf(condition, Fields::kType);
  if (type == "Complete") job.state = Job::State::kSucceeded;
  // FailureTarget comes first, while the Job's other pods are still ending.
  if (type != "Failed" && type != "FailureTarget") return;
  job.state = Job::State::kFailed;
  job.failure = kube::Printable(wire::BytesOf(condition, Fields::kMessage), 200);
}

// Ours come first, so that the container's own variables can refer to them.
void AddEnvironment(const NewJob& wanted, Json& container) {
  Json variables = Json::array();
  for (const auto& [name, value] : wanted.environment)
    variables.push_back({{"name", name}, {"value", value}});
  for (const Json& own : container["env"]) {
    const auto is_replaced = [&](const auto& ours) { return own.at("name") == ours.first; };
    if (std::ranges::none_of(wanted.environment, is_replaced)) variables.push_back(own);
  }
  container["env"] = std::move(variables);
}

// An evicted pod says nothing about the canary, so it does not count as a failure. That rule needs
// pods that never restart, which also keeps the log of each that has failed.
void IgnoreEvictions(Json& spec) {
  spec["template"]["spec"]["restartPolicy"] = "Never";
  spec.erase("podReplacementPolicy");
  Json& rules = spec["podFailurePolicy"]["rules"];
  if (rules.size() >= kMostFailureRules) return;
  if (rules.is_null()) rules = Json::array();
  const Json disruption = {{"type", "DisruptionTarget"}, {"status", "True"}};
  const Json rule = {{"action", "Ignore"}, {"onPodConditions", Json::array({disruption})}};
  rules.insert(rules.begin(), rule);
}

}  // namespace

kube::Result<CronJob> CronJob::Decode(std::string_view bytes) {
  return wire::DecodeObject<CronJob>(
      bytes, [](const wire::Object&, CronJob&) {},
      [](const wire::Object& object, CronJob& cron_job) {
        cron_job.is_offered = IsWord(wire::AnnotationsOf(object.metadata).Get(kTestOffer), "true");
      });
}

kube::Result<Job> Job::Decode(std::string_view bytes) {
  return wire::DecodeObject<Job>(
      bytes,
      [](const wire::Object& object, Job& job) {
        job.owner = kube::api::Uid(object.controller.uid);
        job.deleting = object.deletion != Timestamp();
      },
      [](const wire::Object& object, Job& job) {
        wire::ForEachField(object.status, [&](const wire::Field& field) {
          if (field.number == proto::JobStatus::kConditions) TakeJobCondition(field.Bytes(), job);
        });
      });
}

kube::Result<std::string> EncodeJob(const NewJob& wanted, std::string_view cron_job_json) try {
  Json cron_job = ParseReply(cron_job_json);
  const Json& offer = cron_job.at("metadata")["annotations"][std::string(kTestOffer)];
  if (!offer.is_string() || !IsWord(offer.get<std::string>(), "true"))
    return kube::Error{kube::ErrorCode::kConflict, "the CronJob is no longer offered as a test"};

  Json& source = cron_job.at("spec").at("jobTemplate");
  Json job = {{"apiVersion", "batch/v1"}, {"kind", "Job"}, {"spec", source.at("spec")}};
  Json& metadata = job["metadata"];
  metadata = {{"name", wanted.name},
              {"labels", source["metadata"]["labels"]},
              {"annotations", source["metadata"]["annotations"]}};
  metadata["labels"][std::string(kTestRunLabel)] = "true";
  metadata["ownerReferences"].push_back({{"apiVersion", "apps/v1"},
                                         {"kind", "ReplicaSet"},
                                         {"name", wanted.replica_set.name},
                                         {"uid", wanted.replica_set.uid.ToString()},
                                         {"controller", true}});

  Json& spec = job["spec"];
  // A result that has gone before we saw it would run the test again.
  spec.erase("ttlSecondsAfterFinished");
  IgnoreEvictions(spec);
  Json& pod = spec["template"]["spec"];
  for (const char* list : {"initContainers", "containers"}) {
    for (Json& container : pod[list]) AddEnvironment(wanted, container);
  }
  return Dump(job);
} catch (const Json::exception&) {
  return kube::Error{kube::ErrorCode::kMalformed, "CronJob " + wanted.cron_job + " cannot be read"};
}

}  // namespace deployment_controller::apps
