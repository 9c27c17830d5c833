#include "apps/meta.h"

namespace deployment_controller::apps {

const Condition* FindCondition(const Conditions& conditions, std::string_view type) {
  for (const Condition& condition : conditions) {
    if (condition.type == type) return &condition;
  }
  return nullptr;
}

}  // namespace deployment_controller::apps
