#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace deployment_controller::apps {

// The places where a pod template names a ConfigMap: env and envFrom of any container, volumes and
// projected volumes. The functions that take a template throw wire::Malformed on bad bytes, which a
// template that has a digest does not have.
struct ConfigReference {
  std::string name;
  bool optional = false;

  bool operator==(const ConfigReference&) const = default;
};

// One for each place, in the order of the bytes.
std::vector<ConfigReference> ConfigReferencesOf(std::string_view pod_template);
std::vector<std::string> NamesOf(const std::vector<ConfigReference>& references);

// Those of the names that are copies, sorted, and each once.
std::vector<std::string> CopiesAmong(std::vector<std::string> names);
std::vector<std::string> CopiesNamedBy(std::string_view pod_template);

// Returns the template with other names. `names` has one for each place.
std::string WithConfigMaps(std::string_view pod_template, const std::vector<std::string>& names);

}  // namespace deployment_controller::apps
