#include "test/support/cluster/gateway.h"

#include <algorithm>
#include <exception>
#include <iostream>

#include "kube/util/wait.h"
#include "test/support/cluster/programs.h"
#include "test/support/cluster/tenant.h"

namespace kube::test {
namespace {

constexpr api::Resource kGatewayClasses{kGatewayGroup, "v1", "gatewayclasses", "GatewayClass"};
constexpr api::Resource kGateways{kGatewayGroup, "v1", "gateways", "Gateway"};
constexpr api::Resource kSlices{"discovery.k8s.io", "v1", "endpointslices", "EndpointSlice"};

std::string GatewayCrds() { return SourceFile("test/support/cluster/gateway-crds.yaml"); }

void CreateWithSpec(const Api& api, const client::Target& target, const Json& spec) {
  api.Create({target.resource, target.ns}, {{"apiVersion", std::string(kGatewayGroup) + "/v1"},
                                            {"kind", target.resource.kind},
                                            {"metadata", {{"name", target.name}}},
                                            {"spec", spec}});
}

using PodLabels = std::map<std::string, std::string>;

struct ServingPod {
  std::string name;
  std::string image;
  PodLabels labels;
};

PodLabels LabelsAt(const Json& object, const std::string& pointer) {
  const Json& labels = At(object, pointer);
  return labels.is_null() ? PodLabels() : labels.get<PodLabels>();
}

bool IsServing(const Json& pod) {
  return At(pod, "/metadata/deletionTimestamp").is_null() &&
         TextAt(ConditionOf(pod, "Ready"), "/status") == "True";
}

}  // namespace

Gateway::Gateway(const ControlPlane& plane, std::string ns) : plane_(plane), ns_(std::move(ns)) {
  OutputOf(plane.Kubectl({"apply", "--filename", GatewayCrds()}));
  OutputOf(plane.Kubectl({"wait", "--for=condition=Established", "--filename", GatewayCrds()}));
  CreateWithSpec(plane.api(), {kGatewayClasses, "", ns_},
                 {{"controllerName", "traefik.io/gateway-controller"}});
  Command command{{"traefik", "--providers.kubernetesgateway.namespaces=" + ns_,
                   "--providers.providersthrottleduration=100ms", "--global.checknewversion=false",
                   "--global.sendanonymoususage=false", "--metrics.prometheus.entrypoint=metrics",
                   "--entrypoints.metrics.address=" + LoopbackAddress(metrics_port_)},
                  {{"KUBECONFIG", plane.admin_kubeconfig()}}};
  for (const auto& [name, port] : ports_) {
    const Json listener = {{"name", name},
                           {"port", port},
                           {"protocol", "HTTP"},
                           {"allowedRoutes", {{"namespaces", {{"from", "Same"}}}}}};
    CreateWithSpec(plane.api(), {kGateways, ns_, name},
                   {{"gatewayClassName", ns_}, {"listeners", Json::array({listener})}});
    command.argv.push_back("--entrypoints." + name + ".address=" + LoopbackAddress(port));
  }
  traefik_.emplace(command, plane.folder() / "traefik.log");
  const auto publish = [this] {
    try {
      PublishEndpoints();
    } catch (const std::exception& error) {
      const std::string failure = std::string("cannot publish the endpoints: ") + error.what();
      std::cerr << failure << '\n';
      const MutexLock lock(mutex_);
      ++answers_[failure];
    }
  };
  publisher_ = std::jthread([publish](const std::stop_token& stop) {
    wait::Until(publish, std::chrono::milliseconds(100), stop);
  });
}

void Gateway::RemoveApi(const ControlPlane& plane) {
  OutputOf(plane.Kubectl({"delete", "--ignore-not-found", "--filename", GatewayCrds()}));
}

Answers Gateway::Ask(int count, const std::string& path, const std::string& name,
                     const std::string& header) const {
  Answers answers;
  for (int sent = 0; sent < count; ++sent) {
    const HttpReply reply = HttpGet(ports_.at(name), path, {}, header);
    ++answers[reply.status == 200 ? reply.body : "HTTP " + std::to_string(reply.status)];
  }
  return answers;
}

void Gateway::KeepAsking(const std::string& header) {
  const auto ask = [this, header] {
    const std::string answer = Ask(1, "/", "front", header).begin()->first;
    const MutexLock lock(mutex_);
    ++answers_[answer];
  };
  asker_ = std::jthread([ask](const std::stop_token& stop) {
    wait::Until(ask, std::chrono::milliseconds(20), stop);
  });
}

Answers Gateway::AnswersSoFar() const {
  const MutexLock lock(mutex_);
  return answers_;
}

void Gateway::PublishEndpoints() {
  std::vector<ServingPod> pods;
  for (const Json& pod : plane_.api().List({kPods, ns_})) {
    const std::string image = ImageOf(pod);
    if (IsServing(pod))
      pods.push_back({TextAt(pod, "/metadata/name"), image, LabelsAt(pod, "/metadata/labels")});
    servers_.try_emplace(image, [image](const HttpRequest& /*request*/, Stream& stream) {
      stream.Write(
          FormatReply(image.find("http-errors") == std::string::npos ? 200 : 500, "", image));
    });
  }
  for (const Json& service : plane_.api().List({kServices, ns_})) {
    std::map<std::string, Json> by_image;
    for (const auto& [image, server] : servers_) by_image[image] = Json::array();
    const PodLabels selector = LabelsAt(service, "/spec/selector");
    for (const ServingPod& pod : pods) {
      if (!std::ranges::includes(pod.labels, selector)) continue;
      by_image[pod.image].push_back({{"addresses", {"127.0.0.1"}},
                                     {"conditions", {{"ready", true}}},
                                     {"targetRef", {{"name", pod.name}}}});
    }
    // A Service must not be empty for a moment while its pods change from one image to another.
    for (const bool emptying : {false, true}) {
      for (const auto& [image, endpoints] : by_image) {
        if (endpoints.empty() != emptying) continue;
        PublishSlice(TextAt(service, "/metadata/name"), image, endpoints);
      }
    }
  }
}

void Gateway::PublishSlice(const std::string& service, const std::string& image,
                           const Json& endpoints) {
  const int port = servers_.at(image).port();
  const std::string name = service + '-' + std::to_string(port);
  const Json before = std::exchange(slices_[name], endpoints);
  if (before == endpoints) return;
  // The apiserver refuses a loopback address, but takes the same text as a host's name.
  const Json slice = {
      {"metadata", {{"name", name}, {"labels", {{"kubernetes.io/service-name", service}}}}},
      {"addressType", "FQDN"},
      {"ports", Json::array({{{"name", ""}, {"port", port}}})},
      {"endpoints", endpoints}};
  if (before.is_null()) {
    plane_.api().Create({kSlices, ns_}, slice);
  } else {
    plane_.api().MergePatch({kSlices, ns_, name}, slice);
  }
}

}  // namespace kube::test
