#pragma once

#include <iosfwd>
#include <string>

#include "apps/pod_template.h"

namespace deployment_controller::simulation {

// What a pod template means. The model judges by this; the controller sees only bytes and digests.
struct Template {
  static constexpr int kImages = 4;
  static constexpr int kBrokenImage = 0;

  int image = 1;
  bool debug = false;     // An environment variable: a change that leaves the outline as it is.
  bool injected = false;  // The webhook's sidecar.

  bool broken() const { return image == kBrokenImage; }
  bool operator==(const Template&) const = default;
};

std::ostream& operator<<(std::ostream& out, const Template& pod_template);

struct Rendering {
  Template meaning;
  bool upgraded = false;  // With the default that a newer apiserver adds to each container.
  std::string bytes;
  std::string bytes_with_hash;  // As a ReplicaSet has it.
  apps::TemplateDigest digest;
};

const Rendering& Render(const Template& meaning, bool upgraded);

// `digest` must be a rendering's.
Template MeaningOf(const apps::TemplateDigest& digest);

}  // namespace deployment_controller::simulation
