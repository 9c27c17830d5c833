#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <string>

#include "cmd/sim-kubelet/lifecycle/pod.h"

namespace deployment_controller::lifecycle {

using nlohmann::json;

inline kube::api::Timestamp At(int second) {
  return kube::api::Timestamp(std::chrono::seconds(1'000'000 + second));
}

// One pod, to which steps are applied as the apiserver would. It starts at second 0.
class SimulatedPod : public testing::Test {
 protected:
  void AddContainer(const char* kind, const char* image) {
    pod_["spec"][kind].push_back({{"name", image}, {"image", image}});
  }

  Step StepAt(int second) {
    const auto read = [this](const std::string& name) {
      ++reads_;
      return config_maps_.value(name, json());
    };
    Step step = NextStep(pod_, read, At(second));
    if (step.status_patch.empty()) return step;

    json patch = json::parse(step.status_patch);
    for (const json& condition : patch["status"]["conditions"]) {
      conditions_[condition["type"].get<std::string>()] = condition;
    }
    patch["status"]["conditions"] = json::array();
    for (const json& condition : conditions_) patch["status"]["conditions"].push_back(condition);
    pod_.merge_patch(patch);
    return step;
  }

  void DeleteAt(int second, int grace) {
    pod_["metadata"] = {{"deletionTimestamp", kube::api::FormatTimestamp(At(second + grace))},
                        {"deletionGracePeriodSeconds", grace}};
  }

  json Status(const std::string& path) { return pod_[json::json_pointer("/status/" + path)]; }
  json Condition(const char* type, const char* key = "status") { return conditions_[type][key]; }

  json pod_;
  json conditions_ = json::object();
  json config_maps_ = json::object();  // By name.
  int reads_ = 0;
};

}  // namespace deployment_controller::lifecycle
