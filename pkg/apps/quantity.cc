#include "apps/quantity.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace deployment_controller::apps {
namespace {

constexpr size_t kLongestQuantity = 256;

struct Multiplier {
  int64_t power_of_10 = 0;
  size_t power_of_1024 = 0;
};

std::optional<Multiplier> ParseSuffix(std::string_view suffix) {
  constexpr auto kNone = std::string_view::npos;
  if (suffix.empty()) return Multiplier{};
  if (suffix.size() == 1) {
    const size_t at = std::string_view("num1kMGTPE").find(suffix[0]);
    if (at == kNone) return std::nullopt;
    return Multiplier{.power_of_10 = 3 * (static_cast<int64_t>(at) - 3)};
  }
  if (suffix.size() == 2 && suffix[1] == 'i') {
    const size_t at = std::string_view("KMGTPE").find(suffix[0]);
    if (at == kNone) return std::nullopt;
    return Multiplier{.power_of_1024 = at + 1};
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  suffix.remove_prefix(suffix[1] == '+' ? 2 : 1);
  int32_t exponent = 0;
  const char* end = suffix.data() + suffix.size();
  const auto [stop, error] = std::from_chars(suffix.data(), end, exponent);
  if (error != std::errc() || stop != end) return std::nullopt;
  return Multiplier{.power_of_10 = exponent};
}

// Works on decimal digits, because 8Ei does not fit an int64_t and a double is not exact.
void MultiplyBy1024(std::string& digits) {
  int carry = 0;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    carry += (*digit - '0') * 1024;
    *digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  digits.insert(0, std::to_string(carry));
}

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

}  // namespace

std::optional<std::string> CanonicalQuantity(std::string_view text) {
  if (text.size() > kLongestQuantity) return std::nullopt;
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);

  std::string digits(TakeDigits(text));
  int64_t exponent = 0;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    const std::string_view fraction = TakeDigits(text);
    digits += fraction;
    exponent -= static_cast<int64_t>(fraction.size());
  }
  const std::optional<Multiplier> multiplier = ParseSuffix(text);
  if (digits.empty() || !multiplier) return std::nullopt;
  exponent += multiplier->power_of_10;
  for (size_t i = 0; i < multiplier->power_of_1024; ++i) MultiplyBy1024(digits);

  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return "0e0";
  for (; digits.back() == '0'; ++exponent) digits.pop_back();
  return (negative ? "-" : "") + digits + 'e' + std::to_string(exponent);
}

}  // namespace deployment_controller::apps
