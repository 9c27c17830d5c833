#include "kube/api/object_names.h"

#include <gtest/gtest.h>

#include <string>

namespace kube::api {
namespace {

TEST(ObjectNames, FollowTheApiserversRules) {
  const struct {
    std::string name;
    bool label;
    bool subdomain;
  } cases[] = {
      {"0-a", true, true},
      {"a.b-c.d", false, true},
      {std::string(63, 'a'), true, true},
      {std::string(64, 'a'), false, true},
      {std::string(253, 'a'), false, true},
      {std::string(254, 'a'), false, false},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(IsDnsLabel(c.name), c.label) << c.name;
    EXPECT_EQ(IsDnsSubdomain(c.name), c.subdomain) << c.name;
  }
  for (const char* name : {"", "A", "a_b", "-a", "a-", ".a", "a.", "a..b", "a.-b", "a-.b"}) {
    EXPECT_FALSE(IsDnsLabel(name) || IsDnsSubdomain(name)) << name;
  }
}

}  // namespace
}  // namespace kube::api
