#include "convert/bounds.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "convert/placeholders.h"

namespace deployment_controller::convert {
namespace {

bool IsResult(const std::string& text) {
  return text == "result" || text == "result[0]" || text == "asFloat(result)" ||
         text == "asFloat(result[0])";
}

// The bound within which "result[0] < 5" or "5 > result[0]" is true.
std::optional<Bound> ParseComparison(std::string text) {
  absl::StripAsciiWhitespace(&text);
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  const size_t sign = text.find_first_of("<>");
  if (sign == std::string::npos) return std::nullopt;
  Bound bound{.upper = text[sign] == '<', .inclusive = text[sign + 1] == '='};
  std::string left = text.substr(0, sign);
  std::string right = text.substr(sign + (bound.inclusive ? 2 : 1));
  absl::StripAsciiWhitespace(&left);
  absl::StripAsciiWhitespace(&right);
  if (IsResult(right)) {
    std::swap(left, right);
    bound.upper = !bound.upper;
  }
  const std::optional<double> amount = ParseNumber(right);
  if (!IsResult(left) || !amount) return std::nullopt;
  bound.amount = *amount;
  return bound;
}

kube::Result<std::vector<Bound>> GoodRange(const std::string& condition, bool means_failure) {
  const std::vector<std::string> parts =
      absl::StrSplit(absl::StrReplaceAll(condition, {{" and ", "&&"}, {" or ", "||"}}),
                     means_failure ? "||" : "&&");
  std::vector<Bound> bounds;
  for (const std::string& part : parts) {
    const std::optional<Bound> bound = ParseComparison(part);
    if (!bound || parts.size() > 2)
      return Because("its condition is more than a comparison of the result with a limit");
    bounds.push_back(means_failure ? Bound{!bound->upper, !bound->inclusive, bound->amount}
                                   : *bound);
  }
  std::ranges::sort(bounds, {}, &Bound::upper);
  return bounds;
}

}  // namespace

kube::Result<std::string> Bound::LimitText() const {
  // A double has no room for a billionth beside a large number.
  const double size = std::abs(amount);
  const int decimals = size < 1e6 ? 9 : 3;
  if (size >= 1e12 || (size > 0 && size < 1e-6))
    return Because("its limit is too large or too small");
  const double margin = inclusive ? std::pow(10, -decimals) : 0;
  std::array<char, 32> digits{};
  char* const end =
      std::to_chars(digits.data(), digits.data() + digits.size(),
                    amount + (upper ? margin : -margin), std::chars_format::fixed, decimals)
          .ptr;
  std::string text(digits.data(), end);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return (upper ? "< " : "> ") + text;
}

std::optional<double> ParseNumber(const std::string& text) {
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  const bool may_be_octal = text.size() > 1 && text[0] == '0' && absl::ascii_isdigit(text[1]);
  if (error != std::errc() || stop != end || !std::isfinite(number) || may_be_octal)
    return std::nullopt;
  return number;
}

kube::Result<std::vector<Bound>> BoundsOfConditions(const std::string& success,
                                                    const std::string& failure) {
  if (success.empty() && failure.empty()) return Because("it has no condition");
  if (success.empty()) return GoodRange(failure, true);
  kube::Result<std::vector<Bound>> good = GoodRange(success, false);
  if (!good || failure.empty()) return good;
  kube::Result<std::vector<Bound>> not_bad = GoodRange(failure, true);
  if (!not_bad || *good == *not_bad) return not_bad;
  return Because(
      "its two conditions are not each other's opposite, which leaves results to a person");
}

}  // namespace deployment_controller::convert
