#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <vector>
#include "apps/deployment.h"
#include "apps/meta.h"
#include "apps/pod_template.h"
#include "apps/string_map.h"
#include "kube/api/identity.h"
#include "kube/api/resource.h"
#include "kube/util/result.h"

namespace deployment_controller::apps {

struct ReplicaSetStatus {
  int64_t observed_generation = 0;
  int32_t replicas = 0;
  int32_t ready = 0;
  int32_t available = 0;
  std::optional<int32_t> terminating;  // Empty if the status does not have the field.
  Conditions conditions;

  bool operator==(const ReplicaSetStatus&) const = default;
};

// The parts of a ReplicaSet that the controller reads. To save memory, only the digest of the
// template is kept.
struct ReplicaSet {
  static constexpr kube::api::Resource kResource{"apps", "v1", "replicasets", "ReplicaSet",
                                                 kube::api::Encoding::kProtobuf};
  static kube::Result<ReplicaSet> Decode(std::string_view bytes);

  // The form in which the cache holds it.
  std::string Pack() const;
  static ReplicaSet Unpack(std::string_view packed);

  kube::api::Identity id;
  int64_t generation = 0;
  Timestamp created;
  bool deleting = false;     // It has a deletionTimestamp.
  bool undecodable = false;  // Decode could not read all of it, so other fields may be missing.
  kube::api::Uid owner;      // The controlling owner, whatever its kind. Empty for an orphan.
  StringMap labels;
  StringMap annotations;

  int32_t size = 0;  // spec.replicas
  int32_t min_ready_seconds = 0;
  TemplateDigest digest;
  std::vector<std::string> copies;  // The copies of ConfigMaps that the template names, sorted.
  bool template_edited = false;  // managedFields show an edit of the template after its creation.
  // When another controller last wrote to it, if that controller has set its present size.
  Timestamp sized_by_another;

  ReplicaSetStatus status;

  bool operator==(const ReplicaSet&) const = default;
};

// The fields of a new ReplicaSet that are not copied from its Deployment.
struct NewReplicaSet {
  std::string name;
  std::string hash;
  int32_t size = 0;
  StringMap annotations;
};

// Returns the protobuf that creates the ReplicaSet. The template is copied as bytes, so fields that
// this program does not know arrive intact.
// `owner` must not be marked undecodable.
std::string EncodeReplicaSet(const Deployment& owner, const NewReplicaSet& wanted);

}  // namespace deployment_controller::apps
