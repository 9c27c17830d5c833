#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kube/api/identity.h"
#include "kube/api/resource.h"
#include "kube/util/result.h"

// The Jobs that test a canary, and the CronJobs that they are made from.
namespace deployment_controller::apps {

// With the value "true", its author offers a CronJob as a test.
inline constexpr std::string_view kTestOffer = "deployment-controller.io/test";
// Our Jobs have this label, so that no others are watched.
inline constexpr std::string_view kTestRunLabel = "deployment-controller.io/test-run";

struct CronJob {
  static constexpr kube::api::Resource kResource{"batch", "v1", "cronjobs", "CronJob",
                                                 kube::api::Encoding::kProtobuf};
  static kube::Result<CronJob> Decode(std::string_view bytes);

  kube::api::Identity id;
  bool undecodable = false;
  bool is_offered = false;

  bool operator==(const CronJob&) const = default;
};

struct Job {
  static constexpr kube::api::Resource kResource{"batch", "v1", "jobs", "Job",
                                                 kube::api::Encoding::kProtobuf};
  static kube::Result<Job> Decode(std::string_view bytes);

  enum class State { kUnfinished, kSucceeded, kFailed };

  kube::api::Identity id;
  bool undecodable = false;
  kube::api::Uid owner;  // Of its controller.
  bool deleting = false;
  State state = State::kUnfinished;
  std::string failure;  // What the Job controller says about it.

  bool operator==(const Job&) const = default;
};

struct NewJob {
  std::string name;
  std::string cron_job;
  kube::api::Identity replica_set;                               // Its owner.
  std::vector<std::pair<std::string, std::string>> environment;  // For every container.
};

// Returns the JSON that creates the Job, from that of its CronJob. It fails with kConflict if that
// is no longer offered.
kube::Result<std::string> EncodeJob(const NewJob& wanted, std::string_view cron_job_json);

}  // namespace deployment_controller::apps
