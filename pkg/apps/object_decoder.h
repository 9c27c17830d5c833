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

// What the decoders of this package's objects share.
namespace deployment_controller::apps::wire {

struct OwnerReference {
  std::string_view kind;
  std::string_view name;
  std::string_view uid;
};

// An object's three parts, with its metadata split up. Points into the object's bytes.
struct Object {
  kube::api::Identity id;
  int64_t generation = 0;
  Timestamp created;
  Timestamp deletion;
  OwnerReference controller;
  std::string_view metadata;
  std::string_view spec;
  std::string_view status;
};

// Fills `object` as far as the bytes allow before it throws.
void SplitObject(std::string_view bytes, Object& object);

Timestamp TimeOf(std::string_view time);
StringMap::Entry MapEntryOf(std::string_view entry);
StringMap LabelsOf(std::string_view metadata);
StringMap AnnotationsOf(std::string_view metadata);

// An object that has a name but cannot be read whole is returned marked: were it skipped, it would
// look absent and be created again.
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
