#include "kube/api/object_names.h"

namespace kube::api {
namespace {

// The length is not checked here: in a subdomain, only the length of the whole is limited.
bool HasLabelForm(std::string_view part) {
  return !part.empty() && part.front() != '-' && part.back() != '-' &&
         part.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

}  // namespace

bool IsDnsLabel(std::string_view name) { return name.size() <= 63 && HasLabelForm(name); }

bool IsDnsSubdomain(std::string_view name) {
  if (name.size() > 253) return false;
  for (size_t dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.')) {
    if (!HasLabelForm(name.substr(0, dot))) return false;
    name.remove_prefix(dot + 1);
  }
  return HasLabelForm(name);
}

}  // namespace kube::api
