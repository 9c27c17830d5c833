#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "explain/explanation.h"

namespace deployment_controller::explain {

std::string_view ToString(State state);

// For people, the cause first. Text from the cluster cannot carry escape sequences through.
std::string RenderText(const Explanation& explanation, bool colour);
std::string RenderTable(const std::vector<Explanation>& explanations, bool colour);

// For scripts. Keys are only ever added.
std::string RenderJson(const Explanation& explanation);
std::string RenderJson(const std::vector<Explanation>& explanations);

}  // namespace deployment_controller::explain
