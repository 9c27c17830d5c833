#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "explain/explanation.h"

namespace deployment_controller::explain {

std::string_view ToString(State state);

struct Style {
  bool colour = false;
  size_t columns = 0;  // Long texts are wrapped to this width. With 0 they stay on one line.
  size_t rows = 0;  // If the text would be higher, its less important parts go. 0 means no limit.
  bool brief = false;  // Leaves out what a person who follows a rollout can do without.
};

// For people, the cause first. Text from the cluster cannot carry escape sequences through.
std::string RenderText(const Explanation& explanation, const Style& style);
std::string RenderTable(const std::vector<Explanation>& explanations, const Style& style,
                        bool with_namespaces);

// A table of all members, and the commands for the one that most needs a person.
std::string RenderGroup(const std::vector<Explanation>& members, const Style& style);
// One line without its end, for a log. It does not change with time alone.
std::string RenderSummary(const Explanation& explanation);

// For scripts. Keys are only ever added.
std::string RenderJson(const Explanation& explanation);
std::string RenderJsonLine(const Explanation& explanation);
std::string RenderJson(const std::vector<Explanation>& explanations);

}  // namespace deployment_controller::explain
