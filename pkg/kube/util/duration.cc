#include "kube/util/duration.h"

#include <cstdint>
#include <limits>
#include <optional>

#include "kube/util/text.h"

// Abseil does not read or write durations as Go does. It writes "5m" for "5m0s", refuses the micro
// sign, and reads an hour's fraction of sixteen digits as infinity.
namespace kube {
namespace {

constexpr uint64_t kMicrosecond = 1000;
constexpr uint64_t kMillisecond = 1000 * kMicrosecond;
constexpr uint64_t kSecond = 1000 * kMillisecond;
constexpr uint64_t kMinute = 60 * kSecond;
constexpr uint64_t kHour = 60 * kMinute;
constexpr uint64_t kLongest = std::numeric_limits<Duration::rep>::max();

std::optional<uint64_t> NanosecondsIn(std::string_view unit) {
  if (unit == "ns") return 1;
  // The micro sign and the Greek letter mu look alike, and both are accepted.
  if (unit == "us" || unit == "\u00b5s" || unit == "\u03bcs") return kMicrosecond;
  if (unit == "ms") return kMillisecond;
  if (unit == "s") return kSecond;
  if (unit == "m") return kMinute;
  if (unit == "h") return kHour;
  return std::nullopt;
}

std::string_view TakePrefix(std::string_view& text, size_t length) {
  const std::string_view prefix = text.substr(0, length);
  text.remove_prefix(prefix.size());
  return prefix;
}

// Returns `whole`.`fraction` times `unit`, or nothing if that is more than kLongest.
std::optional<uint64_t> Multiply(std::string_view whole, std::string_view fraction, uint64_t unit) {
  uint64_t count = 0;
  for (const char digit : whole) {
    if (count > kLongest / 10) return std::nullopt;
    count = count * 10 + static_cast<uint64_t>(digit - '0');
  }
  if (count > kLongest / unit) return std::nullopt;

  // Working from the last digit to the first keeps this exact, however long the fraction is.
  uint64_t part = 0;
  for (auto digit = fraction.rbegin(); digit != fraction.rend(); ++digit) {
    part = (part + static_cast<uint64_t>(*digit - '0') * unit) / 10;
  }
  return count * unit + part;
}

// Writes `amount / unit` as a decimal without trailing zeros. `unit` is a power of ten.
std::string Decimal(uint64_t amount, uint64_t unit) {
  std::string text = std::to_string(amount / unit);
  if (amount % unit == 0) return text;
  text += '.' + std::to_string(unit + amount % unit).substr(1);
  return text.erase(text.find_last_not_of('0') + 1);
}

}  // namespace

Result<Duration> ParseDuration(std::string_view text) {
  const auto refuse = [text](std::string_view why) {
    return Error{ErrorCode::kInvalid, '"' + Printable(text, 64) + "\" " + std::string(why)};
  };
  constexpr std::string_view kDigits = "0123456789";

  std::string_view rest = text;
  const bool negative = rest.starts_with('-');
  if (negative || rest.starts_with('+')) rest.remove_prefix(1);
  if (rest == "0") return Duration::zero();

  uint64_t total = 0;
  do {
    const std::string_view whole = TakePrefix(rest, rest.find_first_not_of(kDigits));
    std::string_view fraction;
    if (rest.starts_with('.')) {
      rest.remove_prefix(1);
      fraction = TakePrefix(rest, rest.find_first_not_of(kDigits));
    }
    const auto unit = NanosecondsIn(TakePrefix(rest, rest.find_first_of(".0123456789")));
    if (!unit || (whole.empty() && fraction.empty())) {
      return refuse("is not a duration: write numbers with units, such as 500ms, 15s or 1m30s");
    }
    const auto term = Multiply(whole, fraction, *unit);
    if (!term || *term > kLongest - total) return refuse("is too long a duration");
    total += *term;
  } while (!rest.empty());

  const Duration magnitude(static_cast<Duration::rep>(total));
  return negative ? -magnitude : magnitude;
}

std::string FormatDuration(Duration duration) {
  const bool negative = duration < Duration::zero();
  const auto bits = static_cast<uint64_t>(duration.count());
  const uint64_t amount = negative ? 0 - bits : bits;
  if (amount == 0) return "0s";

  std::string text = negative ? "-" : "";
  if (amount < kMicrosecond) return text + Decimal(amount, 1) + "ns";
  if (amount < kMillisecond) return text + Decimal(amount, kMicrosecond) + "\u00b5s";
  if (amount < kSecond) return text + Decimal(amount, kMillisecond) + "ms";
  if (amount >= kHour) text += std::to_string(amount / kHour) + 'h';
  if (amount >= kMinute) text += std::to_string(amount % kHour / kMinute) + 'm';
  return text + Decimal(amount % kMinute, kSecond) + 's';
}

}  // namespace kube
