#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <string_view>

#include "test/support/cluster/eventually.h"

namespace kube::test {

// Shows the whole text when it surprises, under EXPECT_FALSE too.
inline testing::AssertionResult Mentions(std::string_view text, std::string_view part) {
  const bool found = text.find(part) != std::string_view::npos;
  return testing::AssertionResult(found)
         << '"' << part << (found ? "\" is in:\n" : "\" is not in:\n") << text;
}

// Whether the text that `read` returns comes to have `part` in time.
inline testing::AssertionResult ComesToMention(const std::function<std::string()>& read,
                                               std::string_view part) {
  std::string text;
  const bool found = Eventually([&] { return (text = read()).find(part) != std::string::npos; });
  return testing::AssertionResult(found) << Mentions(text, part).message();
}

}  // namespace kube::test
