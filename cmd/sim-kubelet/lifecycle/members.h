#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace deployment_controller::lifecycle {

// Returns null for an absent member. Null has no members either, so calls can be nested.
inline const nlohmann::json& Member(const nlohmann::json& object, const char* key) {
  static const nlohmann::json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

inline std::string Text(const nlohmann::json& object, const char* key) {
  const nlohmann::json& member = Member(object, key);
  return member.is_string() ? member.get<std::string>() : std::string();
}

}  // namespace deployment_controller::lifecycle
