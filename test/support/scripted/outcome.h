#pragma once

#include <gtest/gtest.h>

#include <string_view>

#include "kube/util/result.h"

namespace kube::test {

// For EXPECT_TRUE: prints the error if there is one.
template <typename T>
testing::AssertionResult Succeeds(const Result<T>& result) {
  if (result) return testing::AssertionSuccess();
  return testing::AssertionFailure() << result.error().message;
}

// For EXPECT_TRUE: the error has this code, and `phrase` in its message.
template <typename T>
testing::AssertionResult FailsWith(const Result<T>& result, ErrorCode code,
                                   std::string_view phrase = {}) {
  if (result) return testing::AssertionFailure() << "it succeeded";
  const Error& error = result.error();
  return testing::AssertionResult(error.code == code &&
                                  error.message.find(phrase) != std::string::npos)
         << "code " << static_cast<int>(error.code) << ": " << error.message;
}

}  // namespace kube::test
