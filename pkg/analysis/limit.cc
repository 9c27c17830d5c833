#include "analysis/limit.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <charconv>

#include "kube/io/ascii.h"
#include "kube/util/text.h"
#include "rollout/records/canary_plan.h"

namespace deployment_controller::analysis {
namespace {

kube::Error BadLimit(std::string message) { return {.message = std::move(message)}; }

// `text` has only digits, points and minus signs, so it cannot be "inf" or "nan".
std::optional<double> ParseAmount(std::string_view text) {
  if (text.size() > kLongestAmount) return std::nullopt;
  double amount = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, amount, std::chars_format::fixed);
  return error == std::errc() && stop == end ? std::optional(amount) : std::nullopt;
}

// `text` is what stands between the parentheses.
kube::Result<Arguments> ParseArguments(std::string_view text) {
  const std::vector<std::string> words =
      absl::StrSplit(absl::StrReplaceAll(std::string(text), {{"=", " = "}}),
                     absl::ByAnyChar(", \t\r\n"), absl::SkipEmpty());
  const auto in_value = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("_:.-").find(c) != std::string_view::npos;
  };
  Arguments arguments;
  for (size_t index = 0; index < words.size(); index += 3) {
    const std::optional<std::string> name = ParameterName(words[index]);
    if (!name || index + 2 >= words.size() || words[index + 1] != "=") {
      return BadLimit("its parameters must be given as (NAME=VALUE NAME=VALUE)");
    }
    const std::string& value = words[index + 2];
    if (value.size() > kLongestArgument || !std::ranges::all_of(value, in_value)) {
      return BadLimit("the value of " + *name + " must be up to " +
                      std::to_string(kLongestArgument) + " letters, digits and _:.-");
    }
    if (!arguments.emplace(*name, value).second) return BadLimit("it gives " + *name + " twice");
  }
  if (arguments.size() > kMostParameters) {
    return BadLimit("it has more than " + std::to_string(kMostParameters) + " parameters");
  }
  return arguments;
}

// `text` is what follows < or >.
kube::Result<void> ReadAmount(std::string_view text, Limit& limit) {
  const size_t number_end = std::min(text.find_first_not_of("-.0123456789"), text.size());
  const std::string_view number = text.substr(0, number_end);
  const std::string unit(kube::io::Trim(text.substr(number_end)));
  const std::optional<double> amount = ParseAmount(number);
  limit.amount = number;
  if (amount && unit.empty()) return {};
  if (amount && unit == "%") {
    limit.unit = Limit::Unit::kPercent;
    return {};
  }
  if (amount && (unit == "x" || unit == "X")) {
    limit.unit = Limit::Unit::kMultiple;
    return *amount > 0 ? kube::Result<void>() : BadLimit("a multiple must be more than 0");
  }
  // Read as minutes, a CPU limit of 500m would let anything pass.
  if (amount && (unit == "M" || (unit == "m" && *amount >= 100))) {
    return BadLimit(
        "m stands for minutes here. Write a quantity as a plain number, such as 0.5, and a long "
        "time in hours");
  }
  limit.unit = Limit::Unit::kDuration;
  limit.amount += absl::AsciiStrToLower(unit);
  // The two numbers of "1 30s" must not be joined into 130s.
  const bool two_numbers = unit.find_first_of(".0123456789") == 0;
  if (amount && !two_numbers && !number.starts_with('-') && limit.amount.size() <= kLongestAmount &&
      rollout::ParseLongDuration(limit.amount))
    return {};
  return BadLimit(
      "its limit must be a number (0.3), a duration (300ms), a percentage (1%), or a multiple of "
      "stable's result (1.5x)");
}

kube::Result<Limit> ParseLimit(std::string_view text) {
  const size_t sign = text.find_first_of("<>");
  const std::string_view call = kube::io::Trim(text.substr(0, sign));
  const size_t opening = call.find('(');
  const std::optional<std::string> name = CheckName(kube::io::Trim(call.substr(0, opening)));
  if (sign == std::string_view::npos && text.find_first_of("0123456789") == 0) {
    return BadLimit("a comma ends a check. Write a decimal point, as in 0.5%");
  }
  if (sign != text.find_last_of("<>"))
    return BadLimit("it has two comparisons. Separate checks with commas");
  if (sign == std::string_view::npos || !name) {
    return BadLimit("a check is a name, < or >, and a limit, such as \"error-rate < 1%\"");
  }
  Limit limit{.check = *name, .upper = text[sign] == '<'};
  if (opening != std::string_view::npos) {
    if (!call.ends_with(')')) return BadLimit("its parameters lack the closing parenthesis");
    kube::Result<Arguments> arguments =
        ParseArguments(call.substr(opening + 1, call.size() - opening - 2));
    if (!arguments) return arguments.error();
    limit.arguments = *std::move(arguments);
  }
  text = kube::io::Trim(text.substr(sign + 1));
  if (text.starts_with('=')) return BadLimit("only < and > compare, without =");
  if (const kube::Result<void> read = ReadAmount(text, limit); !read) return read.error();
  return limit;
}

std::vector<std::string> SplitLimits(std::string text) {
  bool within_parentheses = false;
  for (char& c : text) {
    within_parentheses = c == '(' || (within_parentheses && c != ')');
    if (within_parentheses && (c == ',' || c == '\r' || c == '\n')) c = ' ';
  }
  return absl::StrSplit(text, absl::ByAnyChar(",\r\n"), absl::SkipWhitespace());
}

}  // namespace

double Limit::Bound() const {
  if (unit == Unit::kDuration) {
    return std::chrono::duration<double>(
               rollout::ParseLongDuration(amount).value_or(kube::Duration()))
        .count();
  }
  return ParseAmount(amount).value_or(0) / (unit == Unit::kPercent ? 100 : 1);
}

std::string Limit::ToString() const {
  constexpr const char* kSuffixes[] = {"", "%", "x", ""};
  const std::string call =
      arguments.empty()
          ? check
          : check + '(' + absl::StrJoin(arguments, " ", absl::PairFormatter("=")) + ')';
  return call + (upper ? " < " : " > ") + amount + kSuffixes[static_cast<size_t>(unit)];
}

std::optional<std::string> ParameterName(std::string_view text) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  if (text.empty() || text.size() > kLongestParameterName || !absl::ascii_isalpha(text.front()) ||
      !std::ranges::all_of(text, allowed)) {
    return std::nullopt;
  }
  return absl::AsciiStrToLower(std::string(text));
}

std::optional<std::string> CheckName(std::string_view text) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  if (text.empty() || text.size() > kLongestCheckName || !absl::ascii_isalnum(text.front()) ||
      !std::ranges::all_of(text, allowed)) {
    return std::nullopt;
  }
  return absl::AsciiStrToLower(std::string(text));
}

kube::Result<std::vector<Limit>> ParseLimits(std::string_view text) {
  if (text.size() > kLongestAnnotation) {
    return BadLimit("its checks are longer than " + std::to_string(kLongestAnnotation) + " bytes");
  }
  const std::vector<std::string> parts = SplitLimits(std::string(text));
  if (parts.empty()) return BadLimit("its list of checks is empty. To have no checks, write none");
  if (parts.size() > kMostLimits) {
    return BadLimit("it has " + std::to_string(parts.size()) + " checks, and the limit is " +
                    std::to_string(kMostLimits));
  }
  std::vector<Limit> limits;
  for (const std::string& part : parts) {
    const std::string_view trimmed = kube::io::Trim(part);
    const kube::Result<Limit> limit = ParseLimit(trimmed);
    if (!limit) {
      return BadLimit("it has the check \"" + kube::Printable(trimmed, 100) + "\", but " +
                      limit.error().message);
    }
    limits.push_back(*limit);
  }
  return limits;
}

}  // namespace deployment_controller::analysis
