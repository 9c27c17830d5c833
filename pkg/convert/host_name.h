#pragma once

#include <string>
#include <string_view>

namespace deployment_controller::convert {

// A Service, as a command may call it.
struct HostName {
  // Replaces the name where it is plainly this host: in a URL, before a port, or before its
  // namespace and "svc". Returns whether it has. With `is_host`, all of `text` is known to be a
  // host.
  bool Replace(std::string& text, std::string_view replacement, bool is_host) const;

  std::string name;
  std::string ns;  // Empty if the input does not give it.
};

}  // namespace deployment_controller::convert
