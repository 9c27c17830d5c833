#include "convert/placeholders.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "convert/inventory.h"
#include "kube/io/ascii.h"

namespace deployment_controller::convert {
namespace {

constexpr size_t kLongestFilledText = 65'536;

}  // namespace

bool HasMark(std::string_view text) {
  return std::ranges::any_of(text, [](char c) {
    return c >= static_cast<char>(Mark::kCanaryHash) && c <= static_cast<char>(Mark::kNamespace);
  });
}

void Placeholders::Set(const std::string& name, const std::string& value) {
  if (HasMark(value)) return Forget(name);
  values_[name] = value;
}

kube::Result<std::string> Placeholders::Fill(std::string_view text) const {
  if (HasMark(text)) return Because("it has a control character");
  std::string filled;
  while (filled.size() <= kLongestFilledText) {
    const size_t opening = text.find("{{");
    const size_t closing = text.find("}}", std::min(opening, text.size()));
    if (closing == std::string_view::npos) {
      if (filled.size() + text.size() > kLongestFilledText) break;
      return filled.append(text);
    }
    const std::string name(kube::io::Trim(text.substr(opening + 2, closing - opening - 2)));
    const auto value = values_.find(name);
    if (value == values_.end()) {
      // Anything but a name may be a part of a script, with a password in it.
      const bool is_name = std::ranges::all_of(
          name, [](char c) { return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_'; });
      return Because(is_name ? "it uses " + Quoted(name) + ", which has no fixed value in the input"
                             : "it has an expression in {{ }}");
    }
    filled.append(text.substr(0, opening)).append(value->second);
    text.remove_prefix(closing + 2);
  }
  return Because("it has a text of more than 64 KiB");
}

bool MentionsWord(std::string_view text, std::string_view word) {
  if (word.empty()) return false;
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || !absl::ascii_isalnum(text[at - 1])) &&
        (end == text.size() || !absl::ascii_isalnum(text[end])))
      return true;
  }
  return false;
}

}  // namespace deployment_controller::convert
