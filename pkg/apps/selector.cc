#include "apps/selector.h"

#include <algorithm>
#include <set>

namespace deployment_controller::apps {
namespace {

bool Satisfies(std::optional<std::string_view> value, const Requirement& requirement) {
  const auto& values = requirement.values;
  const bool listed = value && std::find(values.begin(), values.end(), *value) != values.end();
  if (requirement.op == "In") return listed;
  if (requirement.op == "NotIn") return !listed;
  if (requirement.op == "Exists") return value.has_value();
  return requirement.op == "DoesNotExist" && !value;
}

std::string JoinWithCommas(const std::set<std::string>& texts) {
  std::string joined;
  for (const std::string& text : texts) joined += ',' + text;
  return joined.erase(0, 1);
}

std::string TermOf(const Requirement& requirement) {
  if (requirement.op == "Exists") return requirement.key;
  if (requirement.op == "DoesNotExist") return '!' + requirement.key;
  const std::set<std::string> values(requirement.values.begin(), requirement.values.end());
  if (requirement.op == "In" && values.size() == 1) return requirement.key + '=' + *values.begin();
  return requirement.key + (requirement.op == "In" ? " in (" : " notin (") +
         JoinWithCommas(values) + ')';
}

}  // namespace

bool Selector::Matches(const StringMap& labels) const {
  for (const auto& [key, value] : match_labels.Entries()) {
    if (labels.Find(key) != value) return false;
  }
  return std::all_of(expressions.begin(), expressions.end(), [&](const Requirement& each) {
    return Satisfies(labels.Find(each.key), each);
  });
}

bool Selector::Admits(std::string_view key, std::string_view value) const {
  return match_labels.Find(key).value_or(value) == value &&
         std::all_of(expressions.begin(), expressions.end(), [&](const Requirement& each) {
           return each.key != key || Satisfies(value, each);
         });
}

std::string Selector::ToString() const {
  std::set<std::string> terms;
  for (const auto& [key, value] : match_labels.Entries()) {
    terms.insert(std::string(key) + '=' + std::string(value));
  }
  for (const Requirement& each : expressions) terms.insert(TermOf(each));
  return JoinWithCommas(terms);
}

}  // namespace deployment_controller::apps
