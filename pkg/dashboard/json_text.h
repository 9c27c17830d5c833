#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace deployment_controller::dashboard {

// A text from the cluster may not be UTF-8.
inline std::string JsonText(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace deployment_controller::dashboard
