#include "analysis/error_series.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <algorithm>
#include <set>
#include <vector>
#include "analysis/promql_tokens.h"

namespace deployment_controller::analysis {
namespace {

// Such as the three tokens of `code=~"5.."`. A metric's name in quotes is a single one.
using LabelMatcher = std::vector<std::string>;

struct Selector {
  std::string metric;
  std::vector<LabelMatcher> matchers;
};

// A metric is known by the braces or the range after it. Without a range it would give no count.
std::vector<Selector> SelectorsIn(std::string_view query) {
  std::vector<Selector> selectors;
  std::string name;
  bool in_braces = false;
  for (const auto& [token, after_space] : Tokenize(query).value_or(std::vector<Token>())) {
    if (in_braces) {
      std::vector<LabelMatcher>& matchers = selectors.back().matchers;
      in_braces = token != "}";
      if (token == ",") matchers.emplace_back();
      if (token != "," && in_braces) matchers.back().push_back(token);
      continue;
    }
    in_braces = token == "{";
    if (in_braces || (token == "[" && !name.empty())) selectors.push_back({name, {LabelMatcher()}});
    const bool is_name =
        IsInWord(token.front()) && token != "or" && token != "and" && token != "unless";
    name = is_name ? token : "";
  }
  return selectors;
}

// Turns `code=~"5.."` into `code!=""`. It returns nothing for a matcher that does not need its
// label, or that only asks whether the label is there, since some labels come only with errors.
LabelMatcher AtAnyValue(const LabelMatcher& matcher) {
  if (matcher.size() != 3 || matcher[0] == "__name__") return matcher;
  const std::string value = matcher[2].substr(1, matcher[2].size() - 2);
  const bool needs_value =
      !value.empty() &&
      (matcher[1] == "=" || (matcher[1] == "=~" && value != ".+" && value != ".*"));
  return needs_value ? LabelMatcher{matcher[0], "!=", R"("")"} : LabelMatcher();
}

std::set<std::string> WidenedSelectors(const Query& bad, Subject subject,
                                       const Arguments& arguments) {
  // A matcher that has one of our variables is kept, so that no other namespace is asked about.
  // Any other reads the same for every subject.
  std::set<LabelMatcher> constant;
  for (const Selector& each : SelectorsIn(bad.Expand({}, {}, arguments)))
    constant.insert(each.matchers.begin(), each.matchers.end());

  subject.whole_namespace = true;
  std::set<std::string> widened;
  for (const Selector& each : SelectorsIn(bad.Expand(subject, {}, arguments))) {
    std::vector<std::string> matchers;
    for (const LabelMatcher& matcher : each.matchers)
      matchers.push_back(
          absl::StrJoin(constant.contains(matcher) ? AtAnyValue(matcher) : matcher, ""));
    std::erase(matchers, "");
    if (!each.metric.empty() || !matchers.empty())
      widened.insert(absl::StrCat(each.metric, "{", absl::StrJoin(matchers, ","), "}"));
  }
  return widened;
}

Lack LookForAny(const std::set<std::string>& selectors, const AskByText& ask) {
  const Lack now = ask("count(" + absl::StrJoin(selectors, " or ") + ')').lack;
  if (now != Lack::kEmpty) return now;
  // The week is asked about only if there is no series now, and so costs the server little.
  const std::string in_a_week = absl::StrJoin(selectors, "[7d]) or last_over_time(");
  const Lack earlier = ask("count(last_over_time(" + in_a_week + "[7d]))").lack;
  return earlier == Lack::kEmpty ? Lack::kNoErrorSeries : earlier;
}

bool HasAlternatives(const std::string& query) {
  return std::ranges::any_of(Tokenize(query).value_or(std::vector<Token>()), [](const Token& each) {
    return each.text == "or" || each.text == "unless";
  });
}

}  // namespace

Lack LookForErrorSeries(const Query& bad, Subject subject, const Arguments& arguments,
                        const AskByText& ask) {
  const std::set<std::string> selectors = WidenedSelectors(bad, std::move(subject), arguments);
  if (!selectors.empty() && HasAlternatives(bad.Expand({}, {}, arguments)))
    return LookForAny(selectors, ask);
  // Otherwise one missing series empties the whole result.
  for (const std::string& each : selectors) {
    if (const Lack lack = LookForAny({each}, ask); lack != Lack::kNone) return lack;
  }
  return Lack::kNone;
}

}  // namespace deployment_controller::analysis
