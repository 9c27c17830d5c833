#include "convert/promql.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <optional>
#include "analysis/promql_tokens.h"
#include "convert/inventory.h"
#include "convert/name_pattern.h"
#include "convert/placeholders.h"
#include "rollout/records/canary_plan.h"

namespace deployment_controller::convert {
namespace {

using analysis::IsInComparison;
using analysis::IsInWord;
using analysis::IsQuote;
using analysis::Token;
using Words = std::initializer_list<std::string_view>;

// The three tokens of `label="value"`.
struct Matcher {
  std::string& label;
  std::string& comparison;
  std::string& literal;

  std::string Value() const { return literal.substr(1, literal.size() - 2); }
};

bool IsOneOf(std::string_view word, Words words) { return std::ranges::count(words, word) > 0; }

std::vector<std::vector<Matcher>> SelectorsOf(std::vector<Token>& tokens) {
  std::vector<std::vector<Matcher>> selectors;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].text == "{") selectors.emplace_back();
    if (!selectors.empty() && at >= 2 && IsQuote(tokens[at].text.front()) &&
        IsInComparison(tokens[at - 1].text.front()))
      selectors.back().push_back({tokens[at - 2].text, tokens[at - 1].text, tokens[at].text});
  }
  return selectors;
}

bool HasWord(std::span<const Token> tokens, Words words) {
  return std::ranges::any_of(tokens, [&](const Token& token) {
    return IsOneOf(absl::AsciiStrToLower(token.text), words);
  });
}

// Whether the matcher is a pattern for the names of all the canary's pods, and of no others.
bool NamesCanaryPods(const Matcher& matcher) {
  if (matcher.comparison != "=~" ||
      !IsOneOf(matcher.label, {"pod", "pod_name", "kubernetes_pod_name", "k8s_pod_name"}))
    return false;
  const std::string value = matcher.Value();
  if (const size_t hash = value.find(static_cast<char>(Mark::kCanaryHash));
      hash != std::string::npos) {
    return value.find('|') == std::string::npos &&
           IsOneOf(value.substr(hash + 1), {".*", ".+", "-.*", "-.+"});
  }
  // Only a pattern with exactly two more parts leaves out the pods of Flagger's primary.
  return value.starts_with(static_cast<char>(Mark::kTarget)) &&
         IsOneOf(absl::StrReplaceAll(value.substr(1),
                                     {{"0-9a-zA-Z", "W"}, {"0-9a-z", "W"}, {"a-z0-9", "W"}}),
                 {"-[W]+(-[W]+)", "-[W]+-[W]+"});
}

// Whether the matcher finds the canary by a label that only the canary's own pods report.
bool LabelsCanaryPods(const Matcher& matcher, bool reported_by_receiver) {
  const std::string value = matcher.Value();
  if (value.size() != 1 || !IsOneOf(matcher.comparison, {"=", "=~"})) return false;
  if (value.front() == static_cast<char>(Mark::kCanaryHash))
    return IsOneOf(matcher.label,
                   {"rollouts_pod_template_hash", "label_rollouts_pod_template_hash"});
  return value.front() == static_cast<char>(Mark::kTarget) && reported_by_receiver &&
         IsOneOf(matcher.label, {"destination_workload", "deployment"});
}

// Returns whether the selector now has $pods.
bool PointAtCanary(std::span<const Matcher> selector, TranslatedQuery& query) {
  const bool reported_by_receiver = std::ranges::any_of(selector, [](const Matcher& each) {
    return IsOneOf(each.label + each.comparison + each.Value(),
                   {"reporter=destination", "direction=inbound"});
  });
  bool pointed = false;
  for (const Matcher& matcher : selector) {
    if (LabelsCanaryPods(matcher, reported_by_receiver)) {
      matcher.label = "pod";
      query.assumes_pod_label = true;
    } else if (!NamesCanaryPods(matcher)) {
      continue;
    }
    matcher.comparison = "=~";
    matcher.literal = "\"$pods\"";
    pointed = true;
  }
  return pointed;
}

kube::Result<void> RequireSamePodsAfterMove(const Matcher& matcher, bool beside_pods,
                                            const QuerySetting& setting) {
  if (MentionsWord(matcher.label, "namespace") ||
      (beside_pods && IsOneOf(matcher.label, {"app", "app_kubernetes_io_name", "container"})))
    return {};
  const std::string selects = "its query selects by the label " + Quoted(matcher.label);
  for (const char* word : {"version", "revision", "hash", "image", "tag", "replicaset"}) {
    if (MentionsWord(matcher.label, word))
      return Because(selects + ", which may change with each release");
  }
  const auto is_mentioned = [&](std::string_view name) {
    return MentionsWord(matcher.literal, name) || matcher.label == name;
  };
  const auto selects_one_of = [&](std::span<const std::string> names) {
    return std::ranges::any_of(names, is_mentioned) ||
           (matcher.comparison.ends_with('~') && MaySingleOut(matcher.Value(), names));
  };
  const std::string roles[] = {"canary", "preview", "primary", "stable"};
  if (selects_one_of(roles) || selects_one_of(setting.version_names))
    return Because(selects + ", whose value will not stand for the same pods after the move");
  return {};
}

// What the structure of a query says about its result.
struct Shape {
  bool has_one_series = true;
  bool is_ratio = false;  // It stays the same if every measurement doubles.
  kube::Duration longest_range{0};
};

// The whole query, or a part of it in parentheses, as far as it has been read.
struct Group {
  bool in_aggregator = false;
  bool in_histogram_quantile = false;
  // A degree says how often a measurement is a factor: 1 for `a`, and 0 for `a / b`. Numbers have
  // none.
  std::optional<int> degree;          // Of the terms that have ended.
  std::optional<int> product_degree;  // Of the present run of * and /.
  bool divides = false;               // The next operand is a divisor.

  void AddFactor(int factor) {
    product_degree = product_degree.value_or(0) + (divides ? -factor : factor);
  }
  // Returns whether the term has the degree of those before it.
  bool EndTerm() {
    const bool agrees = !degree || !product_degree || degree == product_degree;
    if (!degree) degree = product_degree;
    product_degree.reset();
    divides = false;
    return agrees;
  }
};

// The place of the next token with this text, or the number of tokens.
size_t PlaceOf(std::span<const Token> tokens, size_t from, std::string_view text) {
  while (from < tokens.size() && tokens[from].text != text) ++from;
  return from;
}

Shape ShapeOf(std::span<const Token> tokens) {
  Shape shape;
  std::vector<Group> groups(1);
  std::string function;  // Its arguments come next, though `by (le)` may stand before them.
  bool terms_agree = true;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const std::string word = absl::AsciiStrToLower(tokens[at].text);
    const std::string next =
        at + 1 < tokens.size() ? absl::AsciiStrToLower(tokens[at + 1].text) : "";
    Group& group = groups.back();
    if (IsOneOf(word, {"by", "without"})) {
      const size_t end = PlaceOf(tokens, at, ")");
      shape.has_one_series &= word == "by" && end == at + 3 && tokens[at + 2].text == "le" &&
                              group.in_histogram_quantile;
      at = end;
    } else if (IsOneOf(word, {"on", "ignoring", "group_left", "group_right", "bool", "offset"})) {
      if (next == "(" && word != "bool") at = PlaceOf(tokens, at, ")");
    } else if (word == "[") {
      const auto range = rollout::ParseLongDuration(next.substr(0, next.find(':')));
      shape.longest_range = std::max(shape.longest_range, range.value_or(kube::Duration::zero()));
      at = PlaceOf(tokens, at, "]");
    } else if (word == "(") {
      const bool aggregates =
          IsOneOf(function, {"sum", "avg", "min", "max", "count", "quantile", "scalar"});
      groups.push_back({.in_aggregator = group.in_aggregator || aggregates,
                        .in_histogram_quantile =
                            group.in_histogram_quantile || function == "histogram_quantile"});
      function.clear();
    } else if (word == ")" && groups.size() > 1) {
      terms_agree &= group.EndTerm();
      const std::optional<int> degree = group.degree;
      groups.pop_back();
      if (degree) groups.back().AddFactor(*degree);
    } else if (word == "/" || word == "*") {
      group.divides = word == "/";
    } else if (IsOneOf(word, {"and", "or", "unless"}) || (word != "{" && !IsInWord(word.front()))) {
      terms_agree &= group.EndTerm();
    } else if (word != "{" && IsOneOf(next, {"(", "by", "without"})) {
      function = word;
    } else if (!absl::ascii_isdigit(word.front()) && word.front() != '.' &&
               !IsOneOf(word, {"inf", "nan"})) {
      shape.has_one_series &= group.in_aggregator;
      group.AddFactor(1);
      if (word == "{" || next == "{") at = PlaceOf(tokens, at, "}");
    }
  }
  shape.is_ratio = terms_agree && groups.front().EndTerm() && groups.front().degree == 0;
  return shape;
}

kube::Result<void> RequireSameVerdict(std::span<const Token> tokens, const Shape& shape,
                                      const TranslatedQuery& query, const QuerySetting& setting) {
  for (const Token& token : tokens) {
    if (HasMark(token.text) || token.text.ends_with("pod_template_hash"))
      return Because("its query finds the canary in a way that has no sure equivalent in $pods");
    if (token.text.starts_with("rollout_") || token.text.starts_with("flagger_"))
      return Because("its query reads a metric of the controller that is to go");
  }
  // The daemon takes several series for no data, where the sources take the first.
  if (!shape.has_one_series) return Because("its query may give several series");
  if (query.assumes_pod_label && HasWord(tokens, {"or", "unless", "absent", "absent_over_time"}))
    return Because(
        "its query would give a default, and might pass, if the series lack the label pod");
  if (setting.judged_only_some_steps && !shape.is_ratio && !HasWord(tokens, {"histogram_quantile"}))
    return Because("its result may depend on the canary's size, and a check judges every step");
  return {};
}

}  // namespace

kube::Result<TranslatedQuery> TranslateQuery(std::string_view query, const QuerySetting& setting) {
  for (size_t at = 0; at + 1 < query.size(); ++at) {
    const char next = query[at + 1];
    if (query[at] == '$' && (absl::ascii_isalpha(next) || next == '_' || next == '{'))
      return Because("its query has a $ that the checks file would take for a variable");
  }
  std::optional<std::vector<Token>> tokens = analysis::Tokenize(query);
  if (!tokens) return Because("its query has a string that does not end");

  TranslatedQuery translated;
  for (const std::vector<Matcher>& selector : SelectorsOf(*tokens)) {
    const bool has_pods = PointAtCanary(selector, translated);
    translated.measures_canary |= has_pods;
    for (const Matcher& matcher : selector) {
      if (matcher.Value() == "$pods") continue;
      if (const auto same = RequireSamePodsAfterMove(matcher, has_pods, setting); !same)
        return same.error();
      const std::string mark(1, static_cast<char>(Mark::kNamespace));
      absl::StrReplaceAll({{mark, matcher.Value() == mark ? "$namespace" : "${namespace}"}},
                          &matcher.literal);
    }
  }
  const Shape shape = ShapeOf(*tokens);
  translated.longest_range = shape.longest_range;
  if (const auto same = RequireSameVerdict(*tokens, shape, translated, setting); !same)
    return same.error();
  for (const Token& token : *tokens) translated.text += (token.after_space ? " " : "") + token.text;
  return translated;
}

}  // namespace deployment_controller::convert
