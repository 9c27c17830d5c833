#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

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
  std::optional<int32_t> terminating;
  Conditions conditions;

  bool operator==(const ReplicaSetStatus&) const = default;
};

// What the controller reads of a ReplicaSet: a digest stands in for the template.
struct ReplicaSet {
  static constexpr kube::api::Resource kResource{"apps", "v1", "replicasets", "ReplicaSet",
                                                 kube::api::Encoding::kProtobuf};
  static kube::Result<ReplicaSet> Decode(std::string_view bytes);

  kube::api::Identity id;
  int64_t generation = 0;
  Timestamp created;
  bool deleting = false;
  bool undecodable = false;
  kube::api::Uid owner;  // The controller's, of any kind. Empty for an orphan.
  StringMap labels;
  StringMap annotations;

  int32_t size = 0;  // spec.replicas
  int32_t min_ready_seconds = 0;
  TemplateDigest digest;

  ReplicaSetStatus status;

  bool operator==(const ReplicaSet&) const = default;
};

// What a new ReplicaSet does not take from its Deployment.
struct NewReplicaSet {
  std::string name;
  std::string hash;
  int32_t size = 0;
  StringMap annotations;
};

// The protobuf to post. The template's bytes are spliced in, so unknown fields arrive intact.
// `owner` must not be marked undecodable.
std::string EncodeReplicaSet(const Deployment& owner, const NewReplicaSet& wanted);

}  // namespace deployment_controller::apps
