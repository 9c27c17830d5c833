#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Pod templates as protobuf. They are never decoded whole, so that a field which this program has
// never heard of counts like any other.
namespace deployment_controller::apps {

// What a template means. ReplicaSets store digests in annotations, so the method is frozen.
struct TemplateDigest {
  // Of the parts that users change most, and that no apiserver upgrade changes.
  uint64_t outline = 0;
  // Of everything, but for the hash label and the spelling of quantities.
  std::array<uint64_t, 2> whole{};

  std::string ToString() const;
  static std::optional<TemplateDigest> Parse(std::string_view text);

  bool operator==(const TemplateDigest&) const = default;
};

// Relies on the apiserver writing fields, and map entries, in a fixed order. Empty for bad bytes.
std::optional<TemplateDigest> DigestTemplate(std::string_view pod_template);

// The template of a whole ReplicaSet or Deployment. Empty for bad bytes.
std::string_view TemplateOf(std::string_view object);

// Of the containers that are not init containers, in order.
std::vector<std::string> ImagesOf(std::string_view pod_template);

}  // namespace deployment_controller::apps
