#include <gmock/gmock.h>

#include <functional>
#include <string>

#include "test/unit/traffic/shop.h"
#include "traffic/neighbours_json.h"

namespace deployment_controller::traffic {
namespace {

using testing::HasSubstr;

TEST(Suitability, EachProblemNamesItsCause) {
  const auto with_pod = [](const char* workload) {
    return [=](Shop& shop) {
      shop.pods.emplace_back("spot-1-aaaaa");
      shop.recollection.inquiries.workloads["spot-1-aaaaa"] = workload;
    };
  };
  const struct {
    std::function<void(Shop&)> change;
    std::string want;
    bool unfaithful = false;
  } rows[] = {
      {[](Shop&) {}, ""},
      {[](Shop& shop) { shop.objects.erase("HTTPRoute/web"); }, "httproute/web does not exist"},
      {[](Shop& shop) { shop.forbidden = {"httproutes"}; }, "needs the role for routes"},
      {[](Shop& shop) { shop.route()["spec"].erase("parentRefs"); }, "has no parentRefs"},
      {[](Shop& shop) { shop.SetBackends("other=1"); }, "has no rule"},
      {[](Shop& shop) { shop.service()["spec"]["type"] = "ExternalName"; }, "has no rule"},
      {[](Shop& shop) {
         shop.SetBackends("web=1 a=0 b=0 c=0 d=0 e=0 f=0 g=0 h=0 i=0 j=0 k=0 l=0 m=0 n=0");
       },
       "has no room"},
      {[](Shop& shop) {
         shop.Add("Service", "web-new", {{"selector", {{"app", "x"}}}});
       },
       "the name of Service web-new is taken"},
      {[](Shop& shop) {
         shop.subject.named.push_back({RouteKind::kHttp, "inner"});
       },
       "httproute/inner does not exist"},
      {[](Shop& shop) {
         shop.subject.named = {{RouteKind::kService, "other"}};
       },
       "does not select"},
      {[](Shop& shop) { shop.pods.emplace_back("unknown"); }, "cannot be read"},
      {[](Shop& shop) { shop.SetBackends("web=1 other=1"); }, "too low a weight"},
      {[](Shop& shop) { shop.recollection.inquiries.lacks_ports = true; }, "the ports of its"},
      {with_pod(""), ""},
      {with_pod("Deployment spot"), "also selects the pods of Deployment spot", true},
      {[](Shop& shop) { shop.forbidden = {"gcpbackendpolicies"}; }, "GCPBackendPolicy"},
  };
  for (const auto& row : rows) {
    Shop shop;
    row.change(shop);
    const rollout::Traffic& traffic = shop.Look().traffic();
    EXPECT_THAT(traffic.problem, HasSubstr(row.want));
    EXPECT_EQ(traffic.problem.empty(), row.want.empty()) << traffic.problem;
    EXPECT_EQ(traffic.unfaithful, row.unfaithful) << row.want;
  }
}

TEST(Suitability, AServiceForOneVersionIsLeftAloneBesideOneForBoth) {
  Shop shop;
  shop.Add("Service", "beta", {{"selector", {{"version", "new"}}}});
  shop.SetBackends("beta=1", 1);
  shop.Reach(SplitAt(250));
  EXPECT_EQ(shop.Backends(1), "beta=1");
}

TEST(Suitability, EachServiceWhoseSelectorChangesWithTheReleaseIsShifted) {
  Shop shop;
  shop.service()["spec"]["selector"]["version"] = "new";
  shop.Add("Service", "api", {{"selector", {{"version", "new"}}}});
  shop.SetBackends("api=1", 1);
  shop.Reach(SplitAt(250));
  EXPECT_EQ(shop.Backends(0), "web=0 web-old=75 web-new=25");
  EXPECT_EQ(shop.Backends(1), "api=0 api-old=75 api-new=25");
}

TEST(Suitability, AKindOfPolicyThatCannotBeReadHoldsThePlanButNotTheWayBack) {
  Shop shop;
  shop.Reach(SplitAt(250));
  shop.forbidden = {"destinationrules"};
  EXPECT_THAT(shop.Look().traffic().problem, HasSubstr("DestinationRule"));
  shop.Steer(SplitAt(0));
  EXPECT_EQ(shop.Backends(), "web=0 web-old=100 web-new=0");
}

TEST(Suitability, APodWithoutANamedPortThatRequestsUseIsNoEndpoint) {
  const struct {
    const char* ports;
    const char* of_stable;
    const char* of_canary;
    bool warns;
    const char* backends;
  } rows[] = {
      {R"([{"port": 80, "targetPort": "a"}])", "a", "a", false, "web=0 web-old=75 web-new=25"},
      {R"([{"port": 80, "targetPort": "b"}])", "a", "b", true, "web=7 web-new=0"},
      {R"([{"port": 80, "targetPort": "a"}])", "a", "b", true, "web=25 web-old=75 web-new=0"},
      {R"([{"name": "x", "port": 80, "targetPort": "b"}, {"name": "y", "port": 81}])", "a", "b",
       true, "web=7 web-new=0"},
      {R"([{"name": "x", "port": 80}, {"name": "y", "port": 81, "targetPort": "b"}])", "a", "b",
       false, "web=0 web-old=75 web-new=25"},
  };
  for (const auto& row : rows) {
    Shop shop;
    shop.service()["spec"]["ports"] = Json::parse(row.ports);
    shop.port_names = {{"web-old", row.of_stable}, {"web-new", row.of_canary}};
    shop.Reach(SplitAt(250));
    EXPECT_EQ(!shop.Look().traffic().warnings.empty(), row.warns) << row.ports;
    EXPECT_EQ(shop.Backends(), row.backends) << row.ports;
  }
}

TEST(Suitability, AfterARevertAServiceThatSelectsOnlyTheCanaryGetsNoRequests) {
  Shop shop;
  shop.service()["spec"]["selector"]["version"] = "new";
  shop.Reach(SplitAt(100));
  shop.SetBackends("web=7");
  shop.Steer(SplitAt(100));
  EXPECT_EQ(shop.Backends(), "web=0 web-old=100 web-new=0");
}

TEST(Suitability, ARouteThatIsNoLongerNamedIsNotPutBackOntoTheCanaryAlone) {
  Shop shop;
  shop.service()["spec"]["selector"]["version"] = "new";
  shop.Reach(SplitAt(500));
  shop.subject.named.clear();
  shop.Reach(SplitAt(250));
  EXPECT_EQ(shop.Backends(), "web=0 web-old=75 web-new=25");

  shop.SetBackends("web=1");  // A GitOps tool applies the route again.
  shop.Reach(SplitAt(0));
  EXPECT_EQ(shop.Backends(), "web=0 web-old=100 web-new=0");

  // The plan is removed too, and the new version has no pod yet.
  shop.subject.stable.clear();
  shop.Reach({.keeper = "web-new", .other = "web-old", .other_share = 1000});
  EXPECT_EQ(shop.Backends(), "web=0 web-old=100 web-new=0");
}

TEST(Suitability, AServiceThatIsLeftToTheCanaryGetsAWarning) {
  Shop shop;
  shop.Add("Service", "api", {{"selector", {{"version", "new"}}}});
  shop.SetBackends("api=1", 1);
  EXPECT_THAT(shop.Look().traffic().warnings.at(0).message,
              HasSubstr("api selects only the canary"));
}

TEST(Suitability, TheWaysPastOurWeightsAreListed) {
  Shop shop;
  shop.Add("HTTPRoute", "inner", shop.route()["spec"]);
  shop.SetBackends("web-new=1", 1);
  shop.Reach(SplitAt(250));
  EXPECT_THAT(BypassesOf(shop.Look().layout()),
              testing::ElementsAre(HasSubstr("Callers of Service web"),
                                   HasSubstr("Rule 1 of httproute/inner"),
                                   HasSubstr("Rule 2 of httproute/web")));
  shop.Reach(SplitAt(0, /*exclusive=*/true));
  EXPECT_THAT(BypassesOf(shop.Look().layout()),
              testing::ElementsAre(HasSubstr("Rule 2 of httproute/web")));
}

TEST(Neighbours, APodCountsUnlessItIsOursAJobsOrOnItsWayOut) {
  const auto workload = [](const char* kind, const char* owner, const char* more = "{}") {
    Json pod = {{"metadata", {{"name", "p"}, {"labels", {{"pod-template-hash", "abc"}}}}}};
    if (kind != nullptr)
      pod["metadata"]["ownerReferences"].push_back(
          {{"kind", kind}, {"name", owner}, {"controller", true}});
    pod.merge_patch(Json::parse(more));
    return WorkloadOfPod(pod.dump(), Shop().subject)->second;
  };
  EXPECT_EQ(workload("ReplicaSet", "spot-abc"), "Deployment spot");
  EXPECT_EQ(workload("StatefulSet", "db"), "StatefulSet db");
  EXPECT_EQ(workload(nullptr, ""), "Pod p");
  EXPECT_EQ(workload("ReplicaSet", "web-abc"), "");
  EXPECT_EQ(workload("Job", "migrate"), "");
  EXPECT_EQ(workload("StatefulSet", "db", R"({"metadata": {"deletionTimestamp": "x"}})"), "");
}

TEST(Neighbours, ABudgetAndAValueTargetCountIdlePods) {
  const Subject subject = Shop().subject;
  const auto budget = [&](const char* app) {
    return AsCountingBudget(Json{{"metadata", {{"name", "b"}}},
                                 {"spec", {{"selector", {{"matchLabels", {{"app", app}}}}}}}}
                                .dump(),
                            subject);
  };
  EXPECT_EQ(budget("web"), "PodDisruptionBudget b");
  EXPECT_FALSE(budget("other"));
  const auto autoscaler = [&](const char* type) {
    Json json = Json::parse(
        R"({"metadata": {"name": "h"}, "spec": {"scaleTargetRef": {"kind": "Deployment", "name": "web"}}})");
    json["spec"]["metrics"][0]["external"]["target"]["type"] = type;
    return AsCountingAutoscaler(json.dump(), subject);
  };
  EXPECT_TRUE(autoscaler("Value"));
  EXPECT_FALSE(autoscaler("AverageValue"));
}

}  // namespace

}  // namespace deployment_controller::traffic
