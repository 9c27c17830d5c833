#include "notify/slack_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "kube/util/text.h"

namespace deployment_controller::notify {
namespace {

// Whether a chat may take these neighbours for a part of "a.com", "a://b" or "@here".
bool MayLink(char left, char right) {
  if (left == '.') return absl::ascii_isalpha(right) || !absl::ascii_isascii(right);
  return (left == ':' && right == '/') || (left == '@' && right != ' ');
}

std::string CodeSpan(std::string_view text, size_t limit, std::string_view separator) {
  // Printable also escapes line breaks, which would end the span.
  const std::string escaped = absl::StrReplaceAll(
      kube::Printable(text, limit), {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"`", "'"}});
  std::string inert;
  for (const char c : escaped) {
    if (!inert.empty() && MayLink(inert.back(), c)) inert += separator;
    inert += c;
  }
  return '`' + kube::Printable(inert, limit) + '`';
}

}  // namespace

std::string SlackCode(std::string_view text, size_t limit) {
  return CodeSpan(text, limit, "\u200B");
}

std::string SlackCommand(std::string_view command, size_t limit) {
  return CodeSpan(command, limit, "\\");
}

}  // namespace deployment_controller::notify
