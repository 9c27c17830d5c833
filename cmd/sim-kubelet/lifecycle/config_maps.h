#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "kube/api/timestamp.h"

// What a simulated container finds in the ConfigMaps that its pod names.
namespace deployment_controller::lifecycle {

// Returns a ConfigMap of the pod's namespace as the apiserver stores it, or null if there is none.
using ConfigMapReader = std::function<nlohmann::json(const std::string& name)>;

// What a container found when it started. Its status keeps this as the containerID, so a later edit
// of a ConfigMap does not reach the container, and sim-kubelet still needs no state of its own.
struct Reading {
  kube::api::Timestamp since;  // The container's age counts from here.
  int earlier_restarts = 0;    // Those before `since`, when the container had other words.
  std::string words;

  std::string ToContainerId() const;
};

// Returns null if the pod's status has no entry for this container of its spec.
const nlohmann::json& StatusOf(const nlohmann::json& pod, const nlohmann::json& container);

// Returns nothing if the container names no ConfigMap, or has not read them yet.
std::optional<Reading> ReadingIn(const nlohmann::json& container_status);

// The text in which to look for the container's words: its image, and then what it has read.
std::string WordsOf(const nlohmann::json& container, const std::optional<Reading>& reading);

// What a container runs on.
struct Settings {
  std::optional<Reading> reading;  // Empty if it has read no ConfigMap.
  std::string missing;             // If this is not empty, it says why the container cannot start.
};

// A container reads its ConfigMaps whenever it starts. So an edit reaches one that keeps crashing,
// and never one that keeps running.
Settings SettingsOf(const nlohmann::json& pod, const nlohmann::json& container,
                    const ConfigMapReader& read, kube::api::Timestamp now);

// Says which ConfigMap keeps the pod's volumes from being mounted, or returns an empty text.
std::string MissingVolume(const nlohmann::json& pod, const ConfigMapReader& read);

}  // namespace deployment_controller::lifecycle
