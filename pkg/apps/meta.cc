#include "apps/meta.h"

#include <absl/strings/ascii.h>

namespace deployment_controller::apps {

const Condition* FindCondition(const Conditions& conditions, std::string_view type) {
  for (const Condition& condition : conditions) {
    if (condition.type == type) return &condition;
  }
  return nullptr;
}

bool IsWord(std::string_view typed, std::string_view word) {
  std::string text(typed);
  absl::StripAsciiWhitespace(&text);
  return absl::AsciiStrToLower(text) == word;
}

}  // namespace deployment_controller::apps
