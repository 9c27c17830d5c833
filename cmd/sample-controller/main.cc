// A whole controller on the kube library. It gives each WebApp (crd.yaml) a Deployment of the same
// name, and reports how many of its replicas are available.

#include <glog/logging.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "kube/cache/shared_informer_factory.h"
#include "kube/client/client.h"
#include "kube/leaderelection/leader_elector.h"
#include "kube/util/error_handlers.h"
#include "kube/workqueue/work_queue.h"

namespace sample {
namespace {

using namespace kube;
using Json = nlohmann::json;

constexpr api::Resource kWebApps{"example.com", "v1", "webapps", "WebApp"};
constexpr api::Resource kDeployments{"apps", "v1", "deployments", "Deployment"};

// Keeps the whole object. A busier controller would keep only the fields that it reads.
template <const api::Resource& resource>
struct Object {
  static constexpr api::Resource kResource = resource;

  static Result<Object> Decode(std::string_view text) try {
    Json json = Json::parse(text);
    const auto field = [&](const char* name) { return json.at("metadata").value(name, ""); };
    return Object{{field("namespace"), field("name"), api::Uid(field("uid")),
                   api::ResourceVersion(field("resourceVersion"))},
                  std::move(json)};
  } catch (const Json::exception& error) {
    return Error{ErrorCode::kMalformed, error.what()};
  }

  // Null if it is absent.
  Json At(const char* pointer) const { return json.value(Json::json_pointer(pointer), Json()); }

  api::Identity id;
  Json json;
};
using WebApp = Object<kWebApps>;
using Deployment = Object<kDeployments>;

Json DeploymentFor(const WebApp& app) {
  const Json labels = {{"example.com/webapp", app.id.uid.ToString()}};
  const Json owner = {{"apiVersion", "example.com/v1"},
                      {"kind", "WebApp"},
                      {"name", app.id.name},
                      {"uid", app.id.uid.ToString()},
                      {"controller", true}};
  Json deployment = {{"apiVersion", "apps/v1"}, {"kind", "Deployment"}};
  deployment["metadata"] = {{"name", app.id.name}, {"ownerReferences", Json::array({owner})}};
  Json& spec = deployment["spec"];
  spec["replicas"] = app.At("/spec/replicas");
  spec["selector"]["matchLabels"] = spec["template"]["metadata"]["labels"] = labels;
  spec["template"]["spec"]["containers"][0] = {{"name", "web"}, {"image", app.At("/spec/image")}};
  return deployment;
}

// The item whose `field` is `value`, or an empty one. Others may add to a list, even at its front.
Json Item(const Json& list, const char* field, const std::string& value) {
  for (const Json& item : list) {
    if (item.value(field, "") == value) return item;
  }
  return Json::object();
}

Result<void> Outcome(const Result<std::string>& reply) {
  return reply ? Result<void>() : reply.error();
}

// Makes at most one write. The write's own event brings the key back for the next.
Result<void> Reconcile(const client::Client& client, const WebApp* app, const Deployment* actual) {
  // The garbage collector removes the Deployment of a WebApp that is gone.
  if (app == nullptr || !app->At("/metadata/deletionTimestamp").is_null()) return {};

  const auto& [ns, name, uid, version] = app->id;
  const Json wanted = DeploymentFor(*app);
  if (actual == nullptr) return Outcome(client.Create({kDeployments, ns}, wanted.dump()));
  if (Item(actual->At("/metadata/ownerReferences"), "uid", uid.ToString()).empty()) {
    return Error{ErrorCode::kAlreadyExists, "a Deployment of that name belongs to someone else"};
  }
  Json web = Item(actual->At("/spec/template/spec/containers"), "name", "web");
  if (actual->At("/spec/replicas") != app->At("/spec/replicas") ||
      web["image"] != app->At("/spec/image")) {
    return Outcome(
        client.Patch({kDeployments, ns, name}, client::PatchType::kStrategicMerge, wanted.dump()));
  }

  const Json status = {
      {"availableReplicas", actual->json.value("/status/availableReplicas"_json_pointer, 0)}};
  if (status == app->At("/status")) return {};
  return Outcome(client.Patch({kWebApps, ns, name, "status"}, client::PatchType::kMerge,
                              Json{{"status", status}}.dump()));
}

// A WebApp and its Deployment have the same key, so one handler serves both.
template <typename T>
cache::Lister<T> Follow(cache::SharedInformerFactory& informers, workqueue::WorkQueue& queue) {
  const auto enqueue = [&queue](const T& object, auto&&...) { queue.Add(object.id.Key()); };
  informers.Informer<T>().AddEventHandler({enqueue, enqueue, enqueue});
  return informers.Lister<T>();
}

Result<void> Run(const sigset_t& stop_signals) {
  const Result<client::Config> config = client::LoadConfig();
  if (!config) return config.error();
  const auto client = client::Client::Connect(*config, {.user_agent = "sample-controller"});
  if (!client) return client.error();

  workqueue::WorkQueue queue;
  cache::SharedInformerFactory informers(*client);
  const auto apps = Follow<WebApp>(informers, queue);
  const auto deployments = Follow<Deployment>(informers, queue);

  // Informers that start with the term never hold a view older than the election.
  Result<void> outcome;
  const auto elector = leaderelection::LeaderElector::Create(
      *client, {.ns = config->default_namespace, .name = "sample-controller"},
      {.on_started_leading = [&] { informers.Start(); },
       .on_stopped_leading =
           [&](const Error& why) {
             if (why.code != ErrorCode::kCancelled) outcome = why;
             kill(getpid(), SIGTERM);
           },
       .on_new_leader = [](const std::string&) { LOG(INFO) << "Standing by"; }});
  if (!elector) return elector.error();
  const client::Client writer = client->WithWriteGate([&] { return (*elector)->IsLeader(); });

  std::jthread worker([&](const std::stop_token& stop) {
    if (!informers.WaitForCacheSync(stop)) return;
    while (const auto key = queue.Get()) {
      if (auto done = Reconcile(writer, apps.Get(*key).get(), deployments.Get(*key).get())) {
        queue.Forget(*key);
      } else {
        HandleError(done.error().Wrap("WebApp " + *key));
        queue.AddRateLimited(*key, workqueue::Lane::kUrgent, done.error().retry_after);
      }
      queue.Done(*key);
    }
  });
  (*elector)->Start();

  int signal = 0;
  sigwait(&stop_signals, &signal);
  queue.ShutDown();
  worker = {};  // The work ends before the Lease is released.
  (*elector)->Stop();
  return outcome;
}

}  // namespace
}  // namespace sample

int main(int argc, char** argv) {
  FLAGS_logtostderr = true;
  google::InitGoogleLogging(argv[0]);
  if (argc > 1) {
    LOG(ERROR) << "sample-controller takes no arguments: name a cluster by $KUBECONFIG";
    return 1;
  }

  // Blocked before any thread starts, so that only sigwait receives them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);

  const kube::Result<void> outcome = sample::Run(stop_signals);
  LOG_IF(ERROR, !outcome) << outcome.error().message;
  return outcome ? 0 : 1;
}
