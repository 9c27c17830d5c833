#include "kube/util/text.h"

#include <algorithm>

namespace kube {
namespace {

// Returns the length in bytes of the first character, or 0 if it is a control character or is not
// valid UTF-8.
size_t PrintableLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  if (lead < 0xc2 || lead > 0xf4) return 0;

  size_t length = 2;
  if (lead >= 0xe0) length = lead >= 0xf0 ? 4 : 3;
  if (text.size() < length) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (const char c : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte & 0xc0U) != 0x80) return 0;
    code = code << 6U | (byte & 0x3fU);
  }

  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  const bool unassignable = (code >= 0xd800 && code <= 0xdfff) || code > 0x10ffff;
  // Line separators and bidirectional overrides can forge or reorder a line, as C1 controls can.
  const bool control =
      code < 0xa0 || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return overlong || unassignable || control ? 0 : length;
}

std::string EscapeByte(unsigned char byte) {
  if (byte == '\n') return "\\n";
  if (byte == '\r') return "\\r";
  if (byte == '\t') return "\\t";
  constexpr std::string_view kHex = "0123456789abcdef";
  return {'\\', 'x', kHex[byte >> 4U], kHex[byte & 0xfU]};
}

}  // namespace

std::string Printable(std::string_view text, size_t limit) {
  constexpr std::string_view kEllipsis = "...";
  std::string line;
  size_t cut = 0;  // The last boundary between characters that leaves room for the ellipsis.
  while (!text.empty()) {
    const size_t length = PrintableLength(text);
    if (length > 0) {
      line += text.substr(0, length);
    } else {
      line += EscapeByte(static_cast<unsigned char>(text.front()));
    }
    text.remove_prefix(std::max<size_t>(length, 1));

    if (line.size() > limit) return line.erase(cut).append(kEllipsis.substr(0, limit));
    if (line.size() + kEllipsis.size() <= limit) cut = line.size();
  }
  return line;
}

}  // namespace kube
