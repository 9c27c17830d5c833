#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "apps/pod_template.h"

namespace deployment_controller::apps {

// Records which fields some templates use, without their values.
//
// An upgraded apiserver may add new defaults to a template, which changes the template's digest.
// Removing the fields that are not in the old shape gives the old digest back, and so shows that
// the template is still the same.
//
// ReplicaSets store shapes in annotations, so no release may change how a shape is computed.
class TemplateShape {
 public:
  static TemplateShape Of(std::initializer_list<std::string_view> pod_templates);

  std::string ToString() const;
  static std::optional<TemplateShape> Parse(std::string_view text);

  struct Split {
    // The digest of the template, counting only the fields that are in the shape.
    std::optional<TemplateDigest> inside;
    // The path and the bytes of each field that is not in the shape.
    std::set<std::pair<uint32_t, std::string>> outside;
  };
  Split Apply(std::string_view pod_template) const;

 private:
  void Collect(std::string_view message, uint32_t path, int depth);
  std::string Prune(std::string_view message, uint32_t path, int depth, Split& split) const;

  std::set<uint32_t> paths_;  // For each field, a hash of the field numbers that lead to it.
};

}  // namespace deployment_controller::apps
