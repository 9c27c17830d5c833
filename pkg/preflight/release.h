#pragma once

#include <compare>
#include <optional>
#include <string>

namespace deployment_controller::preflight {

// A version, without its patch number.
struct Release {
  int major = 0;
  int minor = 0;

  // The first version in `text`: "Kubernetes v1.34.3", "etcd Version: 3.4.23", "6.1.0-13-amd64".
  static std::optional<Release> Find(const std::string& text);

  std::string ToString() const { return std::to_string(major) + '.' + std::to_string(minor); }
  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the comparison with 0 for a pointer.
  auto operator<=>(const Release&) const = default;
};

}  // namespace deployment_controller::preflight
