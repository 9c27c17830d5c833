#pragma once

#include <iosfwd>
#include <string>

#include <tuple>
#include <vector>
#include "apps/config_use.h"
#include "apps/deployment.h"
#include "apps/pod_template.h"

namespace deployment_controller::simulation {

// What a pod template means. The model judges by this, while the controller sees only bytes and
// digests.
struct Template {
  // The images 1 to 3 work, and are called v1 to v3.
  static constexpr int kBrokenImage = 0;    // It cannot be pulled.
  static constexpr int kCrashingImage = 4;  // Its pods turn ready and then crash, again and again.
  static constexpr int kEvictedImage = 5;   // Its pods are evicted, before or after turning ready.
  static constexpr int kImages = 6;

  int image = 1;
  bool debug = false;     // It has one more field, which is not part of the outline.
  bool injected = false;  // It has the webhook's sidecar.
  // The ConfigMaps of its envFrom, or none. The first is required, and the second is optional.
  std::vector<std::string> config_maps;

  bool broken() const { return image == kBrokenImage; }
  // Whether none of its pods is available in the end.
  bool fails() const { return broken() || image == kCrashingImage || image == kEvictedImage; }
  bool operator==(const Template&) const = default;
  bool operator<(const Template& other) const {
    return std::tie(image, debug, injected, config_maps) <
           std::tie(other.image, other.debug, other.injected, other.config_maps);
  }
};

std::string ImageName(int image);

std::ostream& operator<<(std::ostream& out, const Template& pod_template);

// A template as one version of the apiserver sends it.
struct Rendering {
  Template meaning;
  bool upgraded = false;  // It has the default that the newer apiserver adds to each container.
  std::string bytes;
  std::string bytes_with_hash;  // These also have the label that a ReplicaSet adds.
  apps::TemplateDigest digest;
  apps::ConfigUse config_use;
};

const Rendering& Render(const Template& meaning, bool upgraded);

// The template of a Deployment that the controller hands to the server, with the names in its
// bytes.
Template MeaningOf(const apps::Deployment& rolled_out);
// For both functions, `digest` must be that of a rendering.
const Rendering& RenderingOf(const apps::TemplateDigest& digest);
inline const Template& MeaningOf(const apps::TemplateDigest& digest) {
  return RenderingOf(digest).meaning;
}

}  // namespace deployment_controller::simulation
