#include "analysis/promql_tokens.h"

#include <algorithm>
#include <utility>

namespace deployment_controller::analysis {
namespace {

// The length of the token that `text` begins with. It is 0 for a string that does not end.
size_t TokenLength(std::string_view text) {
  const char first = text.front();
  if (IsQuote(first)) {
    for (size_t at = 1; at < text.size(); ++at) {
      if (text[at] == first) return at + 1;
      if (text[at] == '\\' && first != '`') ++at;
    }
    return 0;
  }
  for (const auto belongs : {IsInWord, IsInComparison}) {
    if (belongs(first)) return std::ranges::find_if_not(text, belongs) - text.begin();
  }
  return 1;
}

}  // namespace

std::optional<std::vector<Token>> Tokenize(std::string_view text) {
  std::vector<Token> tokens;
  bool after_space = false;
  while (!text.empty()) {
    const bool is_comment = text.front() == '#';
    if (is_comment || absl::ascii_isspace(text.front())) {
      text.remove_prefix(is_comment ? std::min(text.find('\n'), text.size()) : 1);
      after_space = !tokens.empty();
      continue;
    }
    const size_t length = TokenLength(text);
    if (length == 0) return std::nullopt;
    tokens.push_back({std::string(text.substr(0, length)), std::exchange(after_space, false)});
    text.remove_prefix(length);
  }
  return tokens;
}

}  // namespace deployment_controller::analysis
