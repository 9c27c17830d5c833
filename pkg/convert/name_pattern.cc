#include "convert/name_pattern.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <regex.h>

#include <algorithm>
#include <memory>

namespace deployment_controller::convert {
namespace {

constexpr size_t kLongestPattern = 512;
constexpr size_t kShortestPrefix = 4;

// A POSIX expression that matches at least the same names. Every repetition becomes one star,
// because regcomp copies what a plus or a count repeats. A name has no character that needs an
// escape, so any escape, and any [ ] with one, may stand for any character.
std::string AsPosix(std::string_view pattern) {
  const std::string text =
      absl::StrReplaceAll(std::string(pattern), {{"(?i)", ""}, {"(?:", "("}, {"\\\\", "\\"}});
  std::string posix;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\') {
      ++at;
      posix += '.';
    } else if (c == '[') {
      const std::string choice =
          text.substr(at, std::min(text.find(']', at), text.size()) - at + 1);
      posix += choice.find('\\') == std::string::npos ? choice : ".";
      at += choice.size() - 1;
    } else if (c == '*' || c == '+' || c == '?' || c == '{') {
      if (c == '{') at = std::min(text.find('}', at), text.size());
      if (!posix.ends_with('*')) posix += '*';
    } else {
      posix += c;
    }
  }
  return "^(" + posix + ")$";
}

// A label such as an ingress's upstream has more before the name, as in shop-web-can.*.
bool HasStartOf(std::string_view pattern, const std::string& name) {
  for (size_t length = kShortestPrefix; length < name.size() && length < pattern.size(); ++length) {
    for (const char* rest : {".*", ".+"}) {
      if (pattern.find('-' + name.substr(0, length) + rest) != std::string_view::npos) return true;
    }
  }
  return false;
}

}  // namespace

bool MaySingleOut(std::string_view pattern, std::span<const std::string> names) {
  regex_t compiled;
  if (pattern.size() > kLongestPattern ||
      regcomp(&compiled, AsPosix(pattern).c_str(), REG_EXTENDED | REG_NOSUB | REG_ICASE) != 0)
    return true;
  const std::unique_ptr<regex_t, void (*)(regex_t*)> owner(&compiled, regfree);
  const auto matches = [&](const std::string& value) {
    return regexec(&compiled, value.c_str(), 0, nullptr, 0) == 0;
  };
  for (const std::string& name : names) {
    if (name.empty()) continue;
    if (HasStartOf(pattern, name)) return true;
    std::string unrelated = name;
    std::ranges::replace_if(
        unrelated, [](char c) { return absl::ascii_isalpha(c); }, 'q');
    for (const char* rest : {"", "-80", ":80", ".q.svc.cluster.local"}) {
      if (matches(name + rest) && !matches(unrelated + rest)) return true;
    }
  }
  return false;
}

}  // namespace deployment_controller::convert
