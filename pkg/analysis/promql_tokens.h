#pragma once

#include <absl/strings/ascii.h>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace deployment_controller::analysis {

// A word, a string, a run of the characters of comparisons, or any other single character.
struct Token {
  std::string text;  // A string has its quotes.
  bool after_space = false;
};

inline bool IsQuote(char c) { return c == '"' || c == '\'' || c == '`'; }
inline bool IsInWord(char c) { return absl::ascii_isalnum(c) || c == '_' || c == ':' || c == '.'; }
inline bool IsInComparison(char c) { return c == '=' || c == '!' || c == '~'; }

// It leaves comments out, and returns nothing if a string does not end.
std::optional<std::vector<Token>> Tokenize(std::string_view text);

}  // namespace deployment_controller::analysis
