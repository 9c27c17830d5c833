#pragma once

#include <string>
#include <string_view>
#include "test/simulation/model/world.h"

namespace deployment_controller::simulation {

// ConfigMaps in the model: what the server, the kubelets and the garbage collector do with them.

inline constexpr std::string_view kCrashingColour = "black";  // A container that reads it crashes.
inline constexpr std::string_view kOwnContent = "a pod starts only on its revision's content";
inline constexpr std::string_view kCopyStays = "no copy goes while something names it";

apps::StoredConfigMap StoredFormOf(const ConfigMapRecord& record);

// Creates or edits a ConfigMap.
void PutConfigMap(World& world, const std::string& ns, const std::string& name,
                  const std::string& colour, const Change& change);

// The colour of a ConfigMap, or an empty text if it does not exist.
std::string ColourOf(World& world, const std::string& ns, const std::string& name);

// Lets the pod's container read its ConfigMaps. It returns false while a required one is missing.
bool ReadConfigMaps(World& world, PodRecord& pod);

// Whether a ReplicaSet, or the spec of a Deployment, names the ConfigMap.
bool IsNamed(World& world, const ConfigMapRecord& record);

// Removes a copy for the controller or the garbage collector.
void RemoveCopy(World& world, ConfigMapRecord& copy, const Change& change);

// Deletes one ConfigMap whose owners have all gone. Returns whether there was one.
bool CollectConfigMap(World& world);

}  // namespace deployment_controller::simulation
