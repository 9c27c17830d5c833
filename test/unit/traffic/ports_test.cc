#include <gmock/gmock.h>

#include <sstream>
#include <string>

#include "test/unit/traffic/shop.h"
#include "traffic/ports_json.h"

namespace deployment_controller::traffic {
namespace {

using testing::HasSubstr;

// The text is like "http:8080 :9100 ?8081", of which the last is only probed.
VersionPorts Declaring(const std::string& text, const char* created) {
  VersionPorts ports{.created = created};
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const size_t sign = word.find_first_of(":?");
    const int64_t number = std::stoi(word.substr(sign + 1));
    if (word[sign] == '?') ports.probed.insert(number);
    if (word[sign] == ':') ports.declared.push_back({word.substr(0, sign), number});
  }
  return ports;
}

// A release from the ports `of_stable` to those `of_canary`.
struct PortShop : Shop {
  PortShop(const std::string& of_stable, const std::string& of_canary, const Json& target) {
    subject.ports = {{"web-old", Declaring(of_stable, "2020")},
                     {"web-new", Declaring(of_canary, "2022")}};
    SetTarget(target);
  }

  void SetTarget(const Json& target) { service()["spec"]["ports"][0]["targetPort"] = target; }
  Json Target(const std::string& name = "web") {
    return service(name)["spec"]["ports"][0]["targetPort"];
  }
  void DateService(const char* created, const char* written) {
    service()["metadata"]["creationTimestamp"] = created;
    service()["metadata"]["managedFields"] = {
        {{"time", written}, {"fieldsV1", {{"f:spec", {{"f:ports", Json::object()}}}}}}};
  }
  void RollBackTemplate() {
    subject.stable.clear();
    subject.canary = "web-old";
  }
};

TEST(Ports, StablesServiceTargetsAPortThatStableHas) {
  const struct {
    const char* situation;
    const char* of_stable;
    const char* of_canary;
    Json target;
    Json want;
  } rows[] = {
      {"nothing changes", "http:8080", "http:8080", "http", "http"},
      {"a name moves", "http:8080", "http:9090", "http", "http"},
      {"nothing is declared", "", "", 8080, 8080},
      {"a port is renamed", "http:8080 m:9100", "web:8080 m:9100", "web", 8080},
      {"a port gets its first name", ":8080", "web:8080", "web", 8080},
      {"a named port moves", "http:8080 m:9100 ?8080", "http:9090 m:9101", 9090, 8080},
      {"a port without a name moves", ":8080 :9100 ?8080", ":9090 :9100", 9090, 8080},
      {"a port is renamed and moves", "http:8080", "web:9090", "web", 8080},
      {"a port takes the number of another", "http:8080 m:9090 ?8080", "http:9090 m:9091", 9090,
       8080},
      {"a probe shows the declaration to be wrong", "http:80 ?8080", "http:8080", 8080, 8080},
      {"a probed port is declared", "?8080", "web:8080", "web", 8080},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.situation);
    PortShop shop(row.of_stable, row.of_canary, row.target);
    shop.Reach(SplitAt(250));
    EXPECT_EQ(shop.Target("web-old"), row.want);
    EXPECT_EQ(shop.Target("web-new"), row.target);
    EXPECT_EQ(shop.Target(), row.target);
    EXPECT_EQ(shop.Backends(), "web=0 web-old=75 web-new=25");
    const rollout::Traffic& traffic = shop.Look().traffic();
    EXPECT_EQ(traffic.problem, "");
    EXPECT_EQ(traffic.IsSelected("web-old"), row.want == row.target);
    EXPECT_TRUE(traffic.IsSelected("web-new"));
  }
}

TEST(Ports, StableKeepsItsPortBesideATemplateThatIsReleasedAgain) {
  PortShop shop(":8080 ?8080", ":9090", 9090);
  std::swap(shop.subject.ports["web-old"].created, shop.subject.ports["web-new"].created);
  shop.Reach(SplitAt(250));
  EXPECT_EQ(shop.Target("web-old"), 8080);
  EXPECT_EQ(shop.Target("web-new"), 9090);
}

TEST(Ports, AreCopiedAsTheyAreWhereThereAreTooMany) {
  std::string many = "http:8080";
  for (int number = 1; number <= 32; ++number) many += " :" + std::to_string(number);
  PortShop shop(many, "web:8080", "web");
  shop.Reach(SplitAt(0));
  EXPECT_EQ(shop.Target("web-old"), "web");
}

TEST(Ports, StableGetsItsRequestsBackWithoutADrain) {
  PortShop shop(":8080 ?8080", ":9090", 9090);
  shop.Steer(SplitAt(0));
  EXPECT_EQ(shop.Backends(), "web=0 web-old=100 web-new=0");
  EXPECT_EQ(shop.Look().traffic().warnings.at(0).reason, "PortMissing");
}

TEST(Ports, APlanHoldsWhereStablesPortCannotBeToldUntilItsServiceHasIt) {
  const struct {
    const char* of_stable;
    const char* of_canary;
  } rows[] = {{":8080 :8081", ":9090 :9091"},
              {"app:8080", "app:8080 proxy:9090"},
              {"", ":9090"},
              {"http:8080", "http:9090"}};
  for (const auto& row : rows) {
    SCOPED_TRACE(row.of_canary);
    PortShop shop(row.of_stable, row.of_canary, 9090);
    EXPECT_THAT(shop.Look().traffic().problem, HasSubstr("cannot be told which port"));
    shop.SetTarget(8080);
    shop.Reach(SplitAt(0));
    shop.SetTarget(9090);
    shop.recollection = {};
    shop.Reach(SplitAt(250));
    EXPECT_EQ(shop.Look().traffic().problem, "");
    EXPECT_EQ(shop.Target("web-old"), 8080);
    EXPECT_EQ(shop.Target("web-new"), 9090);
  }
}

TEST(Ports, AServiceThatTheReleaseHasNotEditedStillSuitsStable) {
  PortShop corrected("http:80", "http:8080", 8080);
  corrected.DateService("2018", "2019");
  PortShop declared("", "http:8080", 8080);
  declared.DateService("2021", "2021");
  for (PortShop* shop : {&corrected, &declared}) {
    shop->Reach(SplitAt(250));
    EXPECT_EQ(shop->Target("web-old"), 8080);
    EXPECT_EQ(shop->Look().traffic().problem, "");
  }
}

TEST(Ports, APlanHoldsUntilTheServiceFollowsTheTemplate) {
  for (const auto& [before, after] : {std::pair<Json, Json>(8080, 9090), {"http", "web"}}) {
    PortShop shop("http:8080", "web:9090", before);
    shop.Reach(SplitAt(0));
    EXPECT_THAT(shop.Look().traffic().problem, HasSubstr("the new template does not declare"));
    shop.SetTarget(after);
    shop.Reach(SplitAt(250));
    EXPECT_EQ(shop.Look().traffic().problem, "");
    EXPECT_EQ(shop.Target("web-old"), before);
    EXPECT_EQ(shop.Target("web-new"), after);
  }
}

TEST(Ports, AnEditThatNoTemplateExplainsReachesBothCopies) {
  PortShop shop("http:8080", "http:8080", 8080);
  shop.Reach(SplitAt(250));
  shop.SetTarget("injected");
  shop.Steer(SplitAt(250));
  EXPECT_EQ(shop.Target("web-old"), "injected");
  EXPECT_EQ(shop.Target("web-new"), "injected");
}

TEST(Ports, AReleaseMayAddOne) {
  PortShop shop("http:8080 debug:7000", "http:8080 debug:7000 m:9100", "http");
  shop.service()["spec"]["ports"].push_back({{"name", "m"}, {"port", 81}, {"targetPort", "m"}});
  shop.Reach(SplitAt(250));
  EXPECT_EQ(shop.service("web-old")["spec"]["ports"], shop.service()["spec"]["ports"]);
  EXPECT_EQ(shop.Look().traffic().problem, "");
  EXPECT_TRUE(shop.Look().traffic().unselected.empty());
}

TEST(Ports, TheCopiesKeepTheirTargetsWhileTheTemplatesCannotBeRead) {
  PortShop shop(":8080 ?8080", ":9090", 9090);
  shop.Reach(SplitAt(250));
  shop.subject.ports.clear();
  shop.recollection = {};
  EXPECT_EQ(shop.Reach(SplitAt(250)), Lines{});
  EXPECT_FALSE(shop.Look().traffic().IsSelected("web-old"));
}

TEST(Ports, AfterARollbackTheCanaryKeepsItsPortWhileItHasRequests) {
  PortShop shop(":8080 ?8080", ":9090", 9090);
  shop.Reach(SplitAt(250));
  shop.RollBackTemplate();
  shop.SetTarget(8080);
  shop.Reach(SplitAt(250));
  EXPECT_EQ(shop.Target("web-old"), 8080);
  EXPECT_EQ(shop.Target("web-new"), 9090);
  EXPECT_EQ(shop.Look().traffic().unselected, Lines{"web-new"});
}

TEST(Ports, APinTakesItsVersionsTargetAndPutsTheUsersBack) {
  PortShop shop("http:8080", "web:8080", "web");
  shop.subject.named = {{RouteKind::kService, "web"}};
  shop.service()["spec"]["ports"][0]["nodePort"] = 30080;
  const Json written = shop.service()["spec"];
  shop.Reach(SplitAt(0, /*exclusive=*/true));
  EXPECT_EQ(shop.Target(), 8080);
  EXPECT_EQ(shop.Target("web-new"), "web");

  shop.SetTarget("web");  // The user applies the Service again.
  shop.recollection = {};
  shop.Steer(SplitAt(0, /*exclusive=*/true));
  EXPECT_EQ(shop.Target(), 8080);

  EXPECT_EQ(shop.Steer(SplitAt(1000, /*exclusive=*/true)).size(), 1);
  EXPECT_EQ(shop.Target(), "web");
  shop.Reach(SplitAt(0, /*exclusive=*/true));
  shop.subject = {"shop", "web"};  // The Deployment is deleted.
  shop.Reach({});
  EXPECT_EQ(shop.service()["spec"], written);
}

TEST(Ports, ARollbackOfAPinnedServiceIsNotUndone) {
  PortShop shop(":8080 ?8080", ":9090", 9090);
  shop.subject.named = {{RouteKind::kService, "web"}};
  shop.Reach(SplitAt(0, /*exclusive=*/true));
  shop.RollBackTemplate();
  EXPECT_TRUE(shop.Look().traffic().IsSelected("web-old"));
  shop.Reach({});
  EXPECT_EQ(shop.Target(), 8080);
}

TEST(Ports, AForgedTargetIsNotPutBack) {
  for (const char* forged : {"0", "70000", "Not a name", ""}) {
    PortShop shop(":8080 ?8080", ":9090", 9090);
    shop.Reach(SplitAt(0, /*exclusive=*/true));
    Json& annotation =
        shop.service()["metadata"]["annotations"]["deployment-controller.io/traffic"];
    Json records = Json::parse(annotation.get<std::string>());
    records["deployments"]["web"]["usersTargets"][""] = forged;
    annotation = records.dump();
    shop.Reach({});
    EXPECT_EQ(shop.Target(), 8080) << forged;
  }
}

TEST(Ports, ATemplateHasThoseOfItsContainersSidecarsAndProbes) {
  const VersionPorts ports =
      PortsOfReplicaSet(R"({"metadata": {"name": "web-old"}, "spec": {"template": {"spec": {
        "containers": [{"ports": [{"name": "dns", "containerPort": 53, "protocol": "UDP"}],
                        "readinessProbe": {"httpGet": {"port": 8080}}}],
        "initContainers": [{"ports": [{"containerPort": 1}]},
                           {"restartPolicy": "Always", "ports": [{"containerPort": 2, "name": "side"}],
                            "startupProbe": {"tcpSocket": {"port": "side"}}}]}}}})")
          ->second;
  EXPECT_TRUE(ports.Has({80, "dns", "UDP"}));
  EXPECT_FALSE(ports.Has({80, "53"}));
  EXPECT_TRUE(ports.Has({80, "8080"}));
  EXPECT_FALSE(ports.Has({80, "1"}));
  EXPECT_TRUE(ports.Has({80, "2"}));
  EXPECT_THAT(ports.probed, testing::ElementsAre(2, 8080));
}

}  // namespace

}  // namespace deployment_controller::traffic
