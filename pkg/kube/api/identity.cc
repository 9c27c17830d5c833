#include "kube/api/identity.h"

namespace kube::api {
namespace {

constexpr std::string_view kDigits = "0123456789abcdef";
constexpr std::string_view kUuidPattern = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

// A table, because the processor cannot guess whether a UUID's next digit is a letter.
constexpr uint8_t kNoDigit = 0xff;
constexpr auto kValueOfDigit = [] {
  std::array<uint8_t, 256> values{};
  values.fill(kNoDigit);
  for (uint8_t value = 0; value < 16; ++value) values[static_cast<uint8_t>(kDigits[value])] = value;
  return values;
}();

std::optional<Uid::Uuid> ParseUuid(std::string_view text) {
  if (text.size() != kUuidPattern.size()) return std::nullopt;
  Uid::Uuid bits{};
  size_t digits = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (kUuidPattern[at] == '-') {
      if (c != '-') return std::nullopt;
      continue;
    }
    const uint8_t value = kValueOfDigit[static_cast<uint8_t>(c)];
    if (value == kNoDigit) return std::nullopt;
    uint64_t& word = bits[digits++ / 16];
    word = word << 4U | value;
  }
  // All zeros stand for the empty UID.
  if (bits[0] == 0 && bits[1] == 0) return std::nullopt;
  return bits;
}

}  // namespace

Uid::Uid(std::string_view text) {
  if (const auto bits = ParseUuid(text)) {
    bits_ = *bits;
  } else if (!text.empty()) {
    text_ = std::make_unique<const std::string>(text);
  }
}

Uid::Uid(const Uid& other)
    : bits_(other.bits_),
      text_(other.text_ ? std::make_unique<const std::string>(*other.text_) : nullptr) {}

Uid Uid::FromUuid(const Uuid& bits) {
  Uid uid;
  uid.bits_ = bits;
  return uid;
}

std::optional<Uid::Uuid> Uid::AsUuid() const {
  if (text_ || empty()) return std::nullopt;
  return bits_;
}

std::string Uid::ToString() const {
  if (text_) return *text_;
  if (empty()) return {};
  std::string text(kUuidPattern);
  size_t digits = 0;
  for (char& c : text) {
    if (c == '-') continue;
    c = kDigits[bits_[digits / 16] >> (60 - digits % 16 * 4) & 0xfU];
    ++digits;
  }
  return text;
}

size_t Uid::Hash() const { return text_ ? std::hash<std::string>()(*text_) : bits_[0] ^ bits_[1]; }

bool Uid::operator==(const Uid& other) const {
  if (text_ || other.text_) return text_ && other.text_ && *text_ == *other.text_;
  return bits_ == other.bits_;
}

std::pair<std::string_view, std::string_view> SplitKey(std::string_view key) {
  const size_t slash = key.find('/');
  if (slash == std::string_view::npos) return {{}, key};
  return {key.substr(0, slash), key.substr(slash + 1)};
}

}  // namespace kube::api
