// The library, the sample controller and the Event recorder against a real apiserver.

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <nlohmann/json.hpp>
#include <thread>

#include "kube/api/timestamp.h"
#include "kube/cache/shared_informer_factory.h"
#include "kube/events/recorder.h"
#include "test/support/cluster/control_plane.h"
#include "test/support/cluster/eventually.h"
#include "test/support/cluster/loopback.h"
#include "test/support/cluster/mentions.h"
#include "test/support/cluster/metrics_page.h"
#include "test/support/cluster/programs.h"

namespace kube::test {
namespace {

constexpr api::Resource kWebApps{"example.com", "v1", "webapps", "WebApp"};

struct ConfigMap {
  static constexpr api::Resource kResource{"", "v1", "configmaps", "ConfigMap"};

  static Result<ConfigMap> Decode(std::string_view text) {
    const Json json = Json::parse(text);
    return ConfigMap{{TextAt(json, "/metadata/namespace"), TextAt(json, "/metadata/name")}};
  }

  api::Identity id;
};

class Integration : public testing::Test {
 protected:
  static ControlPlane& Plane() {
    static ControlPlane plane;
    return plane;
  }

  void AwaitValue(const client::Target& target, const std::string& pointer, const Json& want) {
    Await(target.name + pointer + " to be " + want.dump(),
          [&] { return At(api_.Get(target), pointer) == want; });
  }

  static Process StartSample(const std::string& name, int port) {
    return {{{BuiltProgram("sample-controller"), "--metrics-bind-address=" + LoopbackAddress(port)},
             {{"KUBECONFIG", Plane().admin_kubeconfig()}}},
            Plane().folder() / (name + ".log")};
  }

  const Api& api_ = Plane().api();
};

TEST_F(Integration, TheSampleControllerKeepsADeploymentAndHandsOverToItsStandby) {
  const client::Target app{kWebApps, "default", "shop"};
  const client::Target deployment{kDeployments, "default", "shop"};
  const std::string image = "/spec/template/spec/containers/0/image";
  const auto apply = [](const std::string& file) {
    OutputOf(Plane().Kubectl({"apply", "-f", SourceFile("cmd/sample-controller/" + file)}));
  };

  // It waits for a resource that does not exist yet.
  const int port = FreePort();
  Process leader = StartSample("leader", port);
  Await("a complaint", [&] { return leader.Log().find("list webapps") != std::string::npos; });
  EXPECT_TRUE(Mentions(HttpGet(port, "/readyz").body, "webapps are not listed yet"));
  apply("crd.yaml");
  OutputOf(Plane().Kubectl({"wait", "--for=condition=Established", "crd/webapps.example.com"}));
  apply("example.yaml");
  AwaitValue(deployment, image, "shop:1");
  EXPECT_EQ(At(api_.Get(deployment), "/metadata/ownerReferences/0/uid"),
            At(api_.Get(app), "/metadata/uid"));

  api_.MergePatch({kDeployments, "default", "shop", "status"},
                  {{"status", {{"replicas", 2}, {"readyReplicas", 2}, {"availableReplicas", 2}}}});
  AwaitValue(app, "/status/availableReplicas", 2);
  Await("an Event", [&] {
    return Mentions(Json(api_.List({kEvents, "default"})).dump(), "Serving");
  });
  api_.MergePatch({kDeployments, "default", "shop", "status"},
                  {{"status", {{"availableReplicas", 0}}}});
  Await("a metric", [&] {
    return MetricOnPage(HttpGet(port, "/metrics").body, "webapp_outages_total", "") > 0;
  });
  EXPECT_EQ(HttpGet(port, "/healthz").status, 200);
  EXPECT_EQ(HttpGet(port, "/readyz").status, 200);
  api_.MergePatch(deployment, {{"spec", {{"replicas", 9}}}});
  AwaitValue(deployment, "/spec/replicas", 2);

  Process standby = StartSample("standby", FreePort());
  Await("a standby", [&] { return standby.Log().find("Standing by") != std::string::npos; });
  EXPECT_EQ(leader.Terminate(), 0);
  api_.MergePatch(app, {{"spec", {{"image", "shop:2"}}}});
  AwaitValue(deployment, image, "shop:2");
  api_.Delete(deployment);
  AwaitValue(deployment, image, "shop:2");

  api_.MergePatch({kLeases, "default", "sample-controller"},
                  {{"spec", {{"holderIdentity", "usurper"}}}});
  EXPECT_EQ(standby.Wait(), 1);
  EXPECT_NE(standby.Log().find("is now held by usurper"), std::string::npos);
}

TEST_F(Integration, EventsArriveWholeAndRepeatsAreCounted) {
  Plane().CreateNamespace("events");
  const api::Identity object{"events", "web", api::Uid("some-uid"), api::ResourceVersion("7")};
  const auto recorder = events::MakeRecorder(api_.client(), {"tester", kDeployments});
  const auto record_and_await = [&](int count) {
    recorder->Record(object, events::Type::kWarning, "Reason", R"(a "quoted" text)");
    std::vector<Json> found;
    Await("an Event", [&] {
      found = api_.List({kEvents, "events"});
      return found.size() == 1 && NumberAt(found[0], "/count") == count;
    });
    return found[0];
  };

  record_and_await(1);
  Json event = record_and_await(2);
  api_.Delete({kEvents, "events", TextAt(event, "/metadata/name")});
  EXPECT_EQ(TextAt(record_and_await(3), "/firstTimestamp"), TextAt(event, "/firstTimestamp"));

  EXPECT_EQ(event["involvedObject"], Json::parse(R"({"apiVersion": "apps/v1", "kind": "Deployment",
      "namespace": "events", "name": "web", "uid": "some-uid", "resourceVersion": "7"})"));
  EXPECT_EQ(event["type"], "Warning");
  EXPECT_EQ(event["reason"], "Reason");
  EXPECT_EQ(event["message"], R"(a "quoted" text)");
  EXPECT_EQ(event["source"]["component"], "tester");
  EXPECT_EQ(event["reportingComponent"], "tester");
  EXPECT_TRUE(api::ParseTimestamp(TextAt(event, "/firstTimestamp")));
}

TEST_F(Integration, InlineHandlersShareTheThreadOfTheirInformer) {
  Plane().CreateNamespace("inline");
  std::array<std::atomic<std::thread::id>, 2> threads;
  cache::SharedInformerFactory informers(api_.client(), {.ns = "inline", .inline_handlers = true});
  for (std::atomic<std::thread::id>& thread : threads) {
    informers.Informer<ConfigMap>().AddEventHandler(
        {.on_add = [&](const ConfigMap&) { thread = std::this_thread::get_id(); }});
  }
  informers.Start();
  api_.Create({ConfigMap::kResource, "inline"}, {{"metadata", {{"name", "settings"}}}});
  Await("the last handler", [&] { return threads[1].load() != std::thread::id(); });
  EXPECT_EQ(threads[0].load(), threads[1].load());
  EXPECT_NE(threads[0].load(), std::this_thread::get_id());
}

TEST_F(Integration, AnInformerRelistsOnRequestAndFollowsARestoredEtcd) {
  Plane().CreateNamespace("restore");
  cache::SharedInformerFactory informers(api_.client(), {.ns = "restore", .allow_stale = true});
  const cache::Lister<ConfigMap> lister = informers.Lister<ConfigMap>();
  const auto create_and_await = [&](const std::string& name) {
    api_.Create({ConfigMap::kResource, "restore"}, {{"metadata", {{"name", name}}}});
    Await(name, [&] { return lister.Get("restore", name) != nullptr; });
  };
  informers.Start();
  create_and_await("kept");

  const SteadyTime now = SystemClock().Steady();
  informers.RequestRelist(now);
  ASSERT_TRUE(informers.WaitForListsStartedSince(now, {}));

  Plane().StopApiserver();
  Await("a failure", [&] { return !informers.CheckReady(); });
  Plane().SaveEtcd();
  Plane().StartApiserver();
  create_and_await("lost");

  Plane().StopApiserver();
  Plane().RestoreEtcd();
  Plane().StartApiserver();
  Await("the past", [&] { return !lister.Get("restore/lost") && informers.CheckReady(); });
  create_and_await("later");
  EXPECT_EQ(lister.size(), 2);
}

}  // namespace
}  // namespace kube::test
