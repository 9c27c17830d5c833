#include <gmock/gmock.h>

#include <chrono>
#include <sstream>
#include <string>

#include "test/unit/traffic/shop.h"
#include "traffic/route_json.h"

namespace deployment_controller::traffic {
namespace {

using testing::Contains;
using testing::HasSubstr;

TEST(Weights, ABackendEntersWithoutRequestsAndGetsThemOneDrainLater) {
  Shop shop;
  shop.pods = {"web-old-aaaaa"};
  shop.Steer(SplitAt(0));
  EXPECT_EQ(shop.Backends(), "web=7 web-old=0");
  shop.clock.Advance(std::chrono::seconds(29));
  EXPECT_EQ(shop.Steer(SplitAt(0)), Lines{});
  shop.clock.Advance(std::chrono::seconds(1));
  shop.Steer(SplitAt(0));
  EXPECT_EQ(shop.Backends(), "web=0 web-old=100 web-new=0");

  shop.pods.emplace_back("web-new-aaaaa");
  EXPECT_FALSE(shop.Look().Has(SplitAt(100)));
  shop.Reach(SplitAt(100));
  EXPECT_EQ(shop.Backends(), "web=0 web-old=90 web-new=10");
}

TEST(Weights, EachRuleGetsTheSplitAndComesBack) {
  const struct {
    const char* written;
    rollout::Split split;
    const char* shifted;
  } rows[] = {
      {"web=1", SplitAt(250), "web=0 web-old=75 web-new=25"},
      {"web=1", SplitAt(143), "web=0 web-old=857 web-new=143"},
      {"web=1", SplitAt(1000), "web=0 web-old=0 web-new=100"},
      {"web=1", {"web-old", "web-new", 80, 0}, "web=92 web-old=8 web-new=0"},
      {"web=5000", SplitAt(1), "web=0 web-old=999 web-new=1"},
      {"other=0 web=3", SplitAt(250), "other=0 web=0 web-old=75 web-new=25"},
      {"web=80 other=20", SplitAt(250), "web=0 web-old=60 web-new=20 other=20"},
      {"web=10 other=1", SplitAt(250), "web=0 web-old=8 web-new=2 other=1"},
      {"web=1 other=1", SplitAt(250), "web=1 other=1"},
      {"web=0 other=1", SplitAt(250), "web=0 other=1"},
      {"other=1", SplitAt(250), "other=1"},
      {"web-new=1", SplitAt(250), "web-new=1"},
      {"web=9 web-new=1", SplitAt(250), "web=9 web-new=1"},
  };
  for (const auto& row : rows) {
    Shop shop;
    shop.SetBackends(row.written, 1);
    const Json written = shop.route()["spec"];
    shop.Reach(row.split);
    EXPECT_EQ(shop.Backends(1), row.shifted) << row.written;
    shop.Reach({});
    EXPECT_EQ(shop.route()["spec"], written) << row.written;
    EXPECT_TRUE(shop.route()["metadata"]["annotations"].empty()) << row.written;
    EXPECT_EQ(shop.objects.size(), 3) << row.written;
    EXPECT_FALSE(shop.Look().traffic().engaged);
  }
}

TEST(Weights, OurBackendsAreKnownAfterAColleaguesEdit) {
  const struct {
    const char* edited;
    bool loses_record;  // And the daemon has restarted since.
    const char* shifted;
    const char* restored;
  } rows[] = {
      {"web=0 web-old=75 web-new=25 other=0", false, "web=0 web-old=75 web-new=25 other=0",
       "web=7 other=0"},
      {"web=0 web-old=75 web-new=25 other=10", false, "web=0 web-old=75 web-new=25 other=10",
       "web=100 other=10"},
      {"web=0 web-old=750 web-new=250 other=10", false, "web=0 web-old=750 web-new=249 other=10",
       "web=999 other=10"},
      {"web=0 web-old=0 web-new=100", false, "web=0 web-old=75 web-new=25", "web=7"},
      {"web-new=25", false, "web=0 web-old=75 web-new=25", "web=7"},
      {"web=3", false, "web=0 web-old=75 web-new=25", "web=3"},
      {"web=0 web-old=75 web-new=25", true, "web=0 web-old=75 web-new=25", "web=1"},
      {"web-old=75 web-new=25 other=0", true, "web=0 web-old=75 web-new=25 other=0",
       "web=1 other=0"},
  };
  for (const auto& row : rows) {
    Shop shop;
    shop.Reach(SplitAt(250));
    shop.SetBackends(row.edited);
    if (row.loses_record) {
      shop.route()["metadata"].erase("annotations");
      shop.recollection = {};
    }
    shop.Reach(SplitAt(250));
    EXPECT_EQ(shop.Backends(), row.shifted) << row.edited;
    shop.Reach({});
    EXPECT_EQ(shop.Backends(), row.restored) << row.edited;
  }
}

TEST(Weights, AllElseInARuleStaysAndATwinGetsItsServicesFilters) {
  Shop shop;
  const Json rules = Json::parse(R"([
      {"timeouts": {"request": "5s"}, "backendRefs": [{"name": "web", "port": 80, "filters": [{"type": "Unknown"}]}]},
      {"backendRefs": [{"name": "web", "namespace": "elsewhere", "port": 80}]},
      {"backendRefs": [{"name": "web", "group": "example.com", "kind": "Bucket"}]},
      {"filters": [{"type": "RequestRedirect"}]}])");
  shop.route()["spec"]["rules"] = rules;
  shop.Reach(SplitAt(250));
  Json shifted = shop.route()["spec"]["rules"];
  EXPECT_EQ(
      shifted[0]["backendRefs"][2],
      Json::parse(
          R"({"name": "web-new", "port": 80, "weight": 25, "filters": [{"type": "Unknown"}]})"));
  shifted[0]["backendRefs"] = rules[0]["backendRefs"];
  EXPECT_EQ(shifted, rules);
  shop.Reach({});
  EXPECT_EQ(shop.route()["spec"]["rules"], rules);
}

TEST(Weights, ARuleThatIsAddedIsShiftedAtOnceAndARevertGetsAWarning) {
  Shop shop;
  shop.Reach(SplitAt(250));
  shop.SetBackends("web=1", 1);
  shop.Steer(SplitAt(250));
  EXPECT_EQ(shop.Backends(1), "web=0 web-old=75 web-new=25");
  EXPECT_THAT(shop.events, testing::Not(Contains("RouteReverted")));
  shop.SetBackends("web=7");
  shop.Steer(SplitAt(250));
  EXPECT_THAT(shop.events, Contains("RouteReverted"));
}

TEST(Weights, ADeletedTwinLosesItsRequestsBeforeItIsMadeAgain) {
  Shop shop;
  shop.Reach(SplitAt(250));
  shop.objects.erase("Service/web-old");
  EXPECT_THAT(shop.Steer(SplitAt(250)),
              testing::ElementsAre(HasSubstr("without requests"), "create Service web-old",
                                   HasSubstr("without requests")));
  EXPECT_EQ(shop.Backends(), "web=7 web-old=0 web-new=0");
}

TEST(Weights, ACopyOfTheRouteIsPutBackBeforeOurServicesGo) {
  Shop shop;
  shop.Reach(SplitAt(250));
  shop.Add("HTTPRoute", "copy", shop.route()["spec"]);
  EXPECT_EQ(shop.Steer({}), (Lines{"put httproute/copy back", "put httproute/web back"}));
  EXPECT_EQ(shop.Look().traffic().SideOf("web-new").most, 250);
  EXPECT_THAT(shop.Reach({}), Contains("delete Service web-new"));
}

TEST(Weights, WritesThatHaveFailedTwiceNoLongerComeBeforeTheSizes) {
  Shop shop;
  shop.Add("HTTPRoute", "inner", shop.route()["spec"]);
  shop.subject.named.push_back({RouteKind::kHttp, "inner"});
  shop.Reach(SplitAt(250));
  const auto fail_next = [&] {
    const rollout::RouterStep step =
        shop.Look().StepToward(SplitAt(0)).value_or(rollout::RouterStep());
    ++shop.recollection.failed_writes[step.description];
    return step.moves_requests;
  };
  for (int count = 0; count < 4; ++count) EXPECT_TRUE(fail_next());
  EXPECT_FALSE(fail_next());
}

TEST(Weights, StableServesAtOnceWhereTheUsersServiceHasLostItsEndpoints) {
  Shop shop;
  shop.pods = {"web-old-aaaaa"};
  shop.service()["spec"]["selector"]["version"] = "new";
  shop.Steer(SplitAt(0));
  EXPECT_EQ(shop.Backends(), "web=0 web-old=100 web-new=0");
  EXPECT_EQ(shop.Look().traffic().unselected, Lines{"web-old"});
  EXPECT_EQ(shop.Look().traffic().warnings.at(0).reason, "SelectorChanged");

  // Nor does it stand in for a twin that has no endpoints yet.
  shop.Steer({"web-new", "web-old", 250, 750});
  EXPECT_EQ(shop.Backends(), "web=0 web-old=100 web-new=0");
}

TEST(Drains, GatewaysDifferInWhatTheyReport) {
  const struct {
    const char* gateway;
    const char* wanted;
    const char* reported;
    const char* conditions;
    const char* want;
  } rows[] = {
      {"Traefik", R"({"name": "a"})", R"({"name": "a"})", "Accepted=True@1 ResolvedRefs=True@1",
       "settled"},
      {"Linkerd", R"({"group": "core", "kind": "Service", "name": "web", "port": 80})",
       R"({"group": "", "kind": "Service", "name": "web", "namespace": "shop"})",
       "Accepted=True@0 ResolvedRefs=True@0", "settled"},
      {"NGINX", R"({"name": "a", "port": 80})",
       R"({"kind": "Gateway", "name": "a", "namespace": "shop"})", "Accepted=True@1", "settled"},
      {"GKE", R"({"name": "a"})", R"({"name": "a"})", "Accepted=True@1 Reconciled=True@1",
       "settled"},
      {"GKE at work", R"({"name": "a"})", R"({"name": "a"})", "Accepted=True@1 Reconciled=False@1",
       "drained"},
      {"a refusal", R"({"name": "a"})", R"({"name": "a"})", "Accepted=False@1", "drained"},
      {"a fault in some rule", R"({"name": "a"})", R"({"name": "a"})",
       "Accepted=True@1 ResolvedRefs=False@1", "drained"},
      {"another listener", R"({"name": "a", "sectionName": "x"})",
       R"({"name": "a", "sectionName": "y"})", "Accepted=True@1", "drained"},
      {"another gateway", R"({"name": "a"})", R"({"name": "a", "namespace": "edge"})",
       "Accepted=True@1", "drained"},
      {"an earlier generation", R"({"name": "a"})", R"({"name": "a"})",
       "Accepted=True@1 ResolvedRefs=True@-1", "waits"},
  };
  for (const auto& row : rows) {
    Shop shop;
    shop.Reach(SplitAt(250));
    Json conditions;
    std::istringstream words(row.conditions);
    for (std::string word; words >> word;) {
      const size_t sign = word.find('=');
      const size_t at = word.find('@');
      Json& condition = conditions.emplace_back(
          Json{{"type", word.substr(0, sign)}, {"status", word.substr(sign + 1, at - sign - 1)}});
      if (const int age = std::stoi(word.substr(at + 1)); age != 0)
        condition["observedGeneration"] = age > 0 ? 5 : 4;
    }
    shop.route()["metadata"]["generation"] = 5;
    shop.route()["spec"]["parentRefs"] = {Json::parse(row.wanted)};
    shop.route()["status"]["parents"] =
        Json::array({{{"parentRef", Json::parse(row.reported)}, {"conditions", conditions}}});
    shop.Reach(SplitAt(500));
    const rollout::Traffic& traffic = shop.Look().traffic();
    EXPECT_STREQ(traffic.settled ? "settled" : (traffic.drained ? "drained" : "waits"), row.want)
        << row.gateway;
    EXPECT_EQ(traffic.objection.empty(), traffic.settled) << row.gateway;
  }
}

TEST(Drains, AMissingServiceOfSomebodyElsesIsNoObjection) {
  Shop shop;
  shop.SetBackends("missing=1", 1);
  shop.route()["status"] =
      Json::parse(R"({"parents": [{"parentRef": {"name": "front"}, "conditions": [
      {"type": "Accepted", "status": "True"}, {"type": "ResolvedRefs", "status": "False"}]}]})");
  shop.Reach(SplitAt(250));
  EXPECT_TRUE(shop.Look().Has(SplitAt(250)) && shop.Look().traffic().settled);
}

TEST(Drains, ANewProcessAssumesTheWorstForOneDrain) {
  Shop shop;
  shop.Reach(SplitAt(250));
  shop.recollection = {};
  EXPECT_EQ(shop.Look().traffic().SideOf("web-new").most, 1000);
  EXPECT_EQ(shop.Steer(SplitAt(250)), Lines{});
  shop.clock.Advance(shop.settings.drain_time);
  EXPECT_EQ(shop.Look().traffic().SideOf("web-new").most, 250);
}

TEST(Weights, ABackendThatComesBackIsColdEvenIfThatRecordIsStrippedUnseen) {
  Shop shop;
  shop.Reach(SplitAt(0));
  shop.SetBackends("web=7");
  shop.Look();
  shop.SetBackends("web=7 web-old=0");  // Our write is applied, but its reply is lost.
  shop.route()["metadata"].erase("annotations");
  shop.Steer(SplitAt(0));
  EXPECT_EQ(shop.Backends(), "web=7 web-old=0 web-new=0");
}

TEST(Weights, ABackendThatGotRequestsAsTheLastResortIsStillCold) {
  Shop shop;
  shop.service()["spec"]["selector"]["version"] = "new";
  shop.Steer(SplitAt(0));
  ASSERT_EQ(shop.Backends(), "web=0 web-old=100 web-new=0");
  shop.service()["spec"]["selector"].erase("version");
  shop.Steer({"web-old", "web-new"});
  shop.Steer(SplitAt(0));
  EXPECT_EQ(shop.Backends(), "web=7 web-old=0 web-new=0");
}

TEST(Weights, ANewProcessWaitsForTheDrainOfAServiceThatSomebodyHasDeleted) {
  Shop shop;
  shop.Reach(SplitAt(0));
  shop.objects.erase("Service/web-old");
  shop.SetBackends("web=7 web-new=0");
  shop.recollection = {};
  EXPECT_EQ(shop.Look().traffic().SideOf("web-old").most, 1000);
}

TEST(Weights, GivingUpTheOwnershipOutlastsAStatusButNoOtherWrite) {
  Shop shop;
  shop.Reach(SplitAt(250));
  Json& metadata = shop.route()["metadata"];
  metadata["finalizers"] = metadata["ownerReferences"] =
      nullptr;  // The server reads a lack as null.
  metadata["managedFields"] = Json::parse(
      R"([{"manager": "helm"}, {"manager": "deployment-controller", "fieldsV1": {"f:spec": {}}}])");
  const Json patch = Json::parse(
      EncodeDisowning(std::get<RouteEdit>(shop.Look().WriteToward(SplitAt(250))->change)));
  metadata["resourceVersion"] = "99";
  EXPECT_EQ(shop.route().patch(patch)["metadata"]["managedFields"],
            Json::parse(R"([{"manager": "helm"}])"));
  for (const char* key : {"uid", "generation", "labels", "annotations", "finalizers"}) {
    Json edited = shop.route();
    edited["metadata"][key] = "other";
    EXPECT_ANY_THROW(edited.patch_inplace(patch)) << key;
  }
  EXPECT_EQ(EncodeDisowning(std::get<RouteEdit>(shop.Look().WriteToward(SplitAt(0))->change)), "");
}

}  // namespace

}  // namespace deployment_controller::traffic
