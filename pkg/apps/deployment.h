#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "apps/meta.h"
#include "apps/pod_template.h"
#include "apps/selector.h"
#include "apps/string_map.h"
#include "kube/api/identity.h"
#include "kube/api/resource.h"
#include "kube/util/result.h"

namespace deployment_controller::apps {

struct CountOrPercent {
  int32_t value = 0;
  bool percent = false;

  bool operator==(const CountOrPercent&) const = default;
};

struct DeploymentCounts {
  int32_t replicas = 0;
  int32_t updated = 0;
  int32_t ready = 0;
  int32_t available = 0;
  int32_t unavailable = 0;
  std::optional<int32_t> terminating;

  bool operator==(const DeploymentCounts&) const = default;
};

struct DeploymentStatus {
  int64_t observed_generation = 0;
  DeploymentCounts counts;
  std::optional<int32_t> collision_count;
  Conditions conditions;

  bool operator==(const DeploymentStatus&) const = default;
};

// What the controller reads of a Deployment.
struct Deployment {
  static constexpr kube::api::Resource kResource{"apps", "v1", "deployments", "Deployment",
                                                 kube::api::Encoding::kProtobuf};
  static kube::Result<Deployment> Decode(std::string_view bytes);

  kube::api::Identity id;
  int64_t generation = 0;
  Timestamp created;
  bool deleting = false;
  bool undecodable = false;
  StringMap annotations;

  int32_t replicas = 0;
  Selector selector;
  std::string pod_template;  // As the server sent it.
  TemplateDigest digest;
  bool recreate = false;
  CountOrPercent max_surge;
  CountOrPercent max_unavailable;
  int32_t min_ready_seconds = 0;
  std::optional<int32_t> history_limit;  // Empty: keep everything.
  bool paused = false;
  std::optional<std::chrono::seconds> deadline;

  DeploymentStatus status;
  std::string observed_by;  // The field manager that last moved status.observedGeneration.

  bool operator==(const Deployment&) const = default;
};

}  // namespace deployment_controller::apps
