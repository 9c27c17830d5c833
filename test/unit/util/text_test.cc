#include "kube/util/text.h"

#include <gtest/gtest.h>

namespace kube {
namespace {

TEST(Printable, EscapesWhatCouldForgeALine) {
  const struct {
    const char* name;
    std::string text, want;
  } cases[] = {
      {"keeps plain text", "a \"b\" \\", "a \"b\" \\"},
      {"keeps other scripts", "caf\u00e9 \u65e5 \U0001f600", "caf\u00e9 \u65e5 \U0001f600"},
      {"line ends", "a\r\n\tb", R"(a\r\n\tb)"},
      {"terminal escapes", "\x1b[2J\x7f", R"(\x1b[2J\x7f)"},
      {"NUL", std::string(1, '\0'), R"(\x00)"},
      {"a C1 control", "\xc2\x9b", R"(\xc2\x9b)"},
      {"a line separator", "\xe2\x80\xa8", R"(\xe2\x80\xa8)"},
      {"Latin-1", "\xe9t\xe9", R"(\xe9t\xe9)"},
      {"an overlong slash", "\xe0\x80\xaf", R"(\xe0\x80\xaf)"},
      {"a surrogate", "\xed\xa0\x80", R"(\xed\xa0\x80)"},
  };
  for (const auto& c : cases) EXPECT_EQ(Printable(c.text), c.want) << c.name;
}

TEST(Printable, CutsBetweenCharacters) {
  EXPECT_EQ(Printable("abcdef", 6), "abcdef");
  EXPECT_EQ(Printable("abcdefg", 6), "abc...");
  EXPECT_EQ(Printable("ab\u00e9defg", 6), "ab...");
  EXPECT_EQ(Printable("ab\ndefg", 6), "ab...");
  EXPECT_EQ(Printable("abc", 2), "..");
  EXPECT_EQ(Printable("abc", 0), "");
}

}  // namespace
}  // namespace kube
