#pragma once

#include <gtest/gtest.h>

#include <string_view>

namespace kube::test {

// Shows the whole text when it surprises, under EXPECT_FALSE too.
inline testing::AssertionResult Mentions(std::string_view text, std::string_view part) {
  const bool found = text.find(part) != std::string_view::npos;
  return testing::AssertionResult(found)
         << '"' << part << (found ? "\" is in:\n" : "\" is not in:\n") << text;
}

}  // namespace kube::test
