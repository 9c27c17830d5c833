// The route annotation, and the records that anybody may put on a route.

#include <glog/logging.h>

#include "rollout/records/route_setting.h"
#include "test/fuzz/targets.h"
#include "traffic/record_json.h"

namespace kube::test {
namespace {

namespace rollout = deployment_controller::rollout;
namespace traffic = deployment_controller::traffic;

bool RoundTripRoutes(std::string_view input) {
  const Result<rollout::RouteNames> names = rollout::ParseRoutes(input);
  if (!names) return false;
  CHECK(!names->empty() && names->size() <= rollout::kMostRoutes);
  std::string text;
  for (const rollout::RouteName& name : *names) text += name.ToString() + ',';
  CHECK(*rollout::ParseRoutes(text) == *names);
  return true;
}

bool RoundTripRouteRecords(std::string_view input) {
  const std::vector<traffic::Rule> rules = {{"", {{"web-old", 90, ""}, {"web-new", 10, ""}}}};
  const traffic::Json metadata = {{"annotations", {{"deployment-controller.io/traffic", input}}}};
  const traffic::Records records = traffic::RecordsIn(metadata, rules);
  CHECK_LE(records.size(), traffic::kMostRecords);
  for (const auto& [deployment, record] : records) {
    const traffic::Json written = traffic::MetadataWithRecord({}, {}, deployment, record);
    // A forged record may have the fields of both a route and a Service. A write keeps one kind.
    const traffic::Record read = traffic::RecordsIn(written).at(deployment);
    CHECK(traffic::MetadataWithRecord({}, {}, deployment, read) == written);
  }
  return !records.empty();
}

}  // namespace

FuzzTarget RouteTarget() {
  return {"route", RoundTripRoutes, {"httproute/shop, GRPCRoute/inner\r\n", "service/shop"}};
}

FuzzTarget RouteRecordTarget() {
  return {"route-record",
          RoundTripRouteRecords,
          {R"({"version": 2, "deployments": {"web": {"services": ["web"], "written": 1500,
              "keeper": {"replicaSet": "web-old", "hash": "old"}, "drainSeconds": 30,
              "usersSelector": {"app": "web"}, "pinnedSelector": {"pod-template-hash": "old"}}}})",
           R"({"version": 1, "deployments": {"web": {"stage": "shifted", "services": ["web"],
              "weights": [7], "stable": {"replicaSet": "web-old", "hash": "old"}, "share": 1000,
              "canary": {"replicaSet": "web-new", "hash": "new"}, "written": 1500}}})",
           R"({"version": 1, "deployments": {"web": {"services": ["web"],
              "stable": {"replicaSet": "web-old", "hash": "old"}}}})"}};
}

}  // namespace kube::test
