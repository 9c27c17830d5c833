#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace deployment_controller::apps {

// The name of a copy of a ConfigMap, such as "settings-copy-5f7b9c2d41e8-07a2c3". ReplicaSets'
// templates have these names, so no release may change how they are made.
struct CopyName {
  // The content of an optional ConfigMap that does not exist. No such copy is ever created.
  static constexpr std::string_view kAbsent = "000000000000";

  // It is empty for any other name. The result points into `name`.
  static std::optional<CopyName> Parse(std::string_view name);

  std::string ToString() const;

  std::string_view stem;
  std::string_view content;  // As ConfigMap has it.
  std::string_view owner;    // It stands for the name of the Deployment.
};

// Each Deployment has copies of its own. They go by its name, which a backup keeps.
std::string NameOfCopy(std::string_view original, std::string_view content,
                       std::string_view deployment);

// What a ConfigMap's name and those of its copies have in common. That is the original's name,
// unless it is too long to leave room for the rest.
std::string StemOf(std::string_view name);

// False if `bytes` cannot contain the name of a copy. This is much quicker than decoding them.
bool MayNameCopy(std::string_view bytes);

}  // namespace deployment_controller::apps
