#include "kube/client/internal/json_text.h"

#include <absl/strings/ascii.h>

#include <nlohmann/json.hpp>

#include "kube/client/internal/limits.h"
#include "kube/io/ascii.h"

namespace kube::client::internal {
namespace {

bool SkipPunctuation(std::string_view& text, char expected) {
  text = io::Trim(text);
  if (!text.starts_with(expected)) return false;
  text.remove_prefix(1);
  return true;
}

// Empty unless `text` starts with a whole value.
std::string_view TakeJsonValue(std::string_view& text) {
  text = io::Trim(text);
  const Result<size_t> length = JsonValueScanner().Scan(text);
  const std::string_view value = text.substr(0, length ? *length : 0);
  text.remove_prefix(value.size());
  return value;
}

}  // namespace

Result<size_t> JsonValueScanner::Scan(std::string_view text) {
  if (text.empty()) return 0;
  const bool bare = text.front() != '"' && text.front() != '{' && text.front() != '[';

  for (; scanned_ < text.size(); ++scanned_) {
    const char c = text[scanned_];
    if (bare) {
      if (absl::ascii_isalnum(c) || c == '-' || c == '+' || c == '.') continue;
      if (scanned_ == 0) return Error{ErrorCode::kMalformed, "the reply is not valid JSON"};
      return std::exchange(scanned_, 0);
    }
    if (c == '"') {
      in_string_ = !in_string_;
    } else if (in_string_) {
      if (c == '\\') ++scanned_;
    } else if (c == '}' || c == ']') {
      --depth_;
    } else if ((c == '{' || c == '[') && ++depth_ > kMaxJsonDepth) {
      return Error{ErrorCode::kMalformed,
                   "the reply nests deeper than the limit of " + std::to_string(kMaxJsonDepth)};
    }
    if (depth_ == 0 && !in_string_) return std::exchange(scanned_, 0) + 1;
  }
  return 0;
}

std::string_view JsonMember(std::string_view object, std::string_view name) {
  for (char before = '{'; SkipPunctuation(object, before); before = ',') {
    const std::string_view key = TakeJsonValue(object);
    if (!key.starts_with('"') || !SkipPunctuation(object, ':')) break;
    const std::string_view value = TakeJsonValue(object);
    if (key.substr(1, key.size() - 2) == name) return value;
  }
  return {};
}

std::string_view JsonFirstElement(std::string_view array) {
  return SkipPunctuation(array, '[') ? TakeJsonValue(array) : std::string_view();
}

std::string JsonUnquote(std::string_view value) {
  if (value.size() < 2 || !value.starts_with('"')) return {};
  if (value.find('\\') == std::string_view::npos) {
    return std::string(value.substr(1, value.size() - 2));
  }
  const auto parsed = nlohmann::json::parse(value, nullptr, /*allow_exceptions=*/false);
  return parsed.is_string() ? parsed.get<std::string>() : std::string();
}

std::string DumpJson(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace kube::client::internal
