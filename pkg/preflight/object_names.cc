#include "preflight/object_names.h"

namespace kube::preflight {

bool IsDnsLabel(std::string_view name) {
  return name.size() <= 63 && name.find('.') == std::string_view::npos && IsDnsSubdomain(name);
}

bool IsDnsSubdomain(std::string_view name) {
  constexpr std::string_view kPunctuation = "-.";
  return !name.empty() && name.size() <= 253 &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") ==
             std::string_view::npos &&
         kPunctuation.find(name.front()) == std::string_view::npos &&
         kPunctuation.find(name.back()) == std::string_view::npos;
}

}  // namespace kube::preflight
