#include "apps/copy_name.h"

#include <cstring>
#include "apps/short_sha256.h"

namespace deployment_controller::apps {
namespace {

constexpr std::string_view kCopyInfix = "-copy-";
constexpr size_t kContentDigits = CopyName::kAbsent.size();
constexpr size_t kOwnerDigits = 6;
constexpr size_t kCopySuffix = kCopyInfix.size() + kContentDigits + 1 + kOwnerDigits;
constexpr size_t kLongestStem = 253 - kCopySuffix;

bool IsHex(std::string_view text) {
  return text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

std::optional<CopyName> CopyName::Parse(std::string_view name) {
  if (name.size() <= kCopySuffix || name.size() > kLongestStem + kCopySuffix) return std::nullopt;
  const std::string_view suffix = name.substr(name.size() - kCopySuffix);
  const std::string_view content = suffix.substr(kCopyInfix.size(), kContentDigits);
  const std::string_view owner = suffix.substr(kCopyInfix.size() + kContentDigits);
  if (!suffix.starts_with(kCopyInfix) || !IsHex(content) || owner.front() != '-' ||
      !IsHex(owner.substr(1))) {
    return std::nullopt;
  }
  return CopyName{name.substr(0, name.size() - kCopySuffix), content, owner.substr(1)};
}

std::string CopyName::ToString() const {
  return std::string(stem).append(kCopyInfix).append(content).append("-").append(owner);
}

std::string NameOfCopy(std::string_view original, std::string_view content,
                       std::string_view deployment) {
  return CopyName{StemOf(original), content,
                  ToHex(ShortSha256(deployment)[0]).substr(0, kOwnerDigits)}
      .ToString();
}

std::string StemOf(std::string_view name) {
  if (const std::optional<CopyName> copy = CopyName::Parse(name)) return std::string(copy->stem);
  if (name.size() <= kLongestStem) return std::string(name);
  const std::string sum = ToHex(ShortSha256(name)[0]);
  return std::string(name.substr(0, kLongestStem - sum.size())) + sum;
}

bool MayNameCopy(std::string_view bytes) {
  return !bytes.empty() &&
         memmem(bytes.data(), bytes.size(), kCopyInfix.data(), kCopyInfix.size()) != nullptr;
}

}  // namespace deployment_controller::apps
