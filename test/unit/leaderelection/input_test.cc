#include <gtest/gtest.h>

#include "kube/leaderelection/internal/lease.h"
#include "kube/leaderelection/options.h"

namespace kube::leaderelection {
namespace {

using namespace std::chrono_literals;

TEST(Validate, NamesWhatIsWrong) {
  const struct {
    Options options;
    const char* want;
  } cases[] = {
      {{.name = "n"}, "the Lease's namespace is empty"},
      {{.ns = "s"}, "the Lease's name is empty"},
      {{.ns = "s", .name = "n", .identity = ""}, "the identity is empty"},
      {{.ns = "s", .name = "n", .retry_period = 0s}, "the retry period (0s) must be positive"},
      {{.ns = "s", .name = "n", .renew_deadline = 6s, .retry_period = 5s},
       "the renew deadline (6s) must be more than 1.2 times the retry period (5s)"},
      {{.ns = "s", .name = "n", .lease_duration = 10s},
       "the lease duration (10s) must be longer than the renew deadline (10s)"},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(Validate(c.options).error().message, std::string("leader election: ") + c.want);
  }
  EXPECT_FALSE(Validate({.ns = "s", .name = "n", .lease_duration = Duration::max()}));
  EXPECT_TRUE(Validate({.ns = "s", .name = "n"}));
}

TEST(UniqueIdentity, DiffersOnOneHost) { EXPECT_NE(UniqueIdentity(), UniqueIdentity()); }

TEST(DecodeLease, RefusesWhatIsNoLease) {
  const std::string start = R"({"metadata": {"resourceVersion": "1"}, "spec": )";
  const std::string deep = std::string(20000, '[') + std::string(20000, ']');
  for (const std::string& text :
       {std::string("<html>"), std::string("[]"), std::string(R"({"metadata": {}})"), start + "7}",
        start + R"({"holderIdentity": 7}})", start + R"({"future": )" + deep + "}}"}) {
    SCOPED_TRACE(text.substr(0, 80));
    EXPECT_EQ(internal::DecodeLease(text).error().code, ErrorCode::kMalformed);
  }
  EXPECT_EQ(internal::DecodeLease(start + R"({"holderIdentity": null}})")->record.holder, "");
}

}  // namespace
}  // namespace kube::leaderelection
