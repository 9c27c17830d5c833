#include "preflight/release.h"

#include <algorithm>
#include <sstream>

namespace deployment_controller::preflight {

std::optional<Release> Release::Find(const std::string& text) {
  std::istringstream stream(text.substr(std::min(text.find_first_of("0123456789"), text.size())));
  Release release;
  char dot = 0;
  if (stream >> release.major >> dot >> release.minor && dot == '.') return release;
  return std::nullopt;
}

}  // namespace deployment_controller::preflight
