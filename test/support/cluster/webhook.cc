#include "test/support/cluster/webhook.h"

#include <openssl/evp.h>

#include <nlohmann/json.hpp>

#include "test/support/cluster/eventually.h"
#include "test/support/cluster/loopback.h"
#include "test/support/cluster/tenant.h"

namespace kube::test {
namespace {

constexpr api::Resource kWebhooks{"admissionregistration.k8s.io", "v1",
                                  "mutatingwebhookconfigurations", "MutatingWebhookConfiguration"};

std::string Base64(const std::string& bytes) {
  std::string text(bytes.size() * 4 / 3 + 4, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  return text;
}

}  // namespace

Webhook::Webhook(const ControlPlane& plane, std::string ns, Policy policy)
    : plane_(plane),
      ns_(std::move(ns)),
      policy_(std::move(policy)),
      server_([this](const HttpRequest& request, Stream& reply) { Review(request, reply); },
              plane.certificate_file(), plane.key_file()) {
  Json hook = Json::parse(R"({
    "name": "policy.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None",
    "timeoutSeconds": 30,
    "rules": [{"apiGroups": ["apps"], "apiVersions": ["v1"], "resources": ["replicasets"],
               "operations": ["CREATE", "UPDATE"]}]})");
  hook["namespaceSelector"]["matchLabels"]["kubernetes.io/metadata.name"] = ns_;
  hook["clientConfig"] = {{"url", "https://" + LoopbackAddress(server_.port())},
                          {"caBundle", Base64(ReadFile(plane.certificate_file()))}};
  plane.api().Create({kWebhooks},
                     {{"metadata", {{"name", ns_}}}, {"webhooks", Json::array({hook})}});

  // The apiserver learns of it through a watch.
  Await("the webhook", [this] {
    std::ignore = plane_.api().client().Create({kReplicaSets, ns_}, Manifest("trial", 0).dump(),
                                               {.dry_run = true});
    return in_force_.load();
  });
}

Webhook::~Webhook() { std::ignore = plane_.api().client().Delete({kWebhooks, "", ns_}); }

void Webhook::Review(const HttpRequest& request, Stream& reply) {
  in_force_ = true;
  Json review = Json::parse(request.body);
  const Json asked = review.at("request");
  const Verdict verdict = TextAt(asked, "/name") == "trial" ? Verdict() : policy_(asked);

  review.erase("request");
  Json& response = review["response"];
  response = {{"uid", asked.at("uid")}, {"allowed", verdict.refusal.empty()}};
  if (!verdict.refusal.empty()) {
    response["status"] = {{"code", verdict.refusal_status}, {"message", verdict.refusal}};
  }
  if (!verdict.json_patch.empty()) {
    response["patchType"] = "JSONPatch";
    response["patch"] = Base64(verdict.json_patch);
  }
  reply.Write(FormatReply(200, "Content-Type: application/json\r\n", review.dump()));
}

Webhook::Verdict InjectSidecar(const Json& request) {
  if (TextAt(request, "/operation") != "CREATE") return {};
  return {.json_patch = R"([{"op": "add", "path": "/spec/template/spec/containers/-",
                             "value": {"name": "sidecar", "image": "mesh:1"}}])"};
}

}  // namespace kube::test
