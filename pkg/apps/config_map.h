#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>
#include "kube/api/identity.h"
#include "kube/api/resource.h"
#include "kube/util/result.h"

namespace deployment_controller::apps {

// On a Deployment or a Namespace, it chooses the ConfigMaps that are part of a revision. On a
// ConfigMap, the value `none` keeps it out.
inline constexpr std::string_view kConfigSetting = "deployment-controller.io/config";

// The parts of a ConfigMap that the controller reads. Its size does not depend on that of the data.
struct ConfigMap {
  static constexpr kube::api::Resource kResource{"", "v1", "configmaps", "ConfigMap",
                                                 kube::api::Encoding::kProtobuf};
  static kube::Result<ConfigMap> Decode(std::string_view bytes);
  // The form in which the cache holds it.
  std::string Pack() const;
  static ConfigMap Unpack(std::string_view packed);
  // Only a copy is ever written, so only a copy keeps its UID.
  void TrimForCache();

  kube::api::Identity id;
  bool undecodable = false;  // Decode could not read all of it.
  // Twelve hexadecimal digits that stand for data and binaryData. They go into the names of copies.
  std::string content;
  bool opted_out = false;
  // Only a copy has these: its owners that are Deployments, and the OwnerMark of each other one.
  std::vector<kube::api::Uid> deployments;
  std::vector<uint32_t> other_owners;

  bool operator==(const ConfigMap&) const = default;
};

// It tells the few owners of one copy apart, in a quarter of the memory of their UIDs.
uint32_t OwnerMark(const kube::api::Uid& owner);

// A ConfigMap as the server returned it, with the data that the cache leaves out.
struct StoredConfigMap {
  static kube::Result<StoredConfigMap> Decode(std::string_view bytes);

  // A digest of each value, by its key.
  std::map<std::string, std::string> DigestsByKey() const;

  ConfigMap object;
  std::string data;  // The protobuf fields data and binaryData.
};

// A Deployment or a ReplicaSet, as an owner of a copy.
struct CopyOwner {
  std::string_view kind;
  std::string name;
  kube::api::Uid uid;

  bool operator==(const CopyOwner&) const = default;
};

// Returns the protobuf that creates an immutable copy, without labels or annotations.
std::string EncodeCopy(const StoredConfigMap& original, const std::string& name,
                       const std::vector<CopyOwner>& owners);

}  // namespace deployment_controller::apps
