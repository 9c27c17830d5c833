#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "apps/json.h"
#include "traffic/objects.h"

// Reads JSON of any shape without throwing, and has the metadata that all our objects share. It is
// for source files only.
namespace deployment_controller::traffic {

using apps::Json;

// These give null, an empty list, or `otherwise` for a member that is missing or has another type.
const Json& Member(const Json& object, const char* key);
const Json& Items(const Json& object, const char* key);
std::string Text(const Json& object, const char* key, const std::string& otherwise = "");
// The result is from 0 to `most`.
int64_t Number(const Json& object, const char* key, int64_t most);
std::optional<int32_t> Weight(const Json& value);

apps::StringMap StringsOf(const Json& object);
Json JsonOf(const apps::StringMap& strings);

inline constexpr int64_t kHighestPort = 65535;

// A targetPort as the server takes it: a number for digits, or a name. It is null for other texts.
Json JsonOfTarget(std::string_view target);

// Copying and dumping recurse, so this leaves out what is nested deeper than any field of ours.
Json ParseWithoutDepths(std::string_view text);
kube::Result<Json> ParseObject(std::string_view text, kube::api::Identity& id);

// Whether a reference, such as a backend, is to a Service in the namespace `ns`.
bool IsLocalService(const Json& reference, const std::string& ns);

// Whether a write of ours has made us the manager of a field of the spec.
bool IsBorrowed(const Json& metadata);
// The managedFields with which we give up all our fields.
Json ManagersWithoutUs(const Json& metadata);

std::optional<CopyMark> MarkIn(const Json& metadata);
// For a create or a merge patch. Without `existing`, the version's ReplicaSet becomes the owner.
Json MetadataOfCopy(const std::string& name, const CopyMark& mark, const kube::api::Uid& owner,
                    const kube::api::Identity* existing);

}  // namespace deployment_controller::traffic
