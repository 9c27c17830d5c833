// Keeps the fuzz targets working between runs of hack/fuzz.sh.

#include <gtest/gtest.h>

#include "test/fuzz/targets.h"

namespace kube::test {
namespace {

// A seed that its parser refuses would not help the fuzzer to reach any deeper code.
TEST(FuzzTargets, AcceptTheirSeedsAndSurviveEveryTruncation) {
  for (const FuzzTarget& target : FuzzTargets()) {
    for (const std::string_view seed : target.seeds) {
      EXPECT_TRUE(target.run(seed)) << target.name << ": " << seed;
      for (size_t length = 0; length < seed.size(); ++length) target.run(seed.substr(0, length));
    }
  }
}

}  // namespace
}  // namespace kube::test
