#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "apps/config_use.h"
#include "apps/managed_fields.h"
#include "apps/meta.h"
#include "apps/pod_template.h"
#include "apps/selector.h"
#include "apps/string_map.h"
#include "kube/api/identity.h"
#include "kube/api/resource.h"
#include "kube/util/result.h"

namespace deployment_controller::apps {

// The value of maxSurge or maxUnavailable, such as 2 or "25%".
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
  std::optional<int32_t> terminating;  // Empty if the status does not have the field.

  bool operator==(const DeploymentCounts&) const = default;
};

// A field that a later Kubernetes has added. Protobuf gives only its number, and not its name.
struct UnknownField {
  std::string parent;   // Such as "spec.strategy".
  uint32_t number = 0;  // 0 if there is no such field.

  bool operator==(const UnknownField&) const = default;
};

struct DeploymentStatus {
  int64_t observed_generation = 0;
  DeploymentCounts counts;
  std::optional<int32_t> collision_count;
  Conditions conditions;

  bool operator==(const DeploymentStatus&) const = default;
};

// The parts of a Deployment that the controller reads.
struct Deployment {
  static constexpr kube::api::Resource kResource{"apps", "v1", "deployments", "Deployment",
                                                 kube::api::Encoding::kProtobuf};
  static kube::Result<Deployment> Decode(std::string_view bytes);

  // Drops `pod_template` if the status shows that nothing is about to be created from it.
  void TrimForCache();

  // The form in which the cache holds it.
  std::string Pack() const;
  static Deployment Unpack(std::string_view packed);

  kube::api::Identity id;
  int64_t generation = 0;
  Timestamp created;
  bool deleting = false;     // It has a deletionTimestamp.
  bool undecodable = false;  // Decode could not read all of it, so other fields may be missing.
  StringMap annotations;

  int32_t replicas = 0;
  Selector selector;
  // The protobuf bytes, exactly as the apiserver sent them. They are empty after TrimForCache has
  // dropped them, and whoever needs them must then read the Deployment. The digest is always there.
  std::string pod_template;
  TemplateDigest digest;
  ConfigUse config_use;
  bool recreate = false;  // The strategy is Recreate, and not RollingUpdate.
  CountOrPercent max_surge;
  CountOrPercent max_unavailable;
  int32_t min_ready_seconds = 0;
  std::optional<int32_t> history_limit;  // Empty if every old ReplicaSet is kept.
  bool paused = false;
  std::optional<std::chrono::seconds> deadline;  // progressDeadlineSeconds. Empty if there is none.
  UnknownField unknown_field;                    // The first that is set, outside the template.

  DeploymentStatus status;
  std::string observed_by;  // The field manager that last changed status.observedGeneration.
  // A rollback has made us the manager of fields that belong to whoever applies the Deployment.
  bool has_borrowed_fields = false;
  TemplateWriter template_writer = TemplateWriter::kUnknown;

  bool operator==(const Deployment&) const = default;
};

}  // namespace deployment_controller::apps
