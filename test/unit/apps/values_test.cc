#include <gtest/gtest.h>

#include "apps/quantity.h"
#include "apps/selector.h"
#include "apps/string_map.h"

namespace deployment_controller::apps {
namespace {

TEST(Quantity, HasOneSpellingForEachValue) {
  const struct {
    const char* text;
    const char* want;
  } cases[] = {
      {"1Gi", "1073741824e0"}, {"1073741824", "1073741824e0"},
      {"1G", "1e9"},           {"1e9", "1e9"},
      {"1E+9", "1e9"},         {"1E", "1e18"},
      {"100m", "1e-1"},        {"0.1", "1e-1"},
      {".5Ki", "512e0"},       {"1500u", "15e-4"},
      {"-0", "0e0"},           {"-12n", "-12e-9"},
      {"+007k", "7e3"},        {"8Ei", "9223372036854775808e0"},
  };
  for (const auto& c : cases) EXPECT_EQ(CanonicalQuantity(c.text), c.want) << c.text;
}

TEST(Quantity, RefusesWhatIsNone) {
  for (const char* text : {"", ".", "Gi", "1ki", "1 Gi", "1e", "1e+", "1e99999999999", "1.2.3"}) {
    EXPECT_EQ(CanonicalQuantity(text), std::nullopt) << text;
  }
}

TEST(StringMap, SortsAndKeepsTheLastOfAKey) {
  const std::string long_value(70'000, 'x');
  StringMap map{{"b", "1"}, {"a", long_value}, {"b", "2"}};
  map.Set("c", "");
  EXPECT_EQ(map.Entries(),
            (std::vector<StringMap::Entry>{{"a", long_value}, {"b", "2"}, {"c", ""}}));
  EXPECT_EQ(map.Find("c"), "");
  EXPECT_EQ(map.Find("d"), std::nullopt);
  EXPECT_EQ(map.Minus({{"a", long_value}, {"b", "1"}}), (StringMap{{"b", "2"}, {"c", ""}}));
}

TEST(StringMap, TellsCommonTextsFromAllOthers) {
  const std::string common = "pod-template-hash";
  for (size_t length = 0; length < 300; ++length) {
    const std::string other = (common + std::string(300, 'x')).substr(0, length);
    const StringMap map{{"a", common}, {"b", other}, {common, other}};
    EXPECT_EQ(map.Entries(),
              (std::vector<StringMap::Entry>{{"a", common}, {"b", other}, {common, other}}));
  }
}

TEST(Selector, MatchesByEveryOperator) {
  const Selector selector{{{"app", "web"}},
                          {{"tier", "In", {"b", "a"}},
                           {"zone", "NotIn", {"x"}},
                           {"team", "Exists", {}},
                           {"canary", "DoesNotExist", {}}}};
  const StringMap good{{"app", "web"}, {"tier", "a"}, {"team", ""}};
  EXPECT_TRUE(selector.Matches(good));
  EXPECT_FALSE(selector.Matches({{"app", "web"}, {"tier", "a"}}));
  for (const auto& [key, value] :
       std::vector<StringMap::Entry>{{"app", "db"}, {"tier", "c"}, {"zone", "x"}, {"canary", ""}}) {
    StringMap bad = good;
    bad.Set(key, value);
    EXPECT_FALSE(selector.Matches(bad)) << key;
  }
  EXPECT_EQ(selector.ToString(), "!canary,app=web,team,tier in (a,b),zone notin (x)");
}

}  // namespace
}  // namespace deployment_controller::apps
