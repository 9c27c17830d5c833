#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

// Reads protocol text in place, whatever the locale. Abseil's versions do not fit here: they take
// a string_view type of their own, and SimpleAtoi accepts a plus sign and white space.
namespace kube::io {

inline constexpr std::string_view kWhitespace = " \t\r\n";

inline std::string_view Trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kWhitespace), text.size()));
  return text.substr(0, text.find_last_not_of(kWhitespace) + 1);
}

// Returns nothing unless the whole of `text` is a decimal number that fits into Integer.
template <typename Integer>
std::optional<Integer> ParseDecimal(std::string_view text) {
  Integer value = 0;
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return value;
}

}  // namespace kube::io
