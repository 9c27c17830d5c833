#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "apps/string_map.h"

// Functions on the protobuf bytes of a pod template. A template is never decoded into a struct. A
// field that a later Kubernetes adds therefore counts like any other field.
namespace deployment_controller::apps {

// Hashes of a template. Two templates with the same meaning have the same digest. ReplicaSets store
// digests in annotations, so no release may change how a digest is computed.
struct TemplateDigest {
  // Covers the fields that users change most, such as images. An upgrade of the apiserver changes
  // none of them.
  uint64_t outline = 0;
  // Covers everything except the pod-template-hash label. "1Gi" and "1024Mi" hash the same.
  std::array<uint64_t, 2> whole{};

  std::string ToString() const;
  static std::optional<TemplateDigest> Parse(std::string_view text);
  // Another digest, which also depends on `words`. Its outline does too.
  TemplateDigest With(const std::vector<std::string>& words) const;

  bool operator==(const TemplateDigest&) const = default;
};

// Returns nothing for bad bytes. The digest relies on the apiserver writing fields and map entries
// in a fixed order.
//
// For a template that names copies of ConfigMaps, it is DigestWithStems, With the names of all its
// ConfigMaps. So the digest for any other set of copies can be worked out without the bytes.
std::optional<TemplateDigest> DigestTemplate(std::string_view pod_template);

// The digest that the template would have if each of `names`, which are those of its ConfigMaps,
// were cut to its stem.
std::optional<TemplateDigest> DigestWithStems(std::string_view pod_template,
                                              std::vector<std::string> names);

// Finds the template in the bytes of a ReplicaSet or Deployment. Returns nothing for bad bytes.
std::string_view TemplateOf(std::string_view object);

// Returns the images of the template's containers, in order. Init containers are left out.
std::vector<std::string> ImagesOf(std::string_view pod_template);

// Returns the labels and the annotations of the template together, or nothing for bad bytes.
StringMap MetadataOf(std::string_view pod_template);

}  // namespace deployment_controller::apps
