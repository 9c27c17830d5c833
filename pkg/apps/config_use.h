#pragma once

#include <string>
#include <string_view>
#include <vector>
#include "apps/config_references.h"
#include "apps/pod_template.h"

namespace deployment_controller::apps {

// What a cached Deployment keeps about the ConfigMaps of its template, in place of the bytes. It is
// one buffer, which is empty for a template that names none.
class ConfigUse {
 public:
  ConfigUse() = default;
  // `digest` is the template's. It throws wire::Malformed on bad bytes.
  ConfigUse(std::string_view pod_template, const TemplateDigest& digest);

  bool empty() const { return packed_.empty(); }
  std::vector<ConfigReference> References() const;
  // The digest of WithConfigMaps(the template, `names`). One of the names must be that of a copy.
  TemplateDigest DigestWith(const std::vector<std::string>& names) const;

  // The buffer, and the value that such a buffer stands for.
  const std::string& Pack() const { return packed_; }
  static ConfigUse Unpack(std::string_view packed) {
    ConfigUse use;
    use.packed_ = packed;
    return use;
  }

  bool operator==(const ConfigUse&) const = default;

 private:
  std::string packed_;
};

}  // namespace deployment_controller::apps
