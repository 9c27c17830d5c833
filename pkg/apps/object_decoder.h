#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "apps/meta.h"
#include "apps/string_map.h"
#include "apps/wire.h"
#include "kube/api/identity.h"
#include "kube/util/result.h"

// The steps that the decoders of Deployments, ReplicaSets and pods share.
namespace deployment_controller::apps::wire {

struct OwnerReference {
  std::string_view kind;
  std::string_view name;
  std::string_view uid;
};

// An object's metadata, spec and status as bytes, with the common metadata fields decoded. The
// views point into the object's bytes.
struct Object {
  kube::api::Identity id;
  int64_t generation = 0;
  Timestamp created;
  Timestamp deletion;
  OwnerReference controller;
  std::string_view bytes;  // All of it.
  std::string_view metadata;
  std::string_view spec;
  std::string_view status;
};

// If the bytes are damaged, this throws, and `object` keeps the fields that came before the damage.
void SplitObject(std::string_view bytes, Object& object);

Timestamp TimeOf(std::string_view time);
StringMap::Entry MapEntryOf(std::string_view entry);
StringMap LabelsOf(std::string_view metadata);
StringMap AnnotationsOf(std::string_view metadata);

// Fails only if the object has no name. A damaged object with a name is returned with `undecodable`
// set. If it were skipped, the controller would think that it is missing and create it again.
template <typename T>
kube::Result<T> DecodeObject(std::string_view bytes, void (*take_metadata)(const Object&, T&),
                             void (*take_rest)(const Object&, T&)) {
  T decoded;
  Object object;
  try {
    SplitObject(bytes, object);
  } catch (const Malformed&) {
    decoded.undecodable = true;
  }
  if (object.id.name.empty()) {
    return kube::Error{kube::ErrorCode::kMalformed,
                       "a " + std::string(T::kResource.kind) + " has no name"};
  }
  take_metadata(object, decoded);
  try {
    take_rest(object, decoded);
  } catch (const Malformed&) {
    decoded.undecodable = true;
  }
  decoded.id = std::move(object.id);
  return decoded;
}

}  // namespace deployment_controller::apps::wire
