#include "kube/api/identity.h"

#include <gtest/gtest.h>

namespace kube::api {
namespace {

TEST(Uid, KeepsAnyTextExactly) {
  const std::string texts[] = {"",
                               "not-a-uuid",
                               "0f8fad5b-d9cb-469f-a165-70867728950e",
                               "0F8FAD5B-D9CB-469F-A165-70867728950E",
                               "0f8fad5b-d9cb-469f-a165-70867728950f",
                               "00000000-0000-0000-0000-000000000000"};
  for (const std::string& text : texts) {
    const Uid original(text);
    Uid copy;
    copy = original;
    EXPECT_EQ(copy.ToString(), text);
    EXPECT_EQ(copy.empty(), text.empty());
    EXPECT_EQ(copy.Hash(), original.Hash());
    for (const std::string& other : texts) EXPECT_EQ(copy == Uid(other), text == other) << other;
  }
}

TEST(ResourceVersion, OrdersAsANumberOfAnyWidth) {
  const char* const ascending[] = {
      "", "9", "10", "11", "99999999999999999999", "100000000000000000000"};
  for (size_t at = 1; at < std::size(ascending); ++at) {
    EXPECT_TRUE(ResourceVersion(ascending[at - 1]) < ResourceVersion(ascending[at]))
        << ascending[at];
  }
}

TEST(Identity, KeysSplitBackIntoNamespaceAndName) {
  using Parts = std::pair<std::string_view, std::string_view>;
  EXPECT_EQ(SplitKey(Identity{"shop", "web"}.Key()), Parts("shop", "web"));
  EXPECT_EQ(SplitKey(Identity{"", "node"}.Key()), Parts("", "node"));
}

}  // namespace
}  // namespace kube::api
