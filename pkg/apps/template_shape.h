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

// The set of field paths that some templates use. It lets a digest taken before an apiserver
// upgrade be checked against the same template afterwards, when it has gained defaults.
// ReplicaSets store shapes in annotations, so the method is frozen.
class TemplateShape {
 public:
  static TemplateShape Of(std::initializer_list<std::string_view> pod_templates);

  std::string ToString() const;
  static std::optional<TemplateShape> Parse(std::string_view text);

  struct Split {
    std::optional<TemplateDigest> inside;  // Of the template without the other fields.
    std::set<std::pair<uint32_t, std::string>> outside;  // Those fields, by path and content.
  };
  Split Apply(std::string_view pod_template) const;

 private:
  void Collect(std::string_view message, uint32_t path, int depth);
  std::string Prune(std::string_view message, uint32_t path, int depth, Split& split) const;

  std::set<uint32_t> paths_;  // Hashed.
};

}  // namespace deployment_controller::apps
